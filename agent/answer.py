"""An answer, with all that is kept about how it came to be."""

from dataclasses import dataclass, field

from agent.docs import Json

KEY = "docshell"
"""Where the last message of a turn holds its Answer, in `response_metadata`."""


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    draft: str
    """The answer with its citations in the form a model writes, for later turns."""
    citations: list[Json] = field(default_factory=list)
    citations_removed: int = 0
    model: str | None = None
    notice: str | None = None
    """Why no model wrote the answer, if none did."""
    refused: bool = False
    guardrail: str = "off"
    revision: str | None = None
    groups: list[str] = field(default_factory=list)
    steps: list[Json] = field(default_factory=list)
    read: list[Json] = field(default_factory=list)
    """The runs of lines that tools returned: `file`, `digest`, `first` and `last`."""
    pages: list[str] = field(default_factory=list)
    """Every page whose text the model may have seen, in this turn or through an earlier one."""
    withheld: bool = False
    """One of those is no longer visible, and all that might quote it has been taken out."""
    summary: Json | None = None
    """`text` stands for the first `turns` turns of the conversation."""
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def reply(self) -> Json:
        names = ("answer", "citations", "citations_removed", "model", "notice", "refused")
        return {name: getattr(self, name) for name in names}

    @property
    def receipt(self) -> Json:
        names = ("question", "revision", "guardrail", "steps", "withheld")
        return self.reply | {name: getattr(self, name) for name in names}
