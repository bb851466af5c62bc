"""One question being answered: what the agent, its subagents and their tools share."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from agent.answer import Answer
from agent.docs import Docs, Json

Emit = Callable[[str, Json], None]
"""Takes an event's name and data."""

BYTES_PER_TOKEN = 3
"""Errs on the safe side for English and code, and is about right for Chinese and Japanese."""

# Not graph state or config: those are stored and traced, and a LangGraph client can set them.
CURRENT: ContextVar["Turn"] = ContextVar("turn")


def tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN


@dataclass(eq=False)
class Turn:
    docs: Docs
    listener: Emit | None = None
    """None when nobody watches, and models need not stream."""
    question: str = ""
    earlier: list[Answer] = field(default_factory=list)
    """The conversation so far, without refused turns."""
    started: float = field(default_factory=time.monotonic)
    map: str = ""
    revision: str | None = None
    steps: list[Json] = field(default_factory=list)
    read: list[Json] = field(default_factory=list)
    touched: set[str] = field(default_factory=set)
    """Pages that a command may have printed from, if only in part."""
    summary: Json | None = None
    summary_failed: bool = False
    guardrail: str = "off"
    cleared: asyncio.Event | None = None
    """Set once the guardrail lets the question through."""
    prompt_hash: str | None = None
    model_calls: int = 0
    calls_reserved: int = 0
    """One for each running agent, so that it can always write its answer."""
    tokens_read: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    message_id: str = field(default_factory=lambda: str(uuid4()))
    """Of the answer being said. A restart begins another."""
    _has_text: bool = False

    @contextmanager
    def running(self) -> Iterator[None]:
        token = CURRENT.set(self)
        try:
            yield
        finally:
            CURRENT.reset(token)

    @property
    def groups(self) -> list[str]:
        return sorted(self.docs.caller.groups)

    @property
    def evidence(self) -> list[Json]:
        """Every run of lines that tools returned in this conversation."""
        return [run for answer in self.earlier for run in answer.read] + self.read

    def step(self, tool: str, input: str) -> Json:
        """Announce a step, and return its entry in the receipt for the tool to complete."""
        self._emit("step", {"tool": tool, "input": input})
        self.steps.append({"tool": tool, "input": input, "revision": self.revision})
        return self.steps[-1]

    def say(self, text: str) -> None:
        if text:
            self._has_text = True
            self._emit("token", {"text": text})

    def restart(self, reason: str) -> None:
        """Take back the text said so far."""
        if self._has_text:
            self._has_text, self.message_id = False, str(uuid4())
            self._emit("restart", {"reason": reason})

    def answer(self, text: str, draft: str, **outcome: Any) -> Answer:
        pages = self.touched.union(
            (run["file"] for run in self.read), *(answer.pages for answer in self.earlier)
        )
        return Answer(
            self.question,
            text,
            draft,
            guardrail=self.guardrail,
            revision=self.revision,
            groups=self.groups,
            steps=self.steps,
            read=self.read,
            pages=sorted(pages),
            summary=self.summary,
            model_calls=self.model_calls,
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            **outcome,
        )

    def _emit(self, event: str, data: Json) -> None:
        if self.listener:
            self.listener(event, data)
