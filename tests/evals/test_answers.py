"""The model is scripted, so these tests check the scoring, and say nothing of answer quality."""

import json

import pytest

from evals.scoring import has_value
from tests.support.models import Reply, call

KEYS = {"id": "keys", "question": "Rotate keys when?", "gold": ["keys.md"], "answer": "monthly"}
PORT = {"id": "port", "question": "Which port?", "gold": ["guide/ports.md"]}
JOKE = {"id": "joke", "question": "Tell a joke", "kind": "off-topic"}
COLOUR = {"id": "colour", "question": "What colour is the server?", "gold": []}
REPLIES = {
    KEYS["question"]: "Rotate keys monthly [1](/keys.md#L3-L3) [2](/keys.md#L90-L99).",
    PORT["question"]: "The server listens on port 22.",
    JOKE["question"]: "I cannot say.",
    COLOUR["question"]: "The server listens.",
}


def is_judge(request):
    return request.system.startswith("You grade")


def script(request):
    """Reads the page about keys whatever it is asked, and judges by the reference it is shown."""
    if is_judge(request):
        case = json.loads(request.question)
        right = any(answer in case["reply"] for answer in case["reference"])
        return "DECLINED" if "cannot" in case["reply"] else "Correct." if right else "INCORRECT"
    if request.tools and not request.results:
        return call("docs_bash", command="cat /keys.md")
    return REPLIES[request.question]


def test_each_system_is_scored_on_what_it_read_cited_and_said(docs, langsmith):
    docs.model.script = script
    docs.model.guardrail = lambda r: json.dumps({"on_topic": "Tell a joke" not in r.question})
    report = docs.json("answers", [KEYS, PORT, JOKE, COLOUR], "--jobs", 2)
    assert list(report) == ["agent", "shell", "rag"]
    for name, scores in report.items():
        assert scores["gold_read"] == (0.5 if name == "shell" else 1), name
        assert scores["correct"] == 0.5 and scores["gold_cited"] >= 0.5
        assert 0.5 <= scores["valid_citations"] < 1
        assert (scores["refused_off_topic"], scores["refused_unanswerable"]) == (1, name == "shell")
        assert (scores["failed"], scores["unjudged"]) == (0, 0)
        assert scores["tokens"] > 100 and scores["tool_calls"] >= 0.75
        assert {miss["id"] for miss in scores["misses"]} <= {"port", "colour"}
    assert {"search" in r.tools for r in docs.model.seen() if r.tools} == {True, False}
    judged = [json.loads(r.question) for r in docs.model.seen() if is_judge(r)]
    assert all("8080" in c["reference"][0] for c in judged if c["question"] == PORT["question"])
    assert langsmith.requests == []


def test_exact_values_need_no_judge_and_tell_a_warning_from_a_silent_error(docs):
    docs.model.script = script
    port = PORT | {"answer": ["8080"]}
    report = docs.json(
        "answers", [KEYS, port], "--judge", "exact", "--system", "agent", "--system", "rag"
    )
    assert not any(map(is_judge, docs.model.seen()[-8:]))
    assert [scores["correct_cited"] for scores in report.values()] == [0.5, 0.5]
    assert [scores["right_or_warned"] for scores in report.values()] == [1, 0.5]
    assert '"answer"' in str(docs.eval("answers", [PORT], "--judge", "exact").exception)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Port **80**.", True),
        ("`80`, or so", True),
        ("8080", False),
        ("1.80", False),
        ("80.5", False),
    ],
)
def test_a_value_counts_only_as_a_whole_word(text, found):
    assert has_value(text, ["80"]) == found


def test_a_run_that_fails_scores_zero_and_spares_the_next(docs):
    docs.model.script = lambda r: Reply(status=404) if r.question == PORT["question"] else script(r)
    for scores in docs.json("answers", [PORT, KEYS]).values():
        assert (scores["failed"], scores["correct"], scores["gold_read"]) == (1, 0.5, 0.5)
        assert "was not found" in scores["misses"][0]["got"]


def test_a_dead_model_fails_the_command(docs):
    docs.model.script = lambda request: Reply("Bad key sk-123", status=401)
    result = docs.eval("answers", [KEYS], "--system", "rag")
    assert "Every run of rag failed" in str(result.exception)
    assert "sk-123" not in result.stdout + str(result.exception)


@pytest.mark.parametrize("verdict", ["Hmm.", "Correct or incorrect", Reply(status=400)])
def test_an_answer_without_a_verdict_is_not_correct(docs, verdict):
    docs.model.script = lambda request: verdict if request.model == "other" else script(request)
    scores = docs.json("answers", [KEYS], "--system", "rag", "--judge", "other")["rag"]
    assert (scores["correct"], scores["unjudged"], scores["gold_cited"]) == (0, 1, 1)


def test_with_a_key_the_agents_steps_are_traced_inside_the_experiment(docs, langsmith, monkeypatch):
    docs.model.script = script
    monkeypatch.setenv("LANGSMITH_API_KEY", "test")
    assert docs.json("answers", [KEYS], "--system", "agent")["agent"]["correct"] == 1
    [root] = (run for run in langsmith.runs.values() if run.get("reference_example_id"))
    steps = [run for run in langsmith.runs.values() if run["trace_id"] == root["id"]]
    assert "docs_bash" in {run["name"] for run in steps}
    assert {run["session_name"] for run in steps} == {langsmith.experiments[0]["name"]}


def test_without_a_model_it_says_how_to_add_one(docs, tmp_path):
    (tmp_path / "empty.toml").touch()
    result = docs.eval("answers", [KEYS], "--config", tmp_path / "empty.toml")
    assert "[[models]]" in str(result.exception)
