"""Lines of pages as a model is shown them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from agent.docs import Excerpt, LineRange, PassageReply
from agent.grounding.citations import target
from agent.grounding.links import LINK


@dataclass
class ShownLines:
    rows: list[str] = field(default_factory=list)
    lines: dict[int, LineRange] = field(default_factory=dict)
    """The page's line that each row shows, if it shows one."""

    def add(self, heading: str, page: LineRange, numbered: Iterable[tuple[int, str]]) -> None:
        """Blank lines are left out. They cost tokens, and need not be read to be cited."""
        self.rows.append(f"{target(page)} ({heading})")
        for n, line in numbered:
            if line.strip():
                self.lines[len(self.rows)] = LineRange(page.file, page.digest, n, n)
                self.rows.append(f"{n}: {line}")
        self.rows.append("")

    def plain_rows(self) -> list[str]:
        """Without line numbers, and with only the labels of links within the docs."""
        return [
            LINK.sub(_label_if_local, row.partition(": ")[2]) if n in self.lines else row
            for n, row in enumerate(self.rows)
        ]

    def read(self, rows: int | None = None) -> list[LineRange]:
        """The lines among the first so many rows, with neighbours joined."""
        runs: list[LineRange] = []
        for row, line in self.lines.items():
            if rows is not None and row >= rows:
                break
            joins = runs and runs[-1].file == line.file and 0 < line.first - runs[-1].last <= 1
            first = runs.pop().first if joins else line.first
            runs.append(LineRange(line.file, line.digest, first, line.last))
        return runs


def lines_of(passage: PassageReply) -> LineRange:
    numbered = passage.numbered
    return LineRange(passage.file, passage.digest, numbered[0][0], numbered[-1][0])


def shown(passages: Iterable[PassageReply]) -> ShownLines:
    lines = ShownLines()
    for passage in passages:
        heading = " > ".join(passage.trail)
        if passage.section != passage.lines:
            heading += f"; section L{passage.section.replace(':', '-L')}"
        header = passage.header or Excerpt("0:0", "")
        lines.add(heading, lines_of(passage), [*header.numbered, *passage.numbered])
    return lines


def _label_if_local(link: re.Match[str]) -> str:
    return link["label"] if link["target"].startswith(("/", "#")) else link[0]
