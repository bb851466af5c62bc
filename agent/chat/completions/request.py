"""A client's request, as a question and the turns before it."""

import re
from typing import Any, Literal

from pydantic import BaseModel, Field

from agent.answer import Answer
from agent.chat.admission import admit
from agent.chat.completions.markdown import without_citations
from agent.errors import ChatError

MODEL = "docshell"
MAX_TURNS = 6
"""Of the history. No summary can be kept between requests, so each would pay for its own."""
ATTACHED = re.compile(r"\A### Task:\s+Respond to the user query.*</context>", re.DOTALL)
"""Open WebUI puts the text of attached files, with its own instructions, before the question."""


class ContentPart(BaseModel):
    type: str
    text: str = ""


class ClientMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class CompletionBody(BaseModel):
    """Other fields, such as `temperature` and `tools`, are accepted and have no effect."""

    model: str = MODEL
    messages: list[ClientMessage] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    tool_choice: str | dict[str, Any] | None = None
    response_format: dict[str, Any] | None = None

    @property
    def spoken(self) -> list[ClientMessage]:
        """System prompts are left out: only the docs' owner instructs the model."""
        return [message for message in self.messages if message.role in ("user", "assistant")]

    def question(self) -> str:
        """Raises ChatError for a request that an answer in text would not satisfy."""
        if self.tool_choice not in (None, "auto", "none"):
            raise ChatError("This model calls no tools of yours. Leave tool_choice out.", 400)
        if (self.response_format or {}).get("type", "text") != "text":
            raise ChatError("This model answers in Markdown. Leave response_format out.", 400)
        if not self.spoken or (last := self.spoken[-1]).role != "user":
            raise ChatError("The last message must be the user's question.", 400)
        if isinstance(last.content, list) and any(part.type != "text" for part in last.content):
            raise ChatError("This model reads only text. Ask without the attachment.", 400)
        return _as_typed(last.text)

    def earlier(self, limit: int) -> list[Answer]:
        """Each text is cut to `limit` and loses its secrets. No turn has the status "answered"."""
        turns: list[list[str]] = []
        for message in self.spoken[:-1]:
            if message.role == "user":
                turns.append([_as_typed(message.text)])
            elif turns:
                turns[-1].append(message.text)
        answers = []
        for asked, *replies in turns[-MAX_TURNS:]:
            if question := _admitted(asked, limit):
                said = without_citations(_admitted("\n\n".join(replies), limit))
                answers.append(Answer(question, said, said, "partial" if said else "passages"))
        return answers


def _as_typed(text: str) -> str:
    rest, is_wrapped = ATTACHED.subn("", text)
    return re.sub("</?user_query>", "", rest) if is_wrapped else text


def _admitted(text: str, limit: int) -> str:
    return admit(text[:limit], limit) if text[:limit].strip() else ""
