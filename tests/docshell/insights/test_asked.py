import csv
import io
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from evals.questions import read_questions
from tests.agent.harness import ACCESS, GREEN, PAGES, running
from tests.support.models import model_server, search_then_cite
from tests.support.postgres import INITDB, postgres_server

FORMULA = '=HYPERLINK("x") ÉTÉ 987% zz_qq,\n"zzzzzz"'
VOTES = {"green widget": (1, None), "crate sprockets": (-1, "@Ann: WHICH crate?")}


@pytest.fixture(scope="module", params=["sqlite", "postgres, apart"])
def site(request, tmp_path_factory):
    """Six conversations. With Postgres, the agent also runs apart from the docs."""
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("DOCSHELL_SECRET", "shared by both, and long enough")
        model = stack.enter_context(model_server())
        model.script = search_then_cite
        model.guardrail = lambda r: '{"on_topic": false}' if "poem" in r.question else "?"
        toml, docs = model.toml, None
        if request.param != "sqlite":
            pytest.importorskip("psycopg")
            if not INITDB:
                pytest.skip("Postgres is not installed")
            url, _ = stack.enter_context(postgres_server())
            docs = stack.enter_context(running(tmp_path_factory.mktemp("docs")))
            toml += f'[chat]\ndatabase_url = "{url}"\n'
            toml += f'[server]\ndocs_url = "{docs.client.base_url}"\n'
        site = stack.enter_context(running(tmp_path_factory.mktemp("site"), toml))
        site.docs, site.admin, site.replies = docs or site, site.headers(admin=True), {}
        for question in (*VOTES, FORMULA, "hi", "poem", "bonus"):
            site.replies[question] = site.ask(question, headers=site.headers("staff"))
        site.ask("brass", after=site.replies["green widget"], headers=site.headers())
        for question, (vote, comment) in VOTES.items():
            body = {"answer_id": site.replies[question]["answer_id"], "vote": vote}
            site.client.post("/feedback", json=body | {"comment": comment}, headers=site.headers())
        yield site


def get(site, route, headers=None, **params):
    reply = site.client.get(f"/admin/{route}", params=params, headers=headers or site.admin)
    return reply.raise_for_status()


def turns(site, headers=None, **filters):
    listed = get(site, "conversations", headers, **filters).json()["conversations"]
    return [turn for conversation in listed for turn in conversation["turns"]]


def day(offset=0):
    return (datetime.now(UTC).date() + timedelta(offset)).isoformat()


def test_conversations_come_whole_and_the_latest_first(site):
    first, second = turns(site, limit=1)
    assert (first["question"], second["question"]) == ("green widget", "brass")
    assert GREEN in first["answer"] and first["steps"][0]["input"] == "green widget"
    assert (first["person"], first["vote"], first["cited"]) == ("ann", 1, ["/guide.md"])
    reply = site.replies["green widget"]
    assert first["seconds"] == reply["latency_ms"] / 1000 and first["trace"] is None
    assert first["tokens"] == reply["usage"]["input_tokens"] + reply["usage"]["output_tokens"]
    assert [turn["question"] for turn in turns(site, limit=2, offset=1)] == ["bonus", "poem"]
    assert get(site, "conversations", offset=9).json() == {"total": 6, "conversations": []}


@pytest.mark.parametrize(
    ("filters", "questions"),
    [
        ({"q": "ＷＩＤＧＥＴ green"}, ["green widget"]),
        ({"q": "été"}, [FORMULA]),
        ({"q": "%"}, [FORMULA]),
        ({"q": "_"}, [FORMULA]),
        ({"q": "which sprockets"}, ["crate sprockets"]),
        ({"q": "doubloons"}, []),
        ({"q": "'?!\\\0"}, []),
        ({"status": "small_talk"}, ["hi"]),
        ({"status": "gap"}, [FORMULA, "crate sprockets"]),
        ({"status": "answered", "vote": 0}, ["brass", "bonus"]),
        ({"vote": -1}, ["crate sprockets"]),
        ({"cited": "guide.md"}, ["green widget", "brass"]),
        ({"cited": "/internal/"}, ["bonus"]),
        ({"cited": "/inter"}, []),
        ({"since": day(-1), "until": day(1), "vote": 1}, ["green widget"]),
        ({"since": day(2)}, []),
        ({"until": day(-2)}, []),
    ],
)
def test_the_list_and_the_export_pass_the_same_questions(site, filters, questions):
    matching = [turn for turn in turns(site, **filters) if turn["matches"]]
    assert [turn["question"] for turn in matching] == questions
    assert {row["id"].lstrip("'") for row in export(site, **filters)} == {t["id"] for t in matching}


def export(site, headers=None, **filters):
    text = get(site, "conversations.csv", headers, **filters).content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_text_stays_text_in_the_export(site, monkeypatch):
    monkeypatch.setattr("docshell.insights.asked.spreadsheet.BATCH", 2)
    _, crate, formula, *rest = export(site)
    assert (crate["comment"], crate["vote"]) == ("'@Ann: WHICH crate?", "-1")
    assert "forty sprockets" in crate["answer"] and crate["cited"] == "/limits.md"
    assert formula["question"] == f"'{FORMULA}" and len(rest) == 4


def test_an_admin_reads_a_restricted_answer_only_with_its_group(site):
    [turn] = turns(site, q="bonus")
    assert turn["withheld"] and turn["cited"] == ["/internal/pay.md"]
    assert "doubloons" not in str([turns(site), export(site)])
    staff = site.headers("staff", admin=True)
    assert "doubloons" in turns(site, staff, q="bonus")[0]["answer"]
    assert "doubloons" in export(site, staff, q="bonus")[0]["answer"]
    assert get(site, "pages").json()["/internal/pay.md"] == [["staff"]]
    assert get(site, "pages", staff).json()["/internal/pay.md"] == []
    try:
        site.docs.publish(PAGES, ACCESS | {"/guide.md": ["board"]})
        assert GREEN not in str([turns(site, staff), export(site, staff)])
    finally:
        site.docs.publish()


@pytest.mark.parametrize(
    "route", ["conversations", "conversations.csv", "usage", "evals", "evals.jsonl", "pages"]
)
def test_only_an_admin_sees_what_was_asked(site, route):
    assert site.client.get(f"/admin/{route}", headers=site.headers("staff")).status_code == 403


@pytest.mark.parametrize("query", ["status=good", "vote=2", "since=today", "limit=0", "offset=-1"])
def test_a_wrong_filter_is_refused(site, query):
    assert site.client.get(f"/admin/conversations?{query}", headers=site.admin).status_code == 422


def test_usage_and_metrics_have_the_same_counts(site):
    usage = get(site, "usage", days=7).json()
    [today] = usage["days"]
    counted = {"answered": 4, "not_found": 1, "small_talk": 1, "refused": 1}
    assert {status: n for status, n in today["statuses"].items() if n} == counted
    assert (today["questions"], today["answered_share"], today["gaps"]) == (7, 0.8, 2)
    assert today["tokens"] >= sum(turn["tokens"] for turn in turns(site)) > 0
    times = sorted(t["seconds"] for t in turns(site) if t["status"] in ("answered", "not_found"))
    assert [today["median_seconds"], today["p95_seconds"]] == pytest.approx(times[2::2], abs=0.051)
    most, least = ([(p["file"], p["cited"]) for p in each] for each in usage["pages"].values())
    assert (most, least) == ([("/guide.md", 2), ("/internal/pay.md", 1)], [("/limits.md", 2)])
    metrics = {
        (sample.name.removeprefix("docshell_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(site.client.get("/metrics").text)
        for sample in family.samples
    }
    expected = {("questions_today", status): n for status, n in today["statuses"].items()}
    expected |= {("votes_today", "up"): 1, ("votes_today", "down"): 1, ("gaps_today",): 2}
    expected |= {("tokens_today",): today["tokens"], ("cost_today",): today["cost"]}
    expected[("answer_seconds_today", "0.5")] = today["median_seconds"]
    assert expected.items() <= metrics.items()


def test_a_day_runs_from_midnight_to_midnight(site):
    database, midnight = site.app.state.chat.database, 20_001 * 86_400
    rows = [(midnight + offset,) for offset in (-0.01, 0, 50_000, 86_399.99, 86_400)]
    insert = "INSERT INTO docshell_questions VALUES (NULL, '', ?, 0, 'answered', 0, 1, 5, 0, NULL)"
    database.write((insert, rows))
    try:
        days = [(d["day"], d["questions"], d["tokens"]) for d in get(site, "usage").json()["days"]]
        assert days[1:] == [("2024-10-06", 1, 5), ("2024-10-05", 3, 15), ("2024-10-04", 1, 5)]
        assert len(get(site, "usage", days=30).json()["days"]) == 1
    finally:
        database.run("DELETE FROM docshell_questions WHERE turn IS NULL")


def test_picked_questions_are_a_file_for_the_eval(site, tmp_path):
    def pick(question, body=None):
        route = f"/admin/evals/{site.replies[question]['answer_id']}"
        return site.client.put(route, json=body, headers=site.admin)

    before = get(site, "activity").json()
    for question in ("green widget", FORMULA, "poem", "crate sprockets", "green widget"):
        pick(question).raise_for_status()
    edited = {"question": "箱?", "gold": ["/limits.md"], "answer": "Forty"}
    pick("crate sprockets", edited).raise_for_status()
    assert "give" in pick("hi", {"question": "What?"}).json()["detail"]
    assert pick("hi", []).status_code == 422
    assert site.client.put("/admin/evals/nothing", headers=site.admin).status_code == 404
    (file := tmp_path / "questions.jsonl").write_bytes(get(site, "evals.jsonl").content)
    assert [(q.text, q.kind, q.gold, q.answers) for q in read_questions(file).questions] == [
        ("green widget", "answerable", ("/guide.md",), ()),
        (FORMULA, "unanswerable", (), ()),
        ("poem", "off-topic", (), ()),
        ("箱?", "answerable", ("/limits.md",), ("Forty",)),
    ]
    assert get(site, "activity").json() != before
    site.client.delete(f"/admin/evals/{site.replies[FORMULA]['answer_id']}", headers=site.admin)
    assert [turn["question"] for turn in turns(site) if turn["in_evals"]] == [
        *("green widget", "poem", "crate sprockets")
    ]


def test_a_deleted_conversation_leaves_its_count_and_no_text(site):
    reply = site.ask("brass quinces", headers=site.headers())
    site.client.put(f"/admin/evals/{reply['answer_id']}", headers=site.admin).raise_for_status()
    site.client.delete(f"/conversations/{reply['session_id']}", headers=site.headers())
    assert "quinces" not in str([turns(site), export(site), get(site, "evals").text])
    assert get(site, "usage").json()["days"][0]["questions"] == 8
    site.app.state.chat.database.run("DELETE FROM docshell_questions WHERE turn IS NULL")
