import base64
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.render.text.chunks import WINDOW, cut
from ingest.render.text.pieces import pieces
from store.page import Heading

WORDS = "the server reads each request and then stores its answer in a table for later use".split()  # noqa: SIM905


def chunks_of(text):
    headings = [
        Heading(number, len(line.split()[0]), "", line.lstrip("# "))
        for number, line in enumerate(text.split("\n"), 1)
        if line.startswith(("# ", "## "))
    ]
    return cut(text, "Title", headings)


def paragraph(chance):
    return " ".join(chance.choices(WORDS, k=chance.randint(15, 90))) + "."


PARTS = st.sampled_from(
    ["\n", "\n\n", "## A\n", "```\n", "word ", "。", "漢字", "](x)", " ", "\r", "> "]
)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(PARTS | st.text(max_size=5), st.sampled_from([1, 1, 2, 300])), max_size=12)
)
def test_chunks_rejoin_to_the_page(runs):
    text = "".join(part * times for part, times in runs)
    chunks = chunks_of(text)
    assert "".join(chunk.text for chunk in chunks) == text
    assert all(chunk.text for chunk in chunks)


@pytest.mark.parametrize(
    "text",
    [
        "word " * 9000,
        "x" * 40_000,
        "漢" * 9000,
        " " * 40_000,
        "| a | b |\n" * 3000,
        "```\n" + "x = f(1)\n" * 3000 + "```\n",
        f"[a]({'/b' * 400}) " * 100,
        "## " + "long " * 2000 + "\n\nText.",
    ],
    ids=lambda text: text[:8],
)
def test_huge_lines_tables_and_code_fit(text):
    chunks = chunks_of(text)
    assert "".join(chunk.text for chunk in chunks) == text
    assert max(pieces(chunk.passage) for chunk in chunks) <= WINDOW * 1.1
    assert max(len((chunk.context + chunk.text).encode()) for chunk in chunks) < 12_000
    assert len(chunks) < 400


def test_chunks_start_at_headings_and_end_at_line_ends():
    rows = "".join(f"| row {number} | a value |\n" for number in range(300))
    chunks = chunks_of(f"# Title\n\n## One\n\nText.\n\n## Two\n\n{rows}")
    assert (chunks[0].text, chunks[0].context) == ("# Title\n\n## One\n\nText.\n\n", "Title > One")
    assert {chunk.context for chunk in chunks[1:]} == {"Title > Two"}
    assert all(chunk.text.endswith("\n") for chunk in chunks)


def test_an_edit_to_one_paragraph_makes_at_most_three_passages():
    chance = random.Random(0)
    paragraphs = [paragraph(chance) for _ in range(60)]
    old = {chunk.passage for chunk in chunks_of("\n\n".join(paragraphs))}
    for index, words in enumerate(paragraphs):
        added = paragraph(chance)
        for edit in (
            [words + " And one more sentence."],
            ["New " + words],
            [added],
            [added, words],
            [],
        ):
            text = "\n\n".join([*paragraphs[:index], *edit, *paragraphs[index + 1 :]])
            assert len({chunk.passage for chunk in chunks_of(text)} - old) <= 3


def test_a_base64_payload_in_code_is_kept_but_not_embedded():
    payload = base64.b64encode(random.Random(0).randbytes(150_000)).decode()
    text = f'# Audio\n\n```html\n<source src="data:audio/wav;base64,{payload}">\n```\n'
    chunks = cut(text, "Audio", [])
    assert "".join(chunk.text for chunk in chunks) == text
    assert sum(map(len, {chunk.passage for chunk in chunks})) < len(payload) / 20


def test_each_chunk_of_a_long_table_is_embedded_with_its_header():
    rows = "".join(f"| plan {n} | {n} euros |\n" for n in range(300))
    text = f"# Title\n\n| Name | Price |\n| :-- | --- |\n{rows}\n{paragraph(random.Random(1)) * 9}"
    chunks = chunks_of(text)
    assert "".join(chunk.text for chunk in chunks) == text
    assert sum("euros" in chunk.text for chunk in chunks) > 3
    for chunk in chunks:
        assert chunk.passage.count("| Name | Price |") == ("euros" in chunk.text)
