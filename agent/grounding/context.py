"""What cited lines stand under, so that a reader can tell them from a copy after an edit.

ui/static/js/reader/marks.js computes the same of the edited page. A test holds the two together.
"""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

from agent.docs import PageHeading, PageReply

MOST_COPIES = 50
LABEL = re.compile(
    r"[ \t>]*\*\*(?!Note|Tip|Info|Warning|Caution|Important|Danger).*\*\*[:：]?[ \t]*"
)


def context_of(page: PageReply, first: int, last: int) -> str:
    """A checksum of the lines above these, and of which copy they are under the same lines."""
    lines = page.text.split("\n")
    cited = lines[first - 1 : last]
    starts = (n for n, line in enumerate(lines, 1) if [line] == cited[:1])
    copies = [n for n in starts if lines[n - 1 : n - 1 + len(cited)] == cited]
    if first not in copies or len(copies) > MOST_COPIES:
        return ""
    own = copies.index(first)
    keys = ["\n".join(_above(lines, page.headings, n)) for n in copies]
    if keys.count(keys[own]) > 1:
        keys = [f"{key}\n\n{_before(lines, n)}" for key, n in zip(keys, copies, strict=True)]
    key = keys[own]
    return format(crc32(f"{key}\n{keys[:own].count(key)}/{keys.count(key)}".encode()), "x")


def _above(lines: list[str], headings: Sequence[PageHeading], first: int) -> Iterator[str]:
    """Less indented lines, the nearest label, and the headings but for the page's title."""
    earlier = [heading for heading in headings if heading.line <= first]
    indent = _indent(lines[first - 1])
    for line in reversed(lines[earlier[-1].line if earlier else 0 : first - 1]):
        if LABEL.fullmatch(line):
            yield line
            break
        if line.strip(" \t") and _indent(line) < indent:
            yield line
            indent = _indent(line)
    level = 7
    for heading in reversed(earlier):
        if heading.level < level and heading.line > 1:
            yield heading.text
            level = heading.level


def _before(lines: list[str], first: int) -> str:
    return next((line for line in reversed(lines[: first - 1]) if line.strip(" \t")), "")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
