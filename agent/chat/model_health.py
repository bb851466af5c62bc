"""Whether the models work, for the owner: an asker who gets passages is not told why."""

from datetime import UTC, datetime

from agent.answer import Answer
from agent.chat.account import TokensSpent


class ModelHealth:
    def __init__(self) -> None:
        self.failures = 0
        """Since the server started."""
        self.warning: str | None = None
        """The last failure, until a model answers again."""

    def note(self, answer: Answer) -> None:
        if answer.cause and answer.cause != TokensSpent.CAUSE:
            self.failures += 1
            at = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
            self.warning = f"No model answered a question at {at}. {answer.cause}"
        elif answer.model:
            self.warning = None

    def is_failing(self) -> bool:
        return self.warning is not None
