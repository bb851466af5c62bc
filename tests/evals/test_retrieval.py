import json

import pytest

from tests.support.site import cli, serving, write_pages

FOUND = {"id": "keys", "question": "How often do I rotate signing keys?", "gold": ["keys.md"]}
HIDDEN = {"id": "pay", "question": "When do salaries arrive?", "gold": ["internal/pay.md"]}
OURS = ("--system", "docshell")


def test_all_systems_are_scored_beside_a_server_and_stdout_is_only_json(docs, langsmith):
    file = docs.write([FOUND, HIDDEN, {"question": "A joke?", "kind": "off-topic"}])
    with serving(docs.folder) as site:
        ran = site.cli("eval", "retrieval", file, "--json")
    assert ran.returncode == 0, ran.stderr
    report = json.loads(ran.stdout)
    assert list(report) == ["docshell", "keyword", "vectors", "baseline"]
    for scores in report.values():
        assert (scores["hit@5"], scores["mrr@10"], scores["questions"]) == (0.5, 0.5, 2)
        assert [miss["id"] for miss in scores["misses"]] == ["pay"]
    assert "internal/pay.md" in ran.stderr and "Warning" not in ran.stderr
    assert langsmith.requests == []


def test_it_follows_a_sync_of_a_source_and_gates_on_the_score(docs, tmp_path):
    write_pages(tmp_path / "manual", {"keys.md": "# Keys\n\nRotate signing keys monthly.\n"})
    env = {"DOCSHELL_EMBEDDING_BASE_URL": docs.embedder.base_url}
    assert cli(tmp_path, "sync", "manual", env=env).returncode == 0
    file = docs.write([FOUND, HIDDEN])
    ran = cli(tmp_path, "eval", "retrieval", file, *OURS, "--fail-under", "0.6", env=env)
    assert ran.returncode == 1
    assert "0.50 (0.09-0.91)" in ran.stdout and HIDDEN["question"] in ran.stdout
    assert ran.stderr.endswith("hit@5 of docshell is 0.5000, under 0.6.\n")


def test_a_group_is_scored_on_its_own_view(docs):
    floors = ("--fail-under", "1", "--fail-under", "mrr@10=1")
    report = docs.json("retrieval", [FOUND, HIDDEN], *OURS, "--as", "staff", *floors)
    assert report["docshell"]["mrr@10"] == 1


def test_a_search_that_lost_its_vectors_is_a_failure_not_a_keyword_hit(docs):
    docs.embedder.before = lambda texts: 400 if "backups" in texts[0] else None
    lost = {"question": "When do backups run?", "gold": ["guide/backups.md"]}
    report = docs.json("retrieval", [FOUND, lost], *OURS, "--system", "keyword")
    assert (report["docshell"]["hit@5"], report["docshell"]["failed"]) == (0.5, 1)
    assert (report["keyword"]["hit@5"], report["keyword"]["failed"]) == (1, 0)


def test_the_html_report_is_one_file_in_which_text_stays_text(docs, tmp_path):
    hostile = {**HIDDEN, "question": "<script>alert(1)</script> [/bold] \x1b[2J"}
    shown = docs.eval("retrieval", [FOUND, hostile], *OURS, "--html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page and "http://" not in page
    assert page.count('<rect class="ours" width="50.0%"') == 4
    assert "[/bold]" in shown.stdout and "\x1b" not in shown.stdout


def test_a_squad_file_brings_its_own_docs_and_leaves_the_site_alone(docs):
    asked = {"id": "q", "question": "梅雨がないのはどこ?", "answers": [{"text": "北海道"}]}
    paragraphs = [{"context": "冬は寒い。", "qas": []}]
    paragraphs += [{"context": "北海道には梅雨がない。", "qas": [asked]}]
    squad = {"data": [{"title": "天気", "paragraphs": paragraphs}]}
    assert docs.json("retrieval", [squad], *OURS)["docshell"]["hit@1"] == 1
    assert docs.json("retrieval", [FOUND], *OURS)["docshell"]["hit@1"] == 1


def test_with_a_key_runs_share_a_data_set_and_each_system_is_an_experiment(
    docs, langsmith, monkeypatch
):
    monkeypatch.setenv("LANGSMITH_API_KEY", "test")
    for system in ("docshell", "keyword"):
        docs.json("retrieval", [FOUND, HIDDEN], "--system", system)
    [dataset] = langsmith.datasets
    assert [one["inputs"]["question"] for one in langsmith.examples] == [
        FOUND["question"],
        HIDDEN["question"],
    ]
    experiments = [
        (e["name"].split("-")[0], e["reference_dataset_id"]) for e in langsmith.experiments
    ]
    assert experiments == [("docshell", dataset["id"]), ("keyword", dataset["id"])]
    runs = {id: run.get("reference_example_id") for id, run in langsmith.runs.items()}
    hits = [(runs[f["run_id"]], f["score"]) for f in langsmith.feedback if f["key"] == "hit@5"]
    found, hidden = (example["id"] for example in langsmith.examples)
    assert sorted(hits) == sorted([(found, 1), (hidden, 0)] * 2)


def test_a_refused_key_is_explained(docs, langsmith, monkeypatch):
    monkeypatch.setenv("LANGSMITH_API_KEY", "wrong")
    langsmith.status = 401
    assert "LANGSMITH_API_KEY" in str(docs.eval("retrieval", [FOUND], *OURS).exception)


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--system", "bm25"), "Choose from"), (("--html", "no/such/r.html"), "Cannot write")],
)
def test_a_wrong_option_is_refused_before_the_run(docs, options, message):
    result = docs.eval("retrieval", [FOUND], *options)
    assert message in str(result.exception) and not result.stdout
