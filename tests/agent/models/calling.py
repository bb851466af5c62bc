"""Calls to each kind of model, at a server on loopback."""

import asyncio

from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage

from agent.models.chat_model import streaming
from agent.models.factory import chat_model
from agent.models.settings import ModelSettings
from agent.models.wire import model_client
from agent.tools import docs_tools

# The provider, the model, and the path of base_url.
KINDS = {
    "openai": ("openai", "gpt-5.4-mini", "/v1"),
    "azure": ("azure_openai", "gpt-5.4-mini", ""),
    "anthropic": ("anthropic", "claude-haiku-4-5", ""),
    "google": ("google_genai", "gemini-flash-latest", ""),
    "openrouter": ("openrouter", "anthropic/claude-haiku-4.5", "/api/v1"),
    "bedrock": ("bedrock_converse", "us.anthropic.claude-haiku-4-5-20251001-v1:0", ""),
    "ollama": ("ollama", "qwen3:8b", ""),
    "plain": (None, "local", "/v1"),
    "plain azure": (None, "gpt-5.4-mini", "/openai/deployments/d/?api-version=2024-10-21"),
    "plain deepseek": (None, "deepseek-v4-pro", ""),
    "plain mistral": (None, "mistral-small-latest", "/v1"),
    "plain openrouter": (None, "google/gemini-3.8-flash", "/api/v1"),
}
ASKED = [SystemMessage("Be brief."), HumanMessage("Which colour is a widget?")]
TOOLS = docs_tools(1000, 8000, with_search=True)


def settings_for(kind, server, **more):
    provider, name, path = KINDS[kind]
    own = {"provider": provider, "name": name, "base_url": server.url + path}
    # boto3 sends a key only over HTTPS, so its requests are signed instead.
    key = {} if kind == "bedrock" else {"api_key_env": "OWN_KEY"}
    return ModelSettings(**own | key | more)


def ask(settings, messages=ASKED, tools=(), choice=None, heard=None):
    async def hear(text):
        if heard is not None:
            heard.append(text)

    async def call():
        async with model_client() as client:
            model = streaming(chat_model(settings, client), hear)
            return await model.bind_tools(tools, tool_choice=choice).ainvoke(messages)

    return asyncio.run(call())


def after_a_call(settings):
    calling = ask(settings, tools=TOOLS)
    calling.name = "docs_agent"
    (call,) = calling.tool_calls
    return [*ASKED, calling, ToolMessage("Found it.", tool_call_id=call["id"], name="search")]
