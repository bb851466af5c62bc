"""What a question has used so far."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from agent.answer import Usage

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage

BYTES_PER_TOKEN = 3
"""Errs on the safe side for English and code, and is about right for Chinese and Japanese."""


def tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN


@dataclass
class Spending:
    usage: Usage = Usage(cost=0)  # noqa: RUF009
    """Of every reply: the topic check's and the summary's too."""
    calls: int = 0
    """Those that count against `max_model_calls`."""
    calls_reserved: int = 0
    """One for each running agent, so that it can always write its answer."""
    tokens_read: int = 0

    def count(self, reply: "AIMessage") -> None:
        before, used, cost = self.usage, reply.usage_metadata, reply.response_metadata.get("cost")
        self.usage = Usage(
            before.model_calls + 1,
            before.input_tokens + (used["input_tokens"] if used else 0),
            before.output_tokens + (used["output_tokens"] if used else 0),
            None if cost is None or before.cost is None else before.cost + cost,
        )
