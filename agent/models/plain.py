"""A model behind plain Chat Completions, as any server may speak it."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

import httpx2
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from pydantic import Field, SkipValidation

from agent.models.chat_model import ChatModel, OnText
from agent.models.errors import ReportedError
from agent.models.messages import cache_options, with_cache_mark
from agent.models.reader import Json, Reader, restore
from agent.models.wire import request_headers, route

DRAIN_SECONDS = 0.05
# Servers disagree on these, and say so only by refusing: each quirk, and the words that show it.
QUIRKS = {
    "max_completion_tokens": re.compile(r"(?i)use .?max_completion_tokens"),
    "no default limit": re.compile(r"max_(?:completion_|new_)?tokens|in the completion"),
    "no stream_options": re.compile(r"stream_options"),
    "no streaming": re.compile(
        r"(?i)\bstream(?:ing)?\b.{0,40}\b(?:not |un)(?:support|allow|avail|implement)"
        r"|(?:not support|unsupported|verified to)\w*.{0,20}\bstream(?:ing)?\b"
    ),
    "reasoning in every reply": re.compile(r"(?i)reasoning_content.*passed back|missing .?reason"),
}


class PlainModel(ChatModel):
    client: httpx2.AsyncClient = Field(exclude=True, repr=False)
    time_limits: httpx2.Timeout = Field(exclude=True, repr=False)
    quirks: SkipValidation[set[str]] = Field(default_factory=set, exclude=True, repr=False)

    async def reply(
        self, messages: list[BaseMessage], tools: list[Json], tool_choice: str | None, hear: OnText
    ) -> AIMessage:
        quirks = set(self.quirks)
        body = self._body(messages, tools, tool_choice, quirks)
        while True:
            try:
                reply = await self._send(body, hear)
            except ReportedError as error:
                shown = (name for name, words in QUIRKS.items() if words.search(str(error)))
                quirk = next((name for name in shown if name not in quirks), None)
                if error.status not in (400, 422) or not quirk:
                    raise
                quirks.add(quirk)
                refused, body = body, self._body(messages, tools, tool_choice, quirks)
                if body == refused:
                    raise
            else:
                # Only now, because a refusal may just have quoted the question.
                self.quirks.update(quirks)
                return reply

    def _body(
        self,
        messages: list[BaseMessage],
        tools: list[Json],
        tool_choice: str | None,
        quirks: set[str],
    ) -> Json:
        settings = self.settings
        streams = settings.options.get("stream", "no streaming" not in quirks)
        body: Json = {"model": settings.name, "stream": streams}
        if settings.vendor == "openrouter" and "anthropic/" in settings.name:
            messages = with_cache_mark(messages)
            body |= cache_options(messages)
        body["messages"] = [_as_sent(message, quirks) for message in messages]
        if tools:
            body |= {"tools": tools} | ({"tool_choice": tool_choice} if tool_choice else {})
        if streams and "no stream_options" not in quirks:
            body["stream_options"] = {"include_usage": True}
        if settings.max_tokens or "no default limit" not in quirks:
            is_renamed = "max_completion_tokens" in {*quirks, *settings.options}
            limit = self.max_tokens(messages, tools)
            body["max_completion_tokens" if is_renamed else "max_tokens"] = limit
        return body | settings.options

    async def _send(self, body: Json, hear: OnText) -> AIMessage:
        request = self.client.build_request(
            "POST",
            route(self.settings.url, "chat/completions"),
            # Escaped to ASCII: a tool call may hold half a surrogate pair.
            content=json.dumps(body),
            headers={"content-type": "application/json"} | request_headers(self.settings),
            timeout=self.time_limits,
        )
        reader = Reader()
        async with aclosing(await self.client.send(request, stream=True)) as response:
            if response.is_error:
                said = (await response.aread()).decode(errors="replace")
                wait = response.headers.get("retry-after", "")
                raise ReportedError(said, response.status_code, wait)
            await self._read(response.aiter_bytes(), reader, hear)
        reply = reader.message()
        if reply.tool_calls:
            reply.additional_kwargs["thought"] = reader.reasoning
        return reply

    async def _read(self, pieces: AsyncIterator[bytes], reader: Reader, hear: OnText) -> None:
        heard, events = time.monotonic(), 0
        async for data in pieces:
            text = reader.feed(data)
            # Comments that keep a stream alive are no sign of a reply.
            if reader.events > events:
                await hear(text)
                heard, events = time.monotonic(), reader.events
            elif not reader.done and time.monotonic() - heard > self.settings.timeout:
                raise TimeoutError
            if reader.done:
                break
        # Only a connection whose body was read to its end is used again.
        with suppress(TimeoutError, httpx2.HTTPError):
            async with asyncio.timeout(DRAIN_SECONDS):
                await anext(pieces, None)


def _as_sent(message: BaseMessage, quirks: set[str]) -> Json:
    sent = convert_to_openai_messages([message])[0]
    sent.pop("name", None)  # Mistral refuses it.
    if message.type == "system":
        sent["content"] = message.content  # The conversion drops a cache mark.
    if thought := message.additional_kwargs.get("thought"):
        restore(sent, thought)
    if message.type == "ai" and "reasoning in every reply" in quirks:
        sent.setdefault("reasoning_content", "")
    return sent
