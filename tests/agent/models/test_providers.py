import json
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langsmith import tracing_context

from agent.errors import BadReply
from tests.agent.harness import GREEN, running, said
from tests.agent.models.calling import ASKED, KINDS, TOOLS, after_a_call, ask, settings_for
from tests.support.providers.protocols import ARGUMENTS, PIECES, READ, SIGNATURE, THOUGHT, WRITTEN
from tests.support.providers.server import Raw

RECORDED = Path(__file__).parent / "recorded"
NAMED = [kind for kind in KINDS if KINDS[kind][0]]


@pytest.mark.parametrize("kind", KINDS)
def test_a_tool_round_trip_streams_only_the_answer(kind, server):
    settings, heard = settings_for(kind, server, headers={"X-Team": "docs"}, max_tokens=777), []
    messages = after_a_call(settings)
    assert messages[2].tool_calls[0]["args"] == ARGUMENTS
    reply = ask(settings, messages, TOOLS, heard=heard)
    assert reply.text == "".join(heard) == GREEN
    used = reply.usage_metadata
    assert (used["input_tokens"], used["output_tokens"]) == (READ, WRITTEN)
    last = server.requests[-1]
    assert last.headers["x-team"] == "docs" and "own-key" in str(last.headers)
    assert ": 777" in last.text


@pytest.mark.parametrize("kind", KINDS)
def test_the_last_call_cannot_call_a_tool(kind, server):
    settings = settings_for(kind, server)
    assert ask(settings, ASKED, TOOLS, "none").text == GREEN
    assert ask(settings, after_a_call(settings), TOOLS, "none").text == GREEN
    assert "Found it." in server.requests[-1].text
    assert ("tools" in str(server.requests[-1].body.keys())) or kind in ("bedrock", "ollama")


@pytest.mark.parametrize("kind", KINDS)
def test_another_models_results_are_passed_on_without_its_reasoning(kind, server):
    messages = after_a_call(settings_for("google" if kind == "anthropic" else "anthropic", server))
    assert ask(settings_for(kind, server), messages, TOOLS, "none").text == GREEN
    sent = server.requests[-1].text
    assert "Found it." in sent and THOUGHT not in sent and SIGNATURE not in sent


@pytest.mark.parametrize("kind", KINDS)
def test_a_follow_up_is_accepted(kind, server):
    messages = [*ASKED, AIMessage(GREEN), HumanMessage("Really?")]
    assert ask(settings_for(kind, server), messages).text == GREEN


@pytest.mark.parametrize("kind", NAMED)
def test_a_stream_that_ends_early_is_no_answer(kind, server):
    def until_the_first_piece(events):
        return events[: next(n for n, e in enumerate(events) if PIECES[0].encode() in e) + 1]

    server.spoil = until_the_first_piece
    with pytest.raises((BadReply, ConnectionError)):
        ask(settings_for(kind, server))


@pytest.mark.parametrize("kind", ["anthropic", "azure", "openrouter"])
def test_arguments_that_were_cut_off_are_not_completed(kind, server):
    server.spoil = lambda events: [event.replace(b'get\\"]}', b"") for event in events]
    with pytest.raises(BadReply, match="malformed"):
        ask(settings_for(kind, server), tools=TOOLS)


@pytest.mark.parametrize("kind", [k for k in KINDS if k not in ("azure", "bedrock")])
def test_an_address_of_ones_own_gets_no_providers_key(kind, server, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "OPENROUTER", "OLLAMA"):
        monkeypatch.setenv(f"{name}_API_KEY", "not-for-you")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "not-for-you")
    ask(settings_for(kind, server, api_key_env=None))
    assert "not-for-you" not in str(server.requests)


@pytest.mark.parametrize("kind", ["anthropic", "google", "ollama", "plain"])
def test_options_reach_the_provider(kind, server):
    ask(settings_for(kind, server, options={"top_k": 41}))
    assert ": 41" in server.requests[-1].text


@pytest.mark.parametrize(
    ("kind", "dollars_per_million"),
    [("anthropic", 400 * 1 + 600 * 0.1 + 20 * 5), ("openai", 400 * 0.75 + 600 * 0.075 + 20 * 4.5)],
)
def test_cached_tokens_are_priced_as_such(kind, dollars_per_million, server):
    cost = ask(settings_for(kind, server)).response_metadata["cost"]
    assert cost == pytest.approx(dollars_per_million / 1e6)


def test_an_unknown_price_is_not_zero_and_a_reported_one_is_kept(server):
    assert ask(settings_for("plain", server)).response_metadata["cost"] is None
    server.spoil = lambda events: [
        e.replace(b'"usage": {', b'"usage": {"cost": 3, ') for e in events
    ]
    assert ask(settings_for("plain", server)).response_metadata["cost"] == 3


@pytest.mark.parametrize("provider", ["anthropic", "openrouter", None])
def test_claude_caches_the_prompt_and_a_question_that_goes_on(provider, server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "key")
    more = {"provider": provider, "api_key_env": "OPENROUTER_API_KEY"}
    settings = settings_for(provider or "openrouter", server, **more)
    ask(settings, after_a_call(settings), TOOLS)
    assert [request.text.count('"cache_control"') for request in server.requests] == [1, 2]


@pytest.mark.parametrize(
    ("kind", "file", "text"),
    [
        ("plain", "chat_text.sse", GREEN),
        ("openai", "responses_text.sse", GREEN),
        ("anthropic", "messages_text.sse", GREEN),
        ("ollama", "ollama_text.ndjson", "Every widget is indeed green."),
    ],
)
def test_streams_recorded_from_real_servers_are_read(kind, file, text, server):
    server.instead = lambda request: Raw((RECORDED / file).read_bytes())
    reply = ask(settings_for(kind, server))
    assert reply.text == text and reply.usage_metadata["output_tokens"] in (6, 7)


@pytest.mark.parametrize(("kind", "name"), [("plain", "chat"), ("anthropic", "messages")])
def test_recorded_streams_that_ran_out_of_tokens_name_the_fix(kind, name, server):
    server.instead = lambda request: Raw((RECORDED / f"{name}_cut_off.sse").read_bytes())
    with pytest.raises(BadReply, match="max_tokens"):
        ask(settings_for(kind, server))


def test_a_model_that_cannot_stream_gives_its_whole_reply(server):
    call = {"toolUse": {"toolUseId": "1", "name": "search", "input": ARGUMENTS}}
    whole = {
        "output": {"message": {"role": "assistant", "content": [{"text": GREEN}, call]}},
        "stopReason": "tool_use",
        "usage": {"inputTokens": READ, "outputTokens": WRITTEN, "totalTokens": READ + WRITTEN},
    }
    server.pages["/model/meta.llama3/converse"] = whole
    more = {"name": "meta.llama3", "options": {"disable_streaming": True}}
    reply = ask(settings_for("bedrock", server, **more), tools=TOOLS)
    assert (reply.text, reply.tool_calls[0]["args"]) == (GREEN, ARGUMENTS)


def test_a_call_is_one_span_of_the_trace(server):
    langsmith = MagicMock()
    with tracing_context(enabled=True, client=langsmith):
        ask(settings_for("anthropic", server))
    assert [call.kwargs["run_type"] for call in langsmith.create_run.call_args_list] == ["llm"]


def as_toml(settings):
    given = settings.model_dump(exclude_defaults=True)
    return "[[models]]\n" + "".join(f"{key} = {json.dumps(given[key])}\n" for key in given)


@pytest.mark.parametrize("kind", NAMED)
def test_a_question_is_answered_and_its_usage_reported(kind, server, tmp_path):
    toml = as_toml(settings_for(kind, server)) + "[guardrail]\nenabled = false\n"
    with running(tmp_path, toml, streamed=True) as site:
        reply = site.ask()
    assert (said(reply), server.refusals) == (GREEN, [])
    assert (reply["usage"]["model_calls"], reply["usage"]["input_tokens"]) == (2, 2 * READ)
    assert (reply["usage"]["cost"] is None) == (kind == "ollama")


def test_another_provider_takes_over_in_the_middle_of_a_question(server, tmp_path):
    server.instead = lambda request: Raw({}, 404) if "tool_result" in request.text else None
    toml = "".join(as_toml(settings_for(kind, server)) for kind in ("anthropic", "google"))
    with running(tmp_path, toml + "[guardrail]\nenabled = false\n") as site:
        reply = site.ask()
    assert (said(reply), reply["model"], server.refusals) == (GREEN, "gemini-flash-latest", [])
