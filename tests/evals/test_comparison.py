import pytest

from evals.comparison import Scored, compare
from tests.support.models import search_then_cite

KEYS = {"question": "How often do I rotate signing keys?", "gold": ["keys.md"], "answer": "monthly"}
PAY = {"question": "When do salaries arrive? <b>", "gold": ["internal/pay.md"]}
PORT = {"question": "Which port does the server listen on?", "gold": ["guide/ports.md"]}
OURS = ("--system", "docshell")


def test_a_question_that_got_worse_is_named_and_can_fail_the_run(docs, tmp_path):
    saved, page = tmp_path / "run.json", tmp_path / "report.html"
    docs.eval("retrieval", [PAY, KEYS], *OURS, "--as", "staff", "--save", saved)
    before = saved.read_text()
    now = ("retrieval", [PORT, KEYS, PAY], *OURS, "--compare", saved)
    assert docs.json(*now, "--allow-worse", "1")["docshell"]["comparison"] == {
        "worse": [
            {"id": "3", "question": PAY["question"], "scores": {"hit@5": [1, 0], "mrr@10": [1, 0]}}
        ],
        "better": [],
        "same": 1,
        "new": 1,
        "dropped": 0,
    }
    failed = docs.eval(*now, "--fail-on-worse", "--save", saved, "--html", page)
    assert str(failed.exception) == f"Worse than in {saved}: 3."
    assert f"3: {PAY['question']}\n    worse     hit@5 1.00 to 0.00" in failed.stdout
    assert "&lt;b&gt; <small>3</small><br>hit@5 1.00 to 0.00" in page.read_text()
    assert saved.read_text() == before
    assert docs.eval(*now, "--fail-on-worse", "--as", "staff").exception is None


def test_an_answer_that_went_wrong_is_worse(docs, tmp_path):
    run = ("answers", [KEYS], "--system", "agent", "--judge", "exact")
    docs.model.script = search_then_cite
    (tmp_path / "run.json").write_text(docs.eval(*run, "--json").stdout)
    docs.model.script = lambda _: "The docs do not say."
    [worse] = docs.json(*run, "--compare", tmp_path / "run.json")["agent"]["comparison"]["worse"]
    assert worse["scores"]["correct"] == [1, 0]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (None, "Cannot read"),
        ("[]", "no saved run"),
        ('{"docshell": {"hit@5": 1}}', "no saved run"),
        ('{"docshell": {"results": [{"id": "1", "question": "Other?", "scores": {}}]}}', "none of"),
    ],
)
def test_a_saved_run_that_could_fail_nothing_is_refused(docs, tmp_path, text, fault):
    if text:
        (tmp_path / "run.json").write_text(text)
    result = docs.eval("retrieval", [KEYS], *OURS, "--compare", tmp_path / "run.json")
    assert fault in str(result.exception)


def test_failing_on_worse_needs_a_saved_run(docs):
    assert "--compare" in str(docs.eval("retrieval", [KEYS], "--fail-on-worse").exception)


def test_a_gain_hides_no_loss_and_repeats_pair_up_in_order():
    def run(*scores):
        return [Scored(id=str(n), question="Why?", scores=one) for n, one in enumerate(scores)]

    found = compare(run({"a": 0}, {"a": 1, "b": 0}, {}), run({"a": 1}, {"a": 0, "b": 1}), "ab")
    assert ([one.id for one in found.worse], [one.id for one in found.better]) == (["1"], ["0"])
    assert found.dropped == 1
