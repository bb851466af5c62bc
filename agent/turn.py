"""One question being answered: what the agent, its researchers and their tools share."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from agent.answer import Answer, Step, Summary, Verdict
from agent.docs import Docs
from agent.grounding.check import CheckedText
from agent.grounding.reading import TurnReading
from agent.spending import Spending
from agent.stream import Stream

# Not graph state or config: those are stored and traced, and a LangGraph client can set them.
CURRENT: ContextVar["Turn"] = ContextVar("turn")


@dataclass
class Conversation:
    question: str = ""
    earlier: list[Answer] = field(default_factory=list)
    """The turns so far, without those that were refused."""
    summary: Summary | None = None
    summary_failed: bool = False


@dataclass(frozen=True)
class Attempt:
    """A model's try at the answer."""

    model: str
    written: str
    checked: CheckedText
    after: int
    """The number of the turn's messages that came before it."""


@dataclass(eq=False)
class Turn:
    docs: Docs
    stream: Stream
    seconds: float
    conversation: Conversation = field(default_factory=Conversation)
    reading: TurnReading = field(default_factory=TurnReading)
    spending: Spending = field(default_factory=Spending)
    verdict: Verdict = "off"
    attempts: list[Attempt] = field(default_factory=list)
    answer: Answer | None = None
    started: float = field(default_factory=time.monotonic)

    @property
    def deadline(self) -> float:
        return self.started + self.seconds

    @contextmanager
    def running(self) -> Iterator[None]:
        token = CURRENT.set(self)
        try:
            yield
        finally:
            CURRENT.reset(token)

    def step(self, tool: str, input: str) -> Step:
        """Announce a step, and return its entry in the receipt for the tool to complete."""
        self.stream.emit("step", {"tool": tool, "input": input})
        self.reading.steps.append(step := Step(tool, input, self.reading.revision))
        return step
