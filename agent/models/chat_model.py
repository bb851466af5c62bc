"""What every model of the chain is, whoever serves it: it gives a whole, priced reply or raises."""

import asyncio
import hashlib
import json
import time
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel, LangSmithParams
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.constants import TAG_NOSTREAM
from pydantic import Field, SkipValidation

from agent.models.loops import PROBE, Looping, is_looping
from agent.models.messages import AUTHOR, history_for
from agent.models.prices import find_listing, price
from agent.models.reader import Json
from agent.models.settings import ModelSettings
from agent.models.windows import Window, find_window
from agent.spending import tokens

MAX_TOKENS = 8000
"""The default for a reply, its reasoning included."""
MIN_TOKENS = 256

OnText = Callable[[str], Awaitable[None]]


@dataclass
class ModelFacts:
    """Shared by a model and its streaming copies."""

    window: Window
    listing: Any = None
    """Its entry in the price table, once it has answered."""
    has_answered: bool = False
    heard_at: float = float("-inf")
    """When it last sent a piece of a reply, to anyone."""


class ChatModel(BaseChatModel):
    settings: ModelSettings = Field(exclude=True, repr=False)
    facts: SkipValidation[ModelFacts] = Field(exclude=True, repr=False)
    on_text: OnText | None = Field(default=None, exclude=True, repr=False)
    # Raw replies stay off LangGraph's message stream; the checked ones are put on it.
    tags: list[str] | None = Field(default=[TAG_NOSTREAM], exclude=True)

    @abstractmethod
    async def reply(
        self, messages: list[BaseMessage], tools: list[Json], tool_choice: str | None, hear: OnText
    ) -> AIMessage:
        """Streams, and awaits `hear` with the text of each piece, which may be empty.

        Raises ReportedError if the server refuses, and BadReply unless the reply is whole.
        """

    def max_tokens(self, messages: list[BaseMessage], tools: list[Json]) -> int:
        """By default no more than the window has left, since some servers refuse that."""
        calls = [getattr(message, "tool_calls", "") for message in messages]
        read = sum(tokens(message.text) for message in messages)
        left = self.facts.window.tokens - read - tokens(json.dumps([tools, calls]))
        return self.settings.max_tokens or max(min(MAX_TOKENS, left), MIN_TOKENS)

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **options: Any
    ) -> Runnable[Any, AIMessage]:
        schemas = [convert_to_openai_tool(tool) for tool in tools]
        return self.bind(tools=schemas, tool_choice=tool_choice)

    async def _agenerate(  # type: ignore[override]
        self, messages: list[BaseMessage], stop: list[str] | None = None, **options: Any
    ) -> ChatResult:
        settings, facts = self.settings, self.facts
        # A digest, because replies are stored and traced, and a URL can hold a secret.
        place = f"{settings.integration} {settings.url} {settings.name}"
        author = hashlib.sha256(place.encode()).hexdigest()[:16]
        if not facts.has_answered:
            # The price table loads while the model writes.
            asyncio.get_running_loop().run_in_executor(None, find_listing, settings)
        tools, choice = options.get("tools") or [], options.get("tool_choice")
        reply = await self.reply(history_for(author, messages), tools, choice, self._listener())
        reply.response_metadata[AUTHOR] = author
        if not facts.has_answered:
            facts.listing = await asyncio.to_thread(find_listing, settings)
            if not facts.window.settled:
                facts.window = await asyncio.to_thread(find_window, settings)
            facts.has_answered = True
        if reply.response_metadata.get("cost") is None:
            reply.response_metadata["cost"] = price(facts.listing, reply.usage_metadata)
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _listener(self) -> OnText:
        said, checked = "", 0

        async def hear(piece: str) -> None:
            nonlocal said, checked
            self.facts.heard_at = time.monotonic()
            said += piece
            if len(said) > checked + PROBE:
                checked = len(said)
                if is_looping(said):
                    raise Looping("repeated itself without end")
            if piece and self.on_text:
                await self.on_text(piece)

        return hear

    def _generate(self, *args: Any, **options: Any) -> ChatResult:
        raise NotImplementedError("These models are asynchronous: use ainvoke.")

    @property
    def _llm_type(self) -> str:
        return "docshell"

    def _get_ls_params(self, stop: list[str] | None = None, **options: Any) -> LangSmithParams:
        return LangSmithParams(
            ls_provider=self.settings.integration or "openai",
            ls_model_name=self.settings.name,
            ls_model_type="chat",
        )


def streaming(model: BaseChatModel, on_text: OnText) -> BaseChatModel:
    """A copy of the model that awaits `on_text` with each piece of text that it writes."""
    return model.model_copy(update={"on_text": on_text})
