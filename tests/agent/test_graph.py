import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from unittest.mock import Mock

import deepagents.graph
import pytest
from langchain.agents.middleware import AgentMiddleware, PIIMiddleware

from agent.assistant import Assistant
from agent.graph import build_graph
from agent.middleware.without import Without
from agent.settings import AssistantSettings
from tests.agent.harness import GREEN, PAGES, said
from tests.support.models import Reply, call, in_order, search_then_cite

LIMITS = ["max_model_calls = 3", "max_tokens_read = 5"]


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
            "/guide.md#L10-L12 (Guide, 12 lines)\n10: ## Colours\n12: Every",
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
    either.model.script = in_order(tool, GREEN)
    assert said(either.ask()) == GREEN
    assert result in either.model.seen()[-1].results[0]


def test_words_before_a_tool_call_are_taken_back(start, model):
    site = start("[guardrail]\nenabled = false\n", streamed=True)
    site.model = model
    site.model.script = in_order(
        Reply(f"{GREEN} Let me look. ", calls=(("search", {"query": "green"}),)), GREEN
    )
    site.ask()
    names = [name for name, _ in site.events if name != "token"]
    assert names == ["start", "step", "passages", "restart", "step", "done"]


@pytest.mark.parametrize("limit", LIMITS)
def test_spent_budget_ends_in_an_answer(start, model, limit, streamed):
    model.script = lambda request: call("search", query="green") if request.may_call else GREEN
    assert said(start(f"[agent]\n{limit}\n", streamed).ask()) == GREEN
    assert len(model.seen()) == 3 - LIMITS.index(limit)


def test_model_that_will_not_stop_gives_way_to_passages(either):
    either.model.script = lambda _: call("search", query="green")
    reply = either.ask("green")
    assert reply["citations"] and "limit" not in reply["answer"]
    assert len(either.model.seen()) == 12


def test_researchers_share_the_callers_view_evidence_and_fallbacks(start, model, spare, streamed):
    def lead(request):
        return "\n\n".join(request.results) or delegate("bonus", "sprockets")

    model.script = lambda r: Reply(status=400) if r.kind == "research" else lead(r)
    site = start(spare.toml, streamed)
    staff = site.ask(headers=site.headers("staff"))
    assert [c["file"] for c in staff["citations"]] == ["/internal/pay.md", "/limits.md"]
    assert [c["file"] for c in site.ask()["citations"]] == ["/limits.md"]
    assert {request.kind for request in spare.requests} == {"research"}


def test_researchers_share_the_budget(start, model):
    def script(request):
        if not request.may_call:
            return GREEN
        return call("search", query="green") if request.kind == "research" else delegate(*"abcde")

    model.script = script
    assert said(start("[agent]\nmax_model_calls = 7\n").ask()) == GREEN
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


def test_the_first_call_has_the_passages_in_the_users_turn_and_is_the_only_one(either):
    reply = either.ask("How many sprockets fit a crate?")
    [request] = either.model.seen()
    assert "/limits.md#L1-L3 (Limits" in request.passages and "3: A crate" in request.passages
    assert "forty" not in request.system
    assert (reply["status"], reply["unsupported"]) == ("answered", [])
    assert reply["usage"]["model_calls"] == len(either.model.requests) == 2
    assert reply["usage"]["output_tokens"] == 20 and reply["usage"]["cost"] is None


@pytest.mark.parametrize(("window", "best"), [(8000, -1), (16_000, 0)])
def test_a_small_model_gets_the_best_passage_next_to_the_question(start, model, window, best):
    site = start(f"context_window = {window}\n")
    site.ask("How many sprockets fit a crate of widgets?")
    passages = [part for part in model.seen()[0].passages.split("\n\n") if ".md#L" in part]
    assert len(passages) > 1 and "forty" in passages[best]
    assert bool(re.search(r"(?m)^\d+: ", passages[best])) == (window > 8000)


def test_the_passages_appear_while_the_model_and_the_topic_check_work(site):
    site.model.script = site.model.guardrail = lambda _: Reply(wait=threading.Event())
    with site.stream("sprockets") as events:
        [passage] = next(data for name, data in events if name == "passages")["passages"]
    assert (passage["file"], passage["trail"]) == ("/limits.md", ["Limits"])


def test_a_follow_up_is_searched_with_the_turns_before_it(site):
    site.ask("And how many?", after=site.ask("What does a crate hold?"))
    assert "forty" in site.model.seen()[-1].passages


def test_a_first_request_stays_under_16000_characters(site):
    text = "".join(f'## Part {n}\n\nA widget has part number {n} of "many".\n\n' for n in range(99))
    site.publish(
        {
            f"/widgets/p{n}.md": f"# Widget {n}\n\n{text.replace('part', f'part{n}')}"
            for n in range(99)
        }
    )
    site.ask("widget parts")
    assert 9000 < len(json.dumps(site.model.seen()[0].body)) <= 16_000


@pytest.mark.parametrize(
    ("command", "listed"), [("grep -rn green /", False), ("grep -rh green /", True)]
)
def test_only_lines_that_do_not_name_themselves_are_listed(site, command, listed):
    site.model.script = in_order(call("docs_bash", command=command), GREEN)
    site.ask()
    assert ("Lines shown" in site.model.seen()[-1].results[0]) == listed


def test_the_stack_is_the_one_that_the_graph_lists(monkeypatch):
    stacks = []
    monkeypatch.setattr(
        deepagents.graph,
        "create_agent",
        lambda *_, middleware, **__: stacks.append(middleware) or Mock(),
    )
    Assistant(AssistantSettings())
    working = [each.name for each in stacks[-1] if not isinstance(each, Without)]
    ours = [
        *("SubAgentMiddleware", "Outcome", "Opening", "Repair", "Guardrail", "Briefing", "Budget"),
        *("Fallback", "History", "Verification", "Replies", "ToolCalls"),
    ]
    assert working[: len(ours)] == ours
    # deepagents ends the stack with middleware for single providers, and its releases add more.
    for each in stacks[-1]:
        if each.name not in ours:
            assert not getattr(each, "tools", ()), each.name
            assert type(each).abefore_model is AgentMiddleware.abefore_model, each.name
            assert type(each).aafter_model is AgentMiddleware.aafter_model, each.name


def test_langchains_own_middleware_works_when_added(start, model, monkeypatch, streamed):
    extra = [PIIMiddleware("email", apply_to_output=True)]
    monkeypatch.setattr(
        "agent.assistant.build_graph", lambda *a, **k: build_graph(*a, **k | {"extra": extra})
    )
    model.script = lambda _: f"Write to forge@docs.test about a widget. {GREEN} {GREEN}"
    site = start("[guardrail]\nenabled = false\n", streamed)
    site.publish({"/a.md": f"# Widget\n\nWrite to forge@docs.test about a widget. {GREEN}\n"})
    reply = site.ask(
        "A widget for ann@home.test?", after=site.ask("Is a widget for ann@home.test?")
    )
    assert "ann@home.test" not in str([request.body for request in model.requests])
    assert "[REDACTED_EMAIL]" in reply["answer"]
    assert "forge@" not in str(
        [data for name, data in getattr(site, "events", ()) if name == "token"]
    )


def test_path_limits_the_passages_the_map_and_every_tool(site):
    site.publish(PAGES | {"/v2/colours.md": "# Colours\n\nEvery widget is blue.\n"})
    calls = [
        ("docs_bash", {"command": "grep -r widget /; ls -R /; search widget"}),
        ("read_file", {"path": "/v2/../guide.md"}),
        ("search", {"query": "green widget"}),
        ("search", {"query": "widget", "path": "/guide.md"}),
    ]
    site.model.script = in_order(Reply(calls=calls), "Every widget is blue.")
    assert site.ask(path="v2/")["citations"][0]["file"] == "/v2/colours.md"
    request = site.model.seen()[-1]
    shown = str([request.system, request.passages, request.results])
    assert "blue" in request.results[0] and "is green" not in shown and "guide" not in shown


@pytest.mark.parametrize("path", ["/nowhere", "/internal"])
def test_path_that_the_caller_lacks_is_refused_before_any_model(site, path):
    response = site.client.post("/query", json={"message": "bonus", "path": path})
    assert (response.status_code, site.model.requests) == (400, [])
    assert "No page or folder" in response.json()["detail"]
