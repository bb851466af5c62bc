"""All that the models of one turn were shown of the docs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.answer import Answer, Step
from agent.docs import Docs, LineRange, SearchReply
from agent.grounding.evidence import Evidence, current_pages

COUNTS = re.compile(r"\([\d,]+ pages?\)|\.\.\. [\d,]+ more")
"""In the map. They would lend their numbers to any claim."""


@dataclass
class TurnReading:
    revision: str | None = None
    map: str = ""
    instructions: str = ""
    """The owner's, which may give facts too."""
    found: dict[str, SearchReply] = field(default_factory=dict)
    """The passages that each agent was handed with its question."""
    steps: list[Step] = field(default_factory=list)
    lines: list[LineRange] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    """What commands printed besides whole lines of pages."""
    touched: set[str] = field(default_factory=set)
    """Pages that a command may have printed from, if only in part."""
    prompt_hash: str | None = None
    _last: tuple[object, Evidence] | None = None

    async def evidence(self, docs: Docs, question: str, earlier: Sequence[Answer]) -> Evidence:
        """Also what the last turn read, and what any turn cited, on pages that are unchanged."""
        read = [
            *self.lines,
            *(lines for answer in earlier[-1:] for lines in answer.read),
            *(one.range for answer in earlier for one in answer.citations if one),
        ]
        supported = [
            answer.answer
            for answer in earlier
            if answer.status == "answered" and answer.revision == self.revision
        ]
        # A turn without a revision came from the client, which can write what it likes there.
        asked = [answer.question for answer in earlier if answer.revision]
        given = (
            await current_pages(docs, read),
            read,
            [COUNTS.sub("", self.map), self.instructions, *self.output],
            [*asked, question],
            supported,
            self.found[question].rarity if question in self.found else None,
        )
        # A stream, the whole reply and its repair are mostly checked against the same lines.
        if not self._last or self._last[0] != given:
            self._last = given, Evidence(*given)
        return self._last[1]
