"""An answer, with all that is kept about how it came to be."""

from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from agent.docs import LineRange

KEY = "docshell"
"""Where the last message of a turn keeps its Answer, in `response_metadata`."""

Status = Literal["answered", "partial", "not_found", "small_talk", "refused", "passages"]
Verdict = Literal["off", "allowed", "refused", "undecided"]


@dataclass(frozen=True)
class Citation:
    file: str
    lines: str
    """The first and the last, as "45:52"."""
    url: str
    title: str
    digest: str
    text: str
    context: str = ""
    """Tells the lines from a copy of them elsewhere on the page, even after an edit."""

    @property
    def range(self) -> LineRange:
        first, last = map(int, self.lines.split(":"))
        return LineRange(self.file, self.digest, first, last)


@dataclass(frozen=True)
class Quote:
    """A line that an answer took words from without citing it."""

    file: str
    """Empty for a word of some page's name."""
    text: str
    """Empty if it is not known which lines of the page they were."""


@dataclass
class Step:
    tool: str
    input: str
    revision: str | None = None
    path: str | None = None


@dataclass(frozen=True)
class Summary:
    text: str
    turns: int
    """It stands for so many turns from the start of the conversation."""
    without: tuple[int, ...] = ()
    """The turns that were withheld when it was written."""


@dataclass(frozen=True)
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In US dollars, if every call's price is known."""


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    draft: str
    """The answer with its citations in the form a model writes, for later turns."""
    status: Status
    unsupported: list[str] = field(default_factory=list)
    citations: list[Citation | None] = field(default_factory=list)
    """None stands for one whose lines the caller can no longer read."""
    citations_removed: int = 0
    model: str | None = None
    notice: str | None = None
    """Why no model's text is shown, if none is."""
    cause: str | None = None
    """If the models failed: why, and the fix. It is for the owner."""
    guardrail: Verdict = "off"
    revision: str | None = None
    groups: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    weak: bool = False
    """Whether the search for the question found nothing that matches well."""
    read: list[LineRange] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)
    """Every page that it may draw on, in this turn or through an earlier one."""
    quotes: list[Quote] | None = None
    """None in the first schema."""
    withheld: bool = False
    """Text that it drew on can no longer be read, and all that might quote it was taken out."""
    edited: bool = False
    """It is withheld although its pages are all still there."""
    changed: list[str] = field(default_factory=list)
    """The cited pages that have changed since."""
    path: str = "/"
    """The folder to which the question was limited."""
    summary: Summary | None = None
    usage: Usage = Usage()

    @classmethod
    def load(cls, record: dict[str, Any]) -> "Answer":
        if "status" not in record:  # The first schema had none, and kept the usage's fields loose.
            cited = "answered" if record["citations"] else "not_found"
            status = "refused" if record["refused"] else "passages" if record["notice"] else cited
            record = record | {"status": status, "usage": record}
        return msgspec.convert(record, cls)

    @property
    def record(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)

    @property
    def reply(self) -> dict[str, Any]:
        names = ("answer", "status", "unsupported", "citations_removed", "model", "notice", "usage")
        citations = [vars(one) if one else {"unavailable": True} for one in self.citations]
        return self._fields(names) | {"citations": citations, "refused": self.status == "refused"}

    @property
    def receipt(self) -> dict[str, Any]:
        about = ("question", "path", "revision", "guardrail", "steps")
        return self.reply | self._fields((*about, "withheld", "edited", "changed"))

    def _fields(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: msgspec.to_builtins(getattr(self, name)) for name in names}
