"""Failures of the agent. Each message is one line that names the cause and the fix."""


class ChatError(Exception):
    def __init__(self, message: str, status: int = 503) -> None:
        super().__init__(message)
        self.status = status


class NoAnswer(Exception):
    """No model gave an answer. The message is for the owner; the asker gets the passages."""

    notice = "No model wrote this answer, because none is available just now."
    """What the asker is told."""


class OffTopic(Exception):
    """The topic check turned the question away. The message is for the asker."""


class BadReply(Exception):
    """A model's reply is empty, malformed or cut short."""
