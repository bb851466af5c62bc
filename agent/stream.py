"""What the asker is told while an answer is made."""

from collections.abc import Callable, Mapping
from uuid import uuid4

Listener = Callable[[str, Mapping[str, object]], None]
"""Takes an event's name and data."""
REPLACED = "The model is not answering, so another one is taking over."


class Stream:
    def __init__(self, listener: Listener | None = None) -> None:
        self.listener = listener
        """None when nobody watches."""
        self.text = ""
        self.message_id = str(uuid4())
        """Of the text being said. A restart begins another."""
        self.paused = False
        """True while the topic check has yet to let the model's words through."""

    def emit(self, event: str, data: Mapping[str, object]) -> None:
        if self.listener:
            self.listener(event, data)

    def show(self, text: str) -> None:
        """Make this the whole text so far."""
        if not text.startswith(self.text):
            self.restart("step")
        if new := text[len(self.text) :]:
            self.text = text
            self.emit("token", {"text": new})

    def restart(self, reason: str, message: str | None = None) -> None:
        """Take back the text so far. A message is sent even if there was none."""
        if self.text or message:
            self.text, self.message_id = "", str(uuid4())
            self.emit("restart", {"reason": reason} | ({"message": message} if message else {}))
