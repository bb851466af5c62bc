import threading

import pytest

from agent.chat.runs import INTERRUPTED
from tests.agent.harness import GREEN, events, running
from tests.support.models import Reply
from tests.support.site import eventually


@pytest.fixture
def held(model):
    """The model says nothing until this is set."""
    go_on = threading.Event()
    model.script = lambda _: Reply(GREEN, wait=go_on)
    return go_on


def begin(site, headers, message="green widget", session_id=None):
    body = {"message": message, "background": True, "session_id": session_id}
    response = site.client.post("/query", json=body, headers=headers)
    assert response.status_code == 202, response.text
    return response.json()


def follow(site, ids, headers):
    return site.client.stream("GET", f"/answers/{ids['answer_id']}/events", headers=headers)


def questions(site):
    return site.app.state.chat.database.run("SELECT question FROM docshell_turns ORDER BY at")


def test_another_agent_relays_and_stops_an_answer(tmp_path, model, postgres, held, monkeypatch):
    postgres[1].execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    chat = f'[chat]\ndatabase_url = "{postgres[0]}"\n'
    monkeypatch.setenv("DOCSHELL_SECRET", "shared by both of them, and long enough")
    with running(tmp_path, model.toml + chat) as one:
        apart = f'{model.toml}{chat}[server]\ndocs_url = "{one.client.base_url}"\n'
        with running(tmp_path, apart) as two:
            ann = one.headers()
            stopped = begin(two, ann, "brass widget")
            eventually(model.seen)
            with follow(one, stopped, ann) as response:
                stop = f"/answers/{stopped['answer_id']}/stop"
                assert one.client.post(stop, headers=one.headers(user="bob")).status_code == 404
                assert one.client.post(stop, headers=ann).status_code == 204
                assert list(events(response.iter_lines()))[-1] == ("stopped", {})
            assert model.abandoned.wait(30) and questions(one) == []

            ids = begin(two, ann)
            route = f"/conversations/{ids['session_id']}"
            assert one.client.get("/conversations", headers=ann).json()[0]["id"] in route
            [pending] = one.client.get(route, headers=ann).json()["pending"]
            assert pending["question"] == "green widget"
            with follow(one, ids, one.headers(user="bob")) as response:
                assert response.status_code == 404
            with follow(one, ids, ann) as response:
                told = events(response.iter_lines())
                assert next(told) == ("step", {"tool": "search", "input": "green widget"})
                held.set()
                name, reply = list(told)[-1]
            assert name == "done" and GREEN in reply["answer"]
            assert one.client.get(route, headers=ann).json()["pending"] == []
            stop = f"/answers/{ids['answer_id']}/stop"
            assert one.client.post(stop, headers=ann).status_code == 409


def test_a_follower_who_lost_a_group_gets_none_of_its_text(start, model, held):
    site = start()
    model.script = lambda _: Reply("The bonus is nine doubloons.", wait=held)
    ids = begin(site, site.headers("staff"), "bonus")
    stored = "SELECT 1 FROM docshell_runs WHERE events LIKE ?"
    eventually(lambda: site.app.state.chat.database.run(stored, ["%doubloons%"]))
    with follow(site, ids, site.headers()) as response:
        threading.Timer(0.3, held.set).start()
        told = list(events(response.iter_lines()))
    assert told[-1][1]["withheld"] and "doubloons" not in str(told)


def test_a_question_outlives_its_server_until_the_next_is_asked(tmp_path, model, held):
    with running(tmp_path, model.toml) as site:
        ann = site.headers()
        ids = begin(site, ann, "brass widget")
    with running(tmp_path, model.toml) as site:
        with follow(site, ids, ann) as response:
            assert list(events(response.iter_lines())) == [("error", {"detail": INTERRUPTED})]
        begin(site, ann, session_id=ids["session_id"])
        assert questions(site) == [("green widget",)]


def test_answers_at_once_are_bounded_and_deleting_a_chat_ends_its_own(
    start, model, held, monkeypatch
):
    monkeypatch.setattr("agent.chat.runs.MAX_RUNNING", 1)
    site = start()
    ids, body = begin(site, {}), {"message": "more", "background": True}
    eventually(model.seen)
    mine = dict(site.client.cookies)
    site.client.cookies.clear()
    assert site.client.post("/query", json=body).status_code == 429
    site.client.cookies = mine
    site.client.delete(f"/conversations/{ids['session_id']}").raise_for_status()
    assert model.abandoned.wait(30)
    eventually(lambda: site.client.post("/query", json=body).status_code == 202)


def test_a_question_whose_client_hung_up_is_erased_and_is_no_title(start, model, held):
    site = start()
    with site.stream("brass widget") as told:
        _, ids = next(told)
        eventually(model.seen)
    eventually(lambda: questions(site) == [("",)])
    held.set()
    site.ask("green widget", after=ids)
    assert [one["title"] for one in site.client.get("/conversations").json()] == ["green widget"]
