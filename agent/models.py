"""Chat models over plain Chat Completions, which accept only whole replies."""

import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

import openai
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from langgraph.constants import TAG_NOSTREAM
from pydantic import Field, SecretStr

from agent.errors import BadReply
from agent.settings import ModelSettings

CONNECT_SECONDS = 2
UNKNOWN_WINDOW = 16_000
MAX_REPLY = 100_000
"""Characters. A model that loops would otherwise never fall silent."""
UNFINISHED = ("length", "content_filter", "error")


class Model(ChatOpenAI):
    on_text: Callable[[str], Awaitable[None]] | None = Field(default=None, exclude=True, repr=False)
    """Awaited with each piece of a streamed reply, before any callback sees it."""

    def _get_request_payload(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        payload = super()._get_request_payload(*args, **kwargs)
        # The SDK walks these against its type hints, for longer than sending them takes, and
        # changes nothing. What is in `extra_body` goes out as it is.
        bulk = {key: payload.pop(key) for key in ("messages", "tools") if key in payload}
        return payload | {"messages": [], "extra_body": bulk | (payload.get("extra_body") or {})}

    async def _agenerate(self, *args: Any, **kwargs: Any) -> ChatResult:
        result = await super()._agenerate(*args, **kwargs)
        first = result.generations[0]
        if (first.generation_info or {}).get("finish_reason") in UNFINISHED:
            raise BadReply("stopped early")
        _check(first.message)
        return result

    async def _astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[ChatGenerationChunk]:
        arguments: dict[int, str] = {}
        size, finish, has_text = 0, None, False
        async with aclosing(super()._astream(*args, **kwargs)) as chunks:  # type: ignore[type-var]
            async for chunk in chunks:
                finish = (chunk.generation_info or {}).get("finish_reason") or finish
                has_text = has_text or bool(chunk.text.strip())
                size += len(chunk.text)
                for part in getattr(chunk.message, "tool_call_chunks", ()):
                    size += len(part["args"] or "")
                    so_far = arguments.get(part["index"], "")
                    arguments[part["index"]] = so_far + (part["args"] or "")
                if size > MAX_REPLY:
                    raise BadReply("did not stop")
                if self.on_text:
                    await self.on_text(chunk.text)
                yield chunk
        if not finish or finish in UNFINISHED:
            raise BadReply("stopped early")
        if not has_text and not arguments:
            raise BadReply("sent an empty reply")
        # langchain would complete cut-off JSON, and run a call that the model never finished.
        if not all(map(_is_object, arguments.values())):
            raise BadReply("sent a malformed tool call")


def _check(message: BaseMessage) -> None:
    if not isinstance(message, AIMessage) or message.invalid_tool_calls:
        raise BadReply("sent a malformed tool call")
    if not message.text.strip() and not message.tool_calls:
        raise BadReply("sent an empty reply")
    if len(message.text) > MAX_REPLY:
        raise BadReply("did not stop")


def _is_object(arguments: str) -> bool:
    try:
        return isinstance(json.loads(arguments or "{}", strict=False), dict)
    except ValueError:
        return False


def chat_model(
    settings: ModelSettings, client: openai.DefaultAsyncHttpxClient | None = None
) -> Model:
    return Model(
        model=settings.name,
        base_url=settings.base_url,
        # Given no key, the SDK would send OPENAI_API_KEY to any endpoint.
        api_key=SecretStr(settings.key or "none"),
        timeout=openai.Timeout(settings.timeout, connect=min(settings.timeout, CONNECT_SECONDS)),
        stream_chunk_timeout=settings.timeout,
        max_retries=0,
        use_responses_api=False,
        stream_usage=True,
        disable_streaming=True,
        http_async_client=client,
        # Raw tokens stay off LangGraph's message stream; the checked ones are put on it.
        tags=[TAG_NOSTREAM],
    )


@dataclass(eq=False)
class Endpoint:
    """A model of the chain, and what this process has learnt about it."""

    settings: ModelSettings
    model: Model
    window: int
    resting_until: float = 0
    failure: str = ""
    worth_probing: bool = True
    """False if trying it while it rests would be slow, or against its wishes."""

    @classmethod
    def of(cls, settings: ModelSettings, client: openai.DefaultAsyncHttpxClient) -> "Endpoint":
        model = chat_model(settings, client)
        known = (model.profile or {}).get("max_input_tokens")
        return cls(settings, model, settings.context_window or known or UNKNOWN_WINDOW)

    @property
    def resting(self) -> bool:
        return time.monotonic() < self.resting_until
