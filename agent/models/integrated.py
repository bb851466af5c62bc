"""A model behind one of LangChain's integrations, held to the same rules as a plain one."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, message_chunk_to_message
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.runnables import Runnable
from langsmith import tracing_context
from pydantic import Field, SkipValidation

from agent.errors import BadReply
from agent.models.chat_model import ChatModel, OnText
from agent.models.errors import ReportedError, as_reported
from agent.models.messages import history_for
from agent.models.reader import MAX_CALLS, MAX_REPLY, Json, check_ending, is_object

ENDINGS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
"""The integrations' names for why a reply ended."""

Prepare = Callable[[list[BaseMessage], int], tuple[list[BaseMessage], dict[str, Any]]]


@dataclass(frozen=True)
class Integration:
    model: BaseChatModel
    prepare: Prepare
    """From the messages and the limit on the reply, the messages and options of a call."""
    no_calls: Any = "none"
    """Its `tool_choice` that forbids calls. None if the provider has no such thing."""


class IntegratedModel(ChatModel):
    connect: SkipValidation[Callable[[], Integration]] = Field(exclude=True, repr=False)
    """Slow the first time, when it imports the provider's package."""

    async def reply(
        self, messages: list[BaseMessage], tools: list[Json], tool_choice: str | None, hear: OnText
    ) -> AIMessage:
        if self.facts.has_answered:
            integration = self.connect()
        else:
            integration = await asyncio.to_thread(self.connect)
        choice: Any = integration.no_calls if tool_choice == "none" else tool_choice
        if tool_choice == "none" and not choice:
            messages, tools = history_for(None, messages), []
        most = (integration.model.profile or {}).get("max_output_tokens")
        limit = self.max_tokens(messages, tools)
        messages, options = integration.prepare(messages, min(limit, most or limit))
        model: Runnable = integration.model
        if tools:
            model = integration.model.bind_tools(tools, tool_choice=choice)
        chunks: list[AIMessageChunk] = []
        size = 0
        # The call is already a span of the trace, so it inherits no callbacks.
        stream: Any = model.astream(messages, {"callbacks": []}, **options)
        async with aclosing(stream):
            while (chunk := await self._next(stream)) is not None:
                chunks.append(chunk)
                size += len(chunk.text) + sum(len(c["args"] or "") for c in chunk.tool_call_chunks)
                if size > MAX_REPLY:
                    raise BadReply("did not stop")
                await hear(str(chunk.text))
        if not chunks:
            raise BadReply("sent an empty reply")
        return _whole(add_ai_message_chunks(*chunks))

    async def _next(self, stream: AsyncIterator[AIMessage]) -> AIMessageChunk | None:
        try:
            with tracing_context(enabled=False):
                async with asyncio.timeout(self.settings.timeout):
                    chunk = await anext(stream, None)
        except ReportedError:
            raise
        except Exception as error:
            if reported := as_reported(error):
                raise reported from error
            raise
        if chunk is None or isinstance(chunk, AIMessageChunk):
            return chunk
        # A model that cannot stream, as some on Bedrock, yields its whole reply.
        return AIMessageChunk(**chunk.model_dump(exclude={"type"}))


def _whole(reply: AIMessageChunk) -> AIMessage:
    about = reply.response_metadata
    ending = (
        (about.get("incomplete_details") or {}).get("reason")
        or (about.get("prompt_feedback") or {}).get("block_reason")
        or next((about[name] for name in ENDINGS if about.get(name)), None)
    )
    has_refusal = any(isinstance(b, dict) and b.get("type") == "refusal" for b in reply.content)
    check_ending("refusal" if has_refusal else ending)
    # langchain would complete arguments that were cut off.
    if not all(call["name"] and is_object(call["args"] or "{}") for call in reply.tool_call_chunks):
        raise BadReply("sent a malformed tool call")
    if len(reply.tool_calls) > MAX_CALLS:
        raise BadReply("made too many tool calls")
    if not reply.text.strip() and not reply.tool_calls:
        raise BadReply("sent an empty reply")
    message = message_chunk_to_message(reply)
    assert isinstance(message, AIMessage)
    # The graph replaces a message by one with the same id, and some servers repeat theirs.
    message.id = None
    return message
