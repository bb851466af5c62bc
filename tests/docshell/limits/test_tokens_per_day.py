"""The limit through the routes of a running app."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.chat.account import SPENT
from tests.agent.harness import running
from tests.agent.models.calling import settings_for
from tests.agent.models.test_providers import as_toml
from tests.support.models import Reply, call, model_server
from tests.support.providers.server import provider_server
from tests.support.site import eventually, free_port, serve


@pytest.fixture
def model():
    with model_server() as server:
        yield server


def limit(tokens):
    return f"[chat]\nquestions_per_minute = 0\n[limits]\ntokens_per_day = {tokens}\n"


def today(site):
    days = site.client.get("/admin/usage", headers=site.headers(admin=True)).json()["days"]
    return days[0] if days else {}


def warnings(site):
    return site.client.get("/admin/warnings", headers=site.headers(admin=True)).text


def test_past_the_limit_come_passages_also_after_a_deletion_and_a_restart(tmp_path, model, caplog):
    with running(tmp_path, model.toml + limit(100)) as site:
        ann = site.headers()
        first = site.ask(headers=ann)
        assert first["status"] == "answered"
        assert first["usage"]["input_tokens"] == today(site)["input_tokens"]
        site.client.delete(f"/conversations/{first['session_id']}", headers=ann).raise_for_status()
        assert site.ask(headers=ann)["notice"] == SPENT
    assert caplog.text.count("tokens are used up") == 1
    with running(tmp_path, model.toml + limit(100), streamed=True) as site:
        reply = site.ask(headers=site.headers())
        assert (reply["status"], reply["citations"][0]["file"]) == ("passages", "/guide.md")
        assert "tokens_per_day" in warnings(site)
        assert "docshell_tokens_spent 1.0" in site.client.get("/metrics").text
    assert len(model.requests) == 2


def test_a_flood_of_visitors_stays_near_their_half_and_leaves_the_rest(tmp_path, model):
    with running(tmp_path, model.toml + limit(20_000)) as site:
        with ThreadPoolExecutor(20) as pool:
            list(pool.map(lambda _: site.ask(), range(20)))
        eventually(lambda: site.ask()["notice"] == SPENT)
        used = today(site)
        assert 10_000 <= used["tokens"] < 10_000 + 1.1 * used["tokens"] / used["model_questions"]
        assert "Anonymous callers have used their half" in warnings(site)
        assert site.ask(headers=site.headers())["status"] == "answered"


def test_a_long_question_ends_in_passages_when_the_tokens_run_out(tmp_path, model):
    model.script = lambda _: call("docs_bash", command="seq 1500")
    with running(tmp_path, model.toml + limit(5000)) as site:
        assert site.ask(headers=site.headers())["status"] == "passages"
        assert 5000 <= today(site)["tokens"] < 20_000
        assert "No model answered" not in warnings(site)


def test_a_stopped_call_and_a_broken_reply_count_and_a_refused_call_does_not(tmp_path, model):
    with running(tmp_path, model.toml + "[guardrail]\nenabled = false\n") as site:
        model.script = lambda _: Reply(status=400)
        site.ask()
        assert not today(site).get("tokens")
        model.requests.clear()
        model.script = lambda _: Reply("Green.", wait=threading.Event())
        with site.stream("green"):
            eventually(lambda: model.requests)
        eventually(lambda: today(site).get("model_calls") == 1)
        assert today(site)["input_tokens"] >= len(str(model.requests[0].body)) // 4
        model.script = lambda _: Reply("Every widget is green.", drop=True)
        site.ask()
        assert today(site)["model_calls"] == len(model.requests) > 1


def test_a_named_provider_counts_once_and_one_that_is_down_not_at_all(tmp_path, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "own-key")
    down = f'[[models]]\nname = "down"\nbase_url = "http://127.0.0.1:{free_port()}"\n'
    with provider_server() as server:
        models = down + as_toml(settings_for("anthropic", server))
        with running(tmp_path, models + "[guardrail]\nenabled = false\n") as site:
            used = site.ask()["usage"]
            assert used["cost"] > 0
            assert {name: today(site)[name] for name in used} == pytest.approx(used)


def test_queries_to_an_embedding_endpoint_count_by_every_route(tmp_path):
    def searches(site, query):
        tool = {"name": "search", "arguments": {"query": query}}
        rpc = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
        for route, body in [
            ("/search", {"query": query}),
            ("/exec", {"command": f"search '{query}'"}),
            ("/exec", {"command": f"for n in 1; do x=$(search '{query}'); echo $x; done"}),
            ("/mcp", rpc),
            ("/query", {"message": query}),
        ]:
            accept = {"Accept": "application/json, text/event-stream"} if route == "/mcp" else {}
            text = site.client.post(route, json=body, headers=accept).text
            assert "Prune in winter" in text
            yield text

    with serve(tmp_path, {"a.md": "# Apples\n\nPrune in winter.\n"}, limit(1000)) as site:
        for n, _ in enumerate(searches(site, "prune"), 1):
            assert today(site)["embedding_tokens"] == 2 * n
        site.client.post("/search", json={"query": "prune " * 300})
        site.embedder.inputs.clear()
        assert "limit on tokens" in next(iter(list(searches(site, "winter"))))
        assert site.embedder.inputs == [] and "used their half" in site.log
        signed_in = site.client.post("/search", json={"query": "winter"}, headers=site.headers())
        assert signed_in.json()["semantic"]
