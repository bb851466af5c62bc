"""Chat models over plain Chat Completions, which accept only whole replies."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Any

import httpx2
import openai
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from langgraph.constants import TAG_NOSTREAM
from pydantic import Field, SecretStr

from agent.models.reader import Json, Reader, restore
from agent.models.settings import ModelSettings

CONNECT_SECONDS = 8
"""For a try at each address and a second at the last. A busy server is slow to connect too."""
DRAIN_SECONDS = 0.05


class ChatModel(ChatOpenAI):
    http_async_client: Any = Field(exclude=True)
    silence: float
    """Seconds without an event after which a stream has failed, whatever keeps it alive."""
    on_text: Callable[[str], Awaitable[None]] | None = Field(default=None, exclude=True, repr=False)
    """If set, the reply is streamed, and this is awaited with each piece of its text."""

    async def _agenerate(  # type: ignore[override]
        self, messages: list[BaseMessage], stop: list[str] | None = None, **options: Any
    ) -> ChatResult:
        reader = Reader()
        # Not through the SDK, which is slower and sends OPENAI_ORG_ID to any endpoint.
        request = self.http_async_client.build_request(
            "POST",
            f"{self.openai_api_base}/chat/completions",
            # Escaped to ASCII: a tool call may hold half a surrogate pair.
            content=json.dumps(self._body(messages, stop=stop, **options)),
            headers={
                "Authorization": f"Bearer {self.root_async_client.api_key}",
                "Content-Type": "application/json",
            },
            timeout=self.request_timeout,
        )
        try:
            async with aclosing(
                await self.http_async_client.send(request, stream=True)
            ) as response:
                if response.is_error:
                    raise await _refusal(response)
                await self._read(response.aiter_bytes(), reader)
        except (TimeoutError, httpx2.TimeoutException) as error:
            raise openai.APITimeoutError(request) from error
        except httpx2.HTTPError as error:
            raise openai.APIConnectionError(request=request) from error
        message = reader.message()
        if message.tool_calls:
            message.additional_kwargs["reasoning"] = {self.model_name: reader.reasoning}
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _body(self, messages: list[BaseMessage], **options: Any) -> Json:
        body = self._get_request_payload(messages, **options)
        for message, sent in zip(messages, body["messages"], strict=True):
            if own := message.additional_kwargs.get("reasoning", {}).get(self.model_name):
                restore(sent, own)
        if self.on_text:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return body

    async def _read(self, pieces: AsyncIterator[bytes], reader: Reader) -> None:
        heard, events = time.monotonic(), 0
        async for data in pieces:
            if (text := reader.feed(data)) and self.on_text:
                await self.on_text(text)
            if reader.done:
                break
            if reader.events > events:
                heard, events = time.monotonic(), reader.events
            elif time.monotonic() - heard > self.silence:
                raise TimeoutError
        # Only a connection whose body was read to its end is used again.
        with suppress(TimeoutError, httpx2.HTTPError):
            async with asyncio.timeout(DRAIN_SECONDS):
                await anext(pieces, None)


async def _refusal(response: httpx2.Response) -> openai.APIStatusError:
    status, said = response.status_code, (await response.aread()).decode(errors="replace")
    kind = openai.RateLimitError if status == 429 else openai.APIStatusError
    return (openai.InternalServerError if status >= 500 else kind)(
        said, response=response, body=None
    )


def chat_model(
    settings: ModelSettings, client: openai.DefaultAsyncHttpxClient, addresses: int = 1
) -> ChatModel:
    connect = min(settings.timeout, CONNECT_SECONDS / (addresses + 1))
    return ChatModel(
        model=settings.name,
        base_url=settings.base_url,
        # Given no key, the SDK would send OPENAI_API_KEY to any endpoint.
        api_key=SecretStr(settings.key or "none"),
        timeout=openai.Timeout(settings.timeout, connect=connect),
        silence=settings.timeout,
        max_retries=0,
        use_responses_api=False,
        disable_streaming=True,
        http_async_client=client,
        # Raw replies stay off LangGraph's message stream; the checked ones are put on it.
        tags=[TAG_NOSTREAM],
    )


def streaming(model: BaseChatModel, on_text: Callable[[str], Awaitable[None]]) -> BaseChatModel:
    """A copy of the model that streams its reply, and awaits `on_text` with each piece of text."""
    return model.model_copy(update={"on_text": on_text})
