"""How each named provider is called. A package is imported only when its provider is used.

Every one is given its address and key outright, so that none looks for them in the environment,
and none retries, which is the chain's job. The owner's `options` have the last word.
"""

import os
from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx
import httpx2

from agent.models.errors import NotSetUp, ReportedError
from agent.models.integrated import Integration, Prepare
from agent.models.messages import CACHE, cache_options, with_cache_mark
from agent.models.settings import ModelSettings
from agent.models.windows import ollama_window
from agent.models.wire import NO_KEY, request_headers

AZURE_API_VERSION = "2025-04-01-preview"


def _arguments(settings: ModelSettings, **own: Any) -> dict[str, Any]:
    return {"model": settings.name} | own | settings.options


def _sdk_arguments(
    settings: ModelSettings, client: httpx2.AsyncClient, limits: httpx2.Timeout, **own: Any
) -> dict[str, Any]:
    """OpenAI's SDK and Anthropic's take the same."""
    return _arguments(
        settings,
        api_key=settings.key or NO_KEY,
        default_headers=settings.headers,
        http_async_client=client,
        timeout=limits,
        max_retries=0,
        **own,
    )


def _limit_as(name: str) -> Prepare:
    return lambda messages, limit: (messages, {name: limit})


def _for_claude(messages: list[Any], limit: int) -> tuple[list[Any], dict[str, Any]]:
    return with_cache_mark(messages), {"max_tokens": limit} | cache_options(messages)


def openai(
    settings: ModelSettings, client: httpx2.AsyncClient, limits: httpx2.Timeout
) -> Integration:
    from langchain_openai import ChatOpenAI

    own = {"base_url": settings.url, "use_responses_api": True, "stream_usage": True}
    # Responses would otherwise keep every conversation at OpenAI.
    model = ChatOpenAI(**_sdk_arguments(settings, client, limits, store=False, **own))
    reasons = (model.profile or {}).get("reasoning_output", True)
    if model.use_responses_api and reasons and model.include is None:
        model.include = ["reasoning.encrypted_content"]
    return Integration(model, _limit_as("max_completion_tokens"))


def azure_openai(
    settings: ModelSettings, client: httpx2.AsyncClient, limits: httpx2.Timeout
) -> Integration:
    from langchain_openai import AzureChatOpenAI

    if not settings.url:
        raise NotSetUp(f"{settings.name} has no address: set its base_url.")
    # The portal shows a whole URL, of which the SDK wants the start and the version.
    url = httpx2.URL(settings.url)
    version = url.params.get("api-version") or os.environ.get("OPENAI_API_VERSION")
    own = {
        "azure_endpoint": str(url.copy_with(path=url.path.partition("/openai")[0], query=None)),
        "azure_deployment": settings.name,
        "api_version": version or AZURE_API_VERSION,
        "stream_usage": True,
    }
    model = AzureChatOpenAI(**_sdk_arguments(settings, client, limits, **own))
    return Integration(model, _limit_as("max_completion_tokens"))


def anthropic(
    settings: ModelSettings, client: httpx2.AsyncClient, limits: httpx2.Timeout
) -> Integration:
    from langchain_anthropic import ChatAnthropic

    root = settings.url.removesuffix("/v1")
    model = ChatAnthropic(**_sdk_arguments(settings, client, limits, base_url=root))
    return Integration(model, _for_claude, no_calls={"type": "none"})


def google_genai(
    settings: ModelSettings, client: httpx2.AsyncClient, limits: httpx2.Timeout
) -> Integration:
    from langchain_google_genai import ChatGoogleGenerativeAI

    arguments = _arguments(
        settings,
        base_url=settings.url.removesuffix("/v1beta"),
        api_key=settings.key or NO_KEY,
        additional_headers=settings.headers,
        vertexai=False,
        max_retries=1,  # It counts the first try.
    )
    return Integration(ChatGoogleGenerativeAI(**arguments), _limit_as("max_output_tokens"))


def openrouter(
    settings: ModelSettings, client: httpx2.AsyncClient, limits: httpx2.Timeout
) -> Integration:
    from langchain_openrouter import ChatOpenRouter
    from openrouter import OpenRouter

    key = settings.key or NO_KEY
    # The client that langchain would make retries for an hour when told not to retry.
    sdk: Any = OpenRouter(
        api_key=key,
        server_url=settings.url,
        async_client=httpx.AsyncClient(headers=settings.headers, timeout=_for_httpx(limits)),
        retry_config=None,
    )
    send = sdk.chat.send_async

    async def send_and_raise_errors(**request: Any) -> AsyncIterator[Any]:
        return _raising_errors(await send(**request))

    sdk.chat.send_async = send_and_raise_errors
    model = ChatOpenRouter(**_arguments(settings, api_key=key, client=sdk))
    is_claude = "anthropic/" in settings.name
    return Integration(model, _for_claude if is_claude else _limit_as("max_tokens"))


async def _raising_errors(stream: Any) -> AsyncIterator[Any]:
    """langchain drops an error that comes beside a choice, which is how OpenRouter sends them."""
    async with stream:
        async for chunk in stream:
            if chunk.error:
                raise ReportedError(chunk.error.message, chunk.error.code)
            yield chunk


def bedrock_converse(
    settings: ModelSettings, client: httpx2.AsyncClient, limits: httpx2.Timeout
) -> Integration:
    from botocore.config import Config
    from langchain_aws import ChatBedrockConverse

    arguments = _arguments(
        settings,
        base_url=settings.base_url,
        api_key=settings.key or None,
        default_headers=settings.headers,
        config=Config(
            connect_timeout=limits.connect,
            read_timeout=limits.read,
            retries={"total_max_attempts": 1},
        ),
    )
    # Other models refuse a cache mark.
    caches = "claude" in settings.name or "nova" in settings.name
    cache = {"cache_control": CACHE} if caches else {}
    return Integration(
        ChatBedrockConverse(**arguments),
        lambda messages, limit: (messages, {"max_tokens": limit} | cache),
        no_calls=None,
    )


def ollama(
    settings: ModelSettings, client: httpx2.AsyncClient, limits: httpx2.Timeout
) -> Integration:
    from langchain_ollama import ChatOllama

    arguments = _arguments(
        settings,
        base_url=settings.url.removesuffix("/v1"),
        num_ctx=ollama_window(settings),
        client_kwargs={"headers": request_headers(settings), "timeout": _for_httpx(limits)},
    )
    model = ChatOllama(**arguments)
    # Options that come with a call replace the model's, so these must come along.
    fixed = {name: arguments[name] for name in arguments.keys() - NOT_OLLAMA_OPTIONS}
    return Integration(
        model,
        lambda messages, limit: (messages, {"options": {"num_predict": limit} | fixed}),
        no_calls=None,
    )


def _for_httpx(limits: httpx2.Timeout) -> httpx.Timeout:
    return httpx.Timeout(limits.read, connect=limits.connect)


NOT_OLLAMA_OPTIONS = {"model", "base_url", "client_kwargs", "reasoning", "keep_alive", "format"}
BUILDERS: dict[str, Callable[[ModelSettings, httpx2.AsyncClient, httpx2.Timeout], Integration]] = {
    build.__name__: build
    for build in (
        openai,
        azure_openai,
        anthropic,
        google_genai,
        openrouter,
        bedrock_converse,
        ollama,
    )
}
