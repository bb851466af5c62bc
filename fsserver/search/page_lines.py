"""A page as numbered lines, and the sections, tables and code blocks that they lie in."""

import re
from bisect import bisect_right
from typing import NamedTuple

from fsserver.snapshot.snapshot import Snapshot
from store.page import Heading

FENCE = re.compile(r"[\s>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+|~{3,}+)([^`]*)$")
TABLE_ROW = re.compile(r"[\s>]*+\|")
TABLE_RULE = re.compile(r"(?=.*\|)[\s>|:]*+-[-\s|:]*+$")
BOUND = re.compile(r"[\s>]*+(?:#+ |\||```|~~~)")
"""A line that is no part of a paragraph."""
BLOCK = re.compile(rf"{BOUND.pattern}|[\s>]*+(?:[-*+]|\d+[.)]) ")
LINKS_ALONE = re.compile(
    r"[-\s>*+|\d.)]*+(?:\[[^\]]{1,300}\]\((?!\w+:)[^)]{0,500}\)[-\s*|·•,>»]*+)++$"
)
"""A line of links to other places in the docs. A link to another site may be an answer."""
LINK_LIST = 3


class Lines(NamedTuple):
    """From `first` to `last`, both included, counted from 1."""

    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.first}:{self.last}"

    @property
    def numbers(self) -> range:
        return range(self.first, self.last + 1)


class PageLines:
    def __init__(self, snapshot: Snapshot, number: int) -> None:
        self.page, self._layout = snapshot.pages[number], snapshot.layout
        self._top = int(snapshot.starts[number])
        text = snapshot.text[self._top : snapshot.ends[number]].decode()
        self._ends_in_newline = text.endswith("\n")
        self._lines = text.removesuffix("\n").split("\n")
        self._heading_lines = [heading.line for heading in self.page.headings]
        self.headings = set(self._heading_lines)
        self.whole = Lines(1, len(self._lines))

    def __getitem__(self, line: int) -> str:
        """Empty outside the page."""
        return self._lines[line - 1] if 0 < line <= len(self._lines) else ""

    def text(self, lines: Lines) -> str:
        """Exactly what `sed -n` prints."""
        closed = self._ends_in_newline or lines.last < len(self._lines)
        return "\n".join(self._lines[lines.first - 1 : lines.last]) + "\n" * closed

    def cost(self, lines: Lines) -> int:
        """The characters of the lines that are not blank, each printed as `12: text`."""
        numbered = enumerate(self._lines[lines.first - 1 : lines.last], lines.first)
        return sum([len(f"{n}: \n") + len(text) for n, text in numbered if text.strip()])

    def chunk(self, place: int) -> Lines:
        layout = self._layout
        start, end = int(layout.starts[place]), int(layout.ends[place])
        first = layout.text.count(b"\n", self._top, start) + 1
        return Lines(first, first + layout.text.count(b"\n", start, end - 1))

    def above(self, line: int) -> list[Heading]:
        """The headings of the sections that the line is in, outermost first."""
        found: list[Heading] = []
        for heading in reversed(self.page.headings[: bisect_right(self._heading_lines, line)]):
            if not found or heading.level < found[-1].level:
                found.append(heading)
        return found[::-1]

    def trail(self, line: int) -> list[str]:
        names = [heading.text for heading in self.above(line)]
        return names if names[:1] == [self.page.title] else [self.page.title, *names]

    def between_headings(self, line: int) -> Lines:
        """The line's section without its subsections."""
        starts, n = self._heading_lines, bisect_right(self._heading_lines, line)
        last = starts[n] - 1 if n < len(starts) else self.whole.last
        return Lines(starts[n - 1] if n else 1, last)

    def section(self, lines: Lines) -> Lines:
        """The innermost section that has all the lines, with its subsections."""
        later = self.page.headings[bisect_right(self._heading_lines, lines.first) :]
        for heading in reversed(self.above(lines.first)):
            ends = (other.line - 1 for other in later if other.level <= heading.level)
            if (last := next(ends, self.whole.last)) >= lines.last:
                return Lines(heading.line, last)
        opening = self.between_headings(1)
        return opening if lines.last <= opening.last else self.whole

    def header(self, line: int) -> Lines | None:
        """The opening fence or the table header that a passage needs if it starts at the line."""
        if opened := self._opening(line):
            return Lines(opened, opened)
        top, n = self.between_headings(line).first, line
        while n > top and "|" in self[n]:
            if TABLE_RULE.match(self[n]):
                return Lines(n - 1, min(n, line - 1))
            n -= 1
        return None

    def _opening(self, line: int) -> int:
        """The fence that is open before the line, or 0."""
        top, opened, marks = self.between_headings(line).first, 0, ""
        for n, text in enumerate(self._lines[top - 1 : line - 1], top):
            if ("```" in text or "~~~" in text) and (fence := FENCE.match(text)):
                if not opened:
                    opened, marks = n, fence[1]
                elif fence[1].startswith(marks) and not fence[2].strip():
                    opened = 0
        return opened

    def block_start(self, line: int) -> int:
        """The first line of the code block, paragraph or list item that the line is in."""
        if opened := self._opening(line):
            return opened
        while self[line].strip() and not BLOCK.match(self[line]):
            if not self[line - 1].strip(" \t>") or BOUND.match(self[line - 1]):
                break
            line -= 1
        return line

    def example_end(self, line: int) -> int:
        """The last line of the code block that the line is in or announces; else the line."""
        last, at = self.between_headings(line).last, line
        if self[line].rstrip().endswith((":", "：")) and not self._opening(line):
            at = next((n for n in range(line + 1, last) if self[n].strip()), line)
        if not (opened := self._opening(at + 1)):
            return line
        closing = (n for n in range(at + 1, last + 1) if FENCE.match(self[n]))
        return next((n for n in closing if self._opening(n + 1) != opened), line)

    def in_table(self, line: int) -> bool:
        return bool(TABLE_ROW.match(self[line]))

    def heads_table(self, line: int) -> bool:
        return any(TABLE_RULE.match(self[n]) for n in (line, line + 1))

    def in_link_list(self, line: int) -> bool:
        if not _is_links(self[line]):
            return False
        near = (self[n] for n in range(line - 2 * LINK_LIST, line + 2 * LINK_LIST + 1))
        return sum(text.count("](") for text in near if _is_links(text)) >= LINK_LIST

    def body(self, lines: Lines) -> list[int]:
        """The lines that say something: not blanks, headings, or links that stand alone."""
        return [
            n
            for n, text in enumerate(self._lines[lines.first - 1 : lines.last], lines.first)
            if text.strip() and n not in self.headings and not _is_links(text)
        ]


def _is_links(line: str) -> bool:
    return "](" in line and bool(LINKS_ALONE.match(line))
