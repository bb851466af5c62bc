import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest

from tests.agent.harness import PAGES
from tests.support.models import Reply, call, in_order, search_then_cite

LIMITS = ["max_model_calls = 3", "max_tokens_read = 5", "max_seconds = 0.001"]


def delegate(*parts):
    return Reply(calls=tuple(("task", {"description": p}) for p in parts))


def test_prompt_is_the_same_for_every_call_and_holds_the_owners_words(start, model):
    site = start('[agent]\ninstructions = "Say $5 {ahoy}."\n')
    site.ask("crates", after=site.ask("green"))
    [system] = {request.system for request in model.seen()}
    assert "Say $5 {ahoy}." in system and "Limits" in system
    assert set(model.seen()[0].tools) == {"search", "docs_bash", "read_file", "task"}


def test_prompt_and_tools_cost_under_1500_tokens(site):
    site.ask()
    request = site.model.seen()[0]
    text = request.system.partition("Map of the docs:")[0] + json.dumps(request.body["tools"])
    # Tokenizers take about four characters of English or JSON for a token.
    assert len(text) / 3 < 1500


@pytest.mark.parametrize(
    ("tool", "result"),
    [
        (
            call("read_file", path="/guide.md#colours"),
            "/guide.md#L10-L12 (Guide, 12 lines)\n10: ## Colours",
        ),
        (call("read_file", path="/guide.md#L3-L3"), "\n3: Widgets are made of brass."),
        (
            call("docs_bash", command="sed -n 7p /guide.md"),
            "twice.\n\nLines shown:\n/guide.md#L7-L7",
        ),
        (call("docs_bash", command="echo x > /guide.md"), "Read-only file system"),
        (call("read_file", path="/internal/pay.md"), "Error: No such page"),
        (call("read_file", path="/guide.md", start=99), "Error: no such lines: /guide.md has 12"),
        (call("read_file", file="/guide.md"), "Error"),
        (call("search", query="x", path="/nowhere"), "Error"),
        (call("search", query=[]), "Error: give a query"),
        (call("search", query=list("abcdef")), "only the first 5"),
        (call("search", query="zzzzzz"), "No matches"),
        (call("write_file", path="/x"), "not a valid tool"),
    ],
)
def test_what_a_tool_returns_or_why_it_failed_goes_back_as_text(either, tool, result):
    either.model.script = in_order(tool, "Done.")
    assert either.ask()["answer"] == "Done."
    assert result in either.model.seen()[-1].results[0]


def test_words_before_a_tool_call_are_taken_back(site):
    site.streamed = True
    site.model.script = in_order(
        Reply("Let me look. ", (("search", {"query": "green"}),)), "Green."
    )
    site.ask()
    names = [name for name, _ in site.events if name != "token"]
    assert names == ["start", "restart", "step", "done"]


@pytest.mark.parametrize("limit", LIMITS)
def test_spent_budget_ends_in_an_answer(start, model, limit, streamed):
    model.script = lambda request: call("search", query="green") if request.tools else "Green."
    assert start(f"[agent]\n{limit}\n", streamed).ask()["answer"] == "Green."
    assert len(model.seen()) == 3 - LIMITS.index(limit)


def test_model_that_will_not_stop_gives_way_to_passages(either):
    either.model.script = lambda _: call("search", query="green")
    reply = either.ask("green")
    assert reply["citations"] and "limit" not in reply["answer"]
    assert len(either.model.seen()) == 12


def test_researchers_share_the_callers_view_evidence_and_fallbacks(start, model, spare, streamed):
    def lead(request):
        return " ".join(request.results) or delegate("bonus", "sprockets")

    model.script = lambda r: Reply(status=400) if r.kind == "research" else lead(r)
    site = start(spare.toml, streamed)
    staff = site.ask(headers=site.headers("staff"))
    assert [c["file"] for c in staff["citations"]] == ["/internal/pay.md", "/limits.md"]
    assert [c["file"] for c in site.ask()["citations"]] == ["/limits.md"]
    assert {request.kind for request in spare.requests} == {"research"}


def test_researchers_share_the_budget(start, model):
    def script(request):
        if not request.tools:
            return "Enough."
        return call("search", query="green") if request.kind == "research" else delegate(*"abcde")

    model.script = script
    assert start("[agent]\nmax_model_calls = 7\n").ask()["answer"] == "Enough."
    assert len(model.seen()) + len(model.seen("research")) == 7


def test_client_that_hangs_up_cancels_its_run(site, streamed):
    called = threading.Event()
    site.model.script = lambda _: called.set() or Reply(wait=threading.Event())
    body = json.dumps({"message": "green"})
    accept = "text/event-stream" if streamed else "*/*"
    connection = HTTPConnection("127.0.0.1", site.client.base_url.port)
    connection.request(
        "POST", "/query", body, {"Content-Type": "application/json", "Accept": accept}
    )
    assert called.wait(30)
    connection.close()
    assert site.model.abandoned.wait(30)


def test_conversation_goes_on_after_its_first_turn_was_stopped(site):
    site.model.script = lambda _: Reply(wait=threading.Event())
    with site.stream("first") as events:
        _, started = next(events)
    site.model.script = search_then_cite
    assert site.ask("green", after=started)["session_id"] == started["session_id"]


def test_conversations_at_once_are_not_crossed(site):
    site.publish(PAGES | {f"/p{n}.md": f"# Page\n\nCode word{n}x here.\n" for n in range(20)})

    def cited(n):
        return site.ask(f"word{n}x", headers=site.headers(user=f"u{n}"))["citations"][0]["file"]

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(cited, range(20))) == [f"/p{n}.md" for n in range(20)]
