import asyncio

import pytest

from agent.chat.conversations import SCHEMA
from agent.chat.database import Postgres, Sqlite
from agent.errors import ChatError
from tests.agent.harness import running
from tests.support.models import search_then_cite
from tests.support.site import eventually, free_port


def test_conversation_outlives_a_restart_until_it_is_deleted(tmp_path, model, chat):
    with running(tmp_path, model.toml + chat) as site:
        ann = site.headers()
        first = site.ask("green\0 100% ? widget", headers=ann)
        site.ask("crates", headers=ann)
    with running(tmp_path, model.toml + chat) as site:
        site.ask("brass", after=first, headers=ann)
        assert "Every widget is green." in str(model.seen()[-1].messages)
        listed = site.client.get("/conversations", headers=ann).json()
        assert [entry["title"] for entry in listed] == ["green 100% ? widget", "crates"]
        route = f"/conversations/{first['session_id']}"
        turns = site.client.get(route, headers=ann).json()["turns"]
        assert [turn["steps"][0]["input"] for turn in turns] == ["green 100% ? widget", "brass"]
        assert turns[0]["citations"] == first["citations"]
        assert site.client.delete(route, headers=ann).status_code == 204
        assert site.client.get(route, headers=ann).status_code == 404


@pytest.mark.parametrize("other", ["user", "visitor"])
def test_someone_elses_conversation_does_not_exist(start, chat, other):
    site = start(chat)
    reply = site.ask()
    mine = dict(site.client.cookies)
    site.client.cookies.clear()
    headers = site.headers("staff") if other == "user" else {}
    session, answer = reply["session_id"], reply["answer_id"]
    for method, route, body in [
        ("GET", f"/conversations/{session}", None),
        ("DELETE", f"/conversations/{session}", None),
        ("GET", f"/answers/{answer}/receipt", None),
        ("POST", "/feedback", {"answer_id": answer, "vote": 1}),
        ("GET", "/conversations/%00", None),
    ]:
        assert site.client.request(method, route, json=body, headers=headers).status_code == 404
    assert site.client.get("/conversations", headers=headers).json() == []
    follow_up = {"message": "more", "session_id": session}
    status = site.client.post("/query", json=follow_up, headers=headers).status_code
    assert status == (404 if other == "user" else 200)
    site.client.cookies = mine
    assert len(site.client.get(f"/conversations/{session}").json()["turns"]) == 1 + (
        other != "user"
    )


def test_a_visitor_cannot_go_on_with_a_users_conversation(start, chat):
    site = start(chat)
    follow_up = {"message": "more", "session_id": site.ask(headers=site.headers())["session_id"]}
    assert site.client.post("/query", json=follow_up).status_code == 404


def test_unanswered_lists_uncited_and_disliked_answers_but_no_refusals(start, model, chat):
    model.guardrail = lambda request: '{"on_topic": false}' if "poem" in request.question else "?"
    model.script = search_then_cite
    site = start(chat)
    replies = {text: site.ask(text) for text in ("green", "brass", "crate", "zzzzzz", "poem", "hi")}
    for text, vote in [("green", 1), ("green", -1), ("brass", -1), ("brass", 0), ("poem", -1)]:
        body = {"answer_id": replies[text]["answer_id"], "vote": vote, "comment": f"{text} {vote}"}
        assert site.client.post("/feedback", json=body).status_code == 200
    gaps = asyncio.run(site.app.state.chat.unanswered())
    assert [(gap.question, gap.reason, gap.comment) for gap in gaps] == [
        ("zzzzzz", "not found", None),
        ("green", "thumbs down", "green -1"),
    ]


def test_conversations_expire(start, chat):
    site = start(chat + f"retention_days = {0.5 / 86_400}\n")
    route = f"/conversations/{site.ask('zzzzzz')['session_id']}"
    eventually(lambda: site.client.get(route).status_code == 404)
    assert asyncio.run(site.app.state.chat.unanswered()) == []


def test_two_agents_apart_from_the_docs_share_conversations(tmp_path, model, postgres, monkeypatch):
    monkeypatch.setenv("DOCSHELL_SECRET", "shared by all three, and long enough")
    url, connection = postgres
    folders = [tmp_path / name for name in ("docs", "one", "two")]
    for folder in folders:
        folder.mkdir()
    with running(folders[0]) as docs:
        toml = f'[server]\ndocs_url = "{docs.client.base_url}"\n[chat]\ndatabase_url = "{url}"\n'
        toml += model.toml
        with running(folders[1], toml) as one, running(folders[2], toml, streamed=True) as two:
            first = one.ask("bonus", headers=docs.headers("staff"))
            assert first["citations"][0]["file"] == "/internal/pay.md"
            assert one.ask("bonus")["citations"] == []
            connection.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE pid <> pg_backend_pid() AND backend_type = 'client backend'"
            )
            two.ask("crates", after=first, headers=docs.headers("staff"))
            assert "nine doubloons" in str(model.seen()[-1].messages)
    assert not list(folders[1].rglob("conversations.sqlite"))


def test_docs_server_that_is_down_is_an_error_and_no_answer(start, monkeypatch):
    monkeypatch.setenv("DOCSHELL_SECRET", "shared by all three, and long enough")
    site = start(f'[server]\ndocs_url = "http://127.0.0.1:{free_port()}"\n')
    response = site.client.post("/query", json={"message": "green"})
    assert response.status_code == 503 and "docs_url" in response.json()["detail"]
    with site.stream("green") as events:
        assert list(events)[-1] == ("error", response.json())


def test_unusable_database_gives_one_line(tmp_path):
    pytest.importorskip("psycopg")
    with pytest.raises(ChatError, match="database_url") as error:
        Postgres(f"postgresql://me:hunter2@127.0.0.1:{free_port()}/x", SCHEMA).run("SELECT 1")
    assert "hunter2" not in str(error.value)
    (tmp_path / "damaged").write_text("not a database, though long enough to have a header")
    with pytest.raises(ChatError, match="damaged file"):
        Sqlite(tmp_path / "damaged", SCHEMA).run("SELECT 1")


def test_a_damaged_file_stops_only_the_chat_and_only_until_it_is_moved(tmp_path, model):
    with running(tmp_path, model.toml):
        [file] = tmp_path.rglob("conversations.sqlite")
    file.write_text("not a database, though long enough to have a header")
    with running(tmp_path, model.toml) as site:
        refused = site.client.post("/query", json={"message": "green"})
        assert refused.status_code == 503 and "damaged file" in refused.text
        assert site.client.post("/search", json={"query": "green"}).json()["results"]
        assert (
            "damaged" in site.client.get("/admin/warnings", headers=site.headers(admin=True)).text
        )
        assert "docshell_conversations_failing 1.0" in site.client.get("/metrics").text
        file.unlink()
        assert site.ask()["status"] == "answered"


def test_new_visitor_ids_give_no_more_room(start, chat, monkeypatch):
    monkeypatch.setattr("agent.chat.conversations.MAX_STORED", 15_000)
    site = start(chat)
    kept, asked = site.ask(headers=site.headers()), []
    for _ in range(8):
        site.client.cookies.clear()
        asked.append((site.ask(), dict(site.client.cookies)))
    found = []
    for reply, site.client.cookies in asked:
        found.append("answer" in site.receipt(reply))
    assert found == sorted(found) and 2 <= sum(found) <= 4
    assert "answer" in site.receipt(kept, site.headers())
    monkeypatch.setattr("agent.chat.conversations.MAX_CONVERSATION", 1000)
    follow_up = {"message": "more", "session_id": asked[-1][0]["session_id"]}
    assert site.client.post("/query", json=follow_up).status_code == 413


def test_servers_that_share_a_database_share_the_days_tokens(tmp_path, model, postgres):
    url, connection = postgres
    connection.execute("DROP TABLE IF EXISTS docshell_usage")
    toml = f'{model.toml}[chat]\ndatabase_url = "{url}"\n[limits]\ntokens_per_day = 100\n'
    (tmp_path / "other").mkdir()
    with running(tmp_path, toml) as one, running(tmp_path / "other", toml) as two:
        assert [one.ask()["status"], two.ask()["status"]] == ["answered", "passages"]
