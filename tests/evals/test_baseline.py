import pytest

from evals.baseline import Baseline, MiniLM, sections

PAGES = {
    "/pets.md": "# Pets\n\nFeed the dog twice a day.\n",
    "/flags.md": "# Flags\n\nSet zq_limit to nine.\n",
    "/tax.md": "# Tax\n\nInvoices are due in April.\n",
}


def test_pages_are_cut_at_h2_to_h4_outside_code():
    text = "# Title\nintro\n## Two\n````\n```\n## code\n````\n##### Five\n#### Four\nend\n"
    found = sections("/a.md", text)
    assert [(one.first, one.last) for one in found] == [(1, 2), (3, 8), (9, 10)]
    assert found[-1].text == "Title\n#### Four\nend"


def test_padding_as_chroma_does_changes_no_vector():
    texts = ["Short.", "A long text. " * 200]
    assert MiniLM().embed(texts) == pytest.approx(MiniLM(padded=True).embed(texts), abs=1e-5)


def test_it_finds_by_meaning_and_by_word_and_embeds_each_text_once(tmp_path):
    embedded = []
    Baseline(PAGES, tmp_path / "cache", lambda done, total: embedded.append(total))
    more = {**PAGES, "/sky.md": "# Sky\n\nIt is blue.\n"}
    baseline = Baseline(more, tmp_path / "cache", lambda done, total: embedded.append(total))
    assert embedded == [3, 1]
    assert baseline.pages("puppy meals")[0] == "/pets.md"
    assert baseline.pages("zq_limit")[0] == "/flags.md"


def test_docs_without_an_ascii_word_are_ranked_by_vectors(tmp_path):
    baseline = Baseline({"/a.md": "# 山\n", "/b.md": "# 水\n"}, tmp_path / "cache")
    assert baseline.pages("水") == ["/b.md", "/a.md"]
