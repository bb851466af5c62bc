import asyncio

import pytest
from langchain_core.messages import HumanMessage

from agent.models.chain import Chain
from agent.models.factory import chat_model
from agent.models.prices import find_listing
from agent.models.settings import PROVIDERS, default_chain
from agent.models.windows import find_window
from agent.models.wire import model_client
from tests.agent.models.calling import ASKED, ask, settings_for
from tests.support.providers.server import Raw


@pytest.mark.parametrize("name", [name for name in PROVIDERS if PROVIDERS[name].defaults])
def test_default_chains_have_their_real_windows_and_a_price(name, monkeypatch):
    monkeypatch.setenv(PROVIDERS[name].key_variable, "key")
    for settings in default_chain():
        listing = find_listing(settings)
        assert find_window(settings).tokens >= 128_000
        assert Chain([chat_model(settings, model_client())], 0, 0).window >= 128_000
        assert settings.name == "openrouter/auto" or not listing[1].deprecated


@pytest.mark.parametrize(
    "listed",
    [
        [{"id": "model.gguf", "meta": {"n_ctx": 8192, "n_ctx_train": 131072}}],
        [{"id": "other", "max_model_len": 99}, {"id": "local", "max_model_len": 8192}],
    ],
    ids=["llama.cpp", "vLLM"],
)
def test_a_server_that_lists_its_window_is_believed(listed, server, caplog):
    server.pages["/v1/models"] = {"data": listed}
    windows = [
        find_window(settings_for("plain", server, context_window=own)).tokens
        for own in (None, 6000, 32_000)
    ]
    assert windows == [8192, 6000, 8192]
    assert "8192 tokens, not 32000" in caplog.text


def test_ollama_is_taken_to_be_small_until_it_has_loaded_the_model(server):
    server.pages["/api/ps"] = {"models": []}

    async def windows():
        async with model_client() as client:
            model = chat_model(settings_for("plain", server, context_window=32_000), client)
            before = model.facts.window.tokens
            server.pages["/api/ps"] = {"models": [{"name": "local:latest", "context_length": 8192}]}
            await model.ainvoke(ASKED)
            return before, model.facts.window.tokens

    assert asyncio.run(windows()) == (4096, 8192)


def test_ollamas_own_api_is_told_the_window(server):
    facts = {"general.architecture": "llama", "llama.context_length": 8192}
    server.pages["/api/show"] = {"model_info": facts}
    ask(settings := settings_for("ollama", server, context_window=12_000))
    assert server.requests[0].body["options"]["num_ctx"] == 12_000
    assert find_window(settings).tokens == 8192


@pytest.mark.parametrize("window", [4000, 8000])
def test_the_default_limit_fits_what_the_window_has_left(window, server):
    ask(settings_for("plain", server, context_window=window), [HumanMessage("word " * 1500)])
    assert 1000 < server.requests[0].body["max_tokens"] <= window - 1500


def test_a_server_that_finds_the_default_limit_too_large_gets_none(server):
    too_large = Raw({"message": "'max_tokens' or 'max_completion_tokens' is too large"}, 400)
    server.instead = lambda request: too_large if "max_" in request.text else None
    assert ask(settings_for("plain", server)).text
