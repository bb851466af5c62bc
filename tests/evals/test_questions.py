import json

import pytest

from evals.gold import place_gold
from evals.questions import Question, read_questions
from store.errors import DocshellError

LINE = '{"id": 7, "question": "鍵は\u2028どこ?", "gold": ["a.md"], "answer": 42}'


@pytest.fixture
def read(tmp_path):
    def read(content):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        file = tmp_path / "set.jsonl"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_questions(file)

    return read


@pytest.mark.parametrize(
    "content",
    [
        LINE,
        f"\n{LINE}\r\n\r\n",
        f"[{LINE}]",
        LINE.replace(", ", ",\n  "),
        LINE.replace('["a.md"]', '"a.md"'),
        LINE.encode("utf-8-sig"),
        LINE.encode("utf-16"),
    ],
)
def test_a_question_reads_the_same_however_it_was_saved(read, content):
    [one] = read(content).questions
    assert (one.id, one.text, one.gold, one.answers) == ("7", "鍵は\u2028どこ?", ("a.md",), ("42",))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no questions"),
        (f"{LINE}\n\n{{oops", "line 3: not JSON"),
        (f'{LINE}\n{{"gold": ["a.md"]}}', 'line 2: "question"'),
        ('{"question": " ", "gold": ["a.md"]}', 'line 1: "question"'),
        ('{"question": "Why?", "golds": ["a.md"]}', 'give "gold"'),
        ('{"question": "Why?", "gold": ["a.md"], "kind": "off-topic"}', 'has no "gold"'),
        ('{"question": "Why?", "kind": "silly"}', '"kind"'),
        ('"Why?"', "expected an object"),
        ('{"question": "é"}'.encode("cp1252"), "not UTF-8"),
        ('{"data": [{"title": "T"}]}', "not valid SQuAD"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(read, content, message):
    with pytest.raises(DocshellError, match=message):
        read(content)


def test_empty_gold_means_that_the_docs_have_no_answer(read):
    assert read({"question": "Why?", "gold": []}).questions[0].kind == "unanswerable"


def test_squad_paragraphs_become_pages(read):
    def paragraph(text, *answers, **more):
        asked = {"question": "Q?", "answers": [{"text": answer} for answer in answers], **more}
        return {"context": text, "qas": [asked]}

    rain = [paragraph("梅雨 [SEP] 一。", "一", "一", "壱"), paragraph("二。", is_impossible=True)]
    escape = [paragraph("Up.", "Up")]
    found = read(
        {"data": [{"title": "梅雨", "paragraphs": rain}, {"title": "../A/B", "paragraphs": escape}]}
    )
    assert found.pages == {
        "梅雨/001.md": "# 梅雨\n\n一。\n",
        "梅雨/002.md": "# 梅雨\n\n二。\n",
        "a-b/001.md": "# ../A/B\n\nUp.\n",
    }
    assert [(q.gold, q.answers, q.kind) for q in found.questions] == [
        (("梅雨/001.md",), ("一", "壱"), "answerable"),
        ((), (), "unanswerable"),
        (("a-b/001.md",), ("Up",), "answerable"),
    ]


def test_flat_squad_rows_share_their_paragraph(read):
    row = {"title": "T", "context": "Text.", "question": "Q?", "answers": {"text": ["Text"]}}
    found = read(f"{json.dumps(row)}\n{json.dumps(row)}\n")
    assert list(found.pages) == ["t/001.md"]
    assert [question.gold for question in found.questions] == [("t/001.md",)] * 2


def test_a_sample_is_the_same_each_time_and_spans_the_file(read):
    found = read([{"question": "Q?", "gold": "a.md"}] * 100)
    ids = [int(question.id) for question in found.sample(10).questions]
    assert found.sample(10) == found.sample(10)
    assert len(ids) == 10 and max(ids) > 50


def asking(*golds):
    return [Question(id="1", question="Q?", gold=gold) for gold in golds]


def test_gold_is_found_under_a_mount_and_however_it_is_spelled():
    golds = asking("a/b.md", ".\\a\\b.md", "/v2/a/b.md", "cafe\u0301.md", "gone.md")
    placed, missing = place_gold(golds, ["/v2/a/b.md", "/v2/café.md"], ["/v2"])
    assert [q.gold for q in placed] == [("/v2/a/b.md",)] * 3 + [("/v2/café.md",), ("/gone.md",)]
    assert missing == ["gone.md"]


def test_questions_for_another_folder_are_refused_rather_than_scored_zero():
    with pytest.raises(DocshellError, match=r"a\.md is not there, but /docs/a\.md is"):
        place_gold(asking("a.md"), ["/docs/a.md"], ["/"])
