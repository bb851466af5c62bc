"""Cut a page into chunks that fit the embedder's window and rejoin to the page.

A section that is too long is split at its strongest boundary, again and again. A boundary's
strength comes from its kind and a hash of the words after it, never from its position, so an edit
moves no cut but those beside it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from ingest.render.text.pieces import pieces
from store.chunk import Chunk, plain
from store.page import Heading

WINDOW = 320
"""Estimated word pieces in a passage. The default embedder takes 512; the rest is a margin."""
CONTEXT = 40
SMALLEST = 80
MAX_BYTES = 10_000
"""With the context, this stays under the size of a document in Chroma Cloud."""

LINK = r"\]\([^()\s]{1,2000}+\)"
TABLE = re.compile(r"(?m)^(.*+)\n[ \t>]*+(?=.*\|)\|?(?: *+:?-++:? *+\|?)++\n(?:[^|\n]*+\|.*+\n?)++")
SPLITTERS = (
    re.compile(r"(?:[^\n]*+\n)+?(?:[ \t>]*+\n)++|[\s\S]+"),  # blocks
    re.compile(r"[^\n]*+\n++|[^\n]+"),  # lines
    re.compile(r"(?:[^.!?。！？]++|[.!?](?!\s))*+(?:[.!?。！？]\s*+|$)"),  # sentences
    re.compile(r"[^\s，、；]*+[\s，、；]*+"),  # words
    re.compile(rf"{LINK}|(?:(?!{LINK})[\s\S]){{1,24}}"),
)
# The kinds of boundary. Those inside a line that is too long count down from LINE.
AFTER_HEADING, LINE, LEAD_IN, CODE_BLOCK, BLOCK = 0, 4, 5, 6, 7


class Unit(NamedTuple):
    """Text that stays together, and the strength of the boundary before it."""

    text: str
    cost: float
    strength: tuple[int, ...]


def cut(text: str, title: str, headings: Sequence[Heading]) -> list[Chunk]:
    chunks = []
    for section, trail in _sections(text, title, headings):
        context = _context(trail)
        room = WINDOW - pieces(context)
        tables = list(TABLE.finditer(section)) if "-" in section and "|" in section else []
        at = 0
        for part in _parts(section, room):
            # Rows mean little without the names of their columns.
            header = next((each[1] for each in tables if each.end(1) <= at < each.end()), "")
            chunks.append(Chunk(part, f"{context} > {_columns(header)}" if header else context))
            at += len(part)
    return chunks


def _columns(header: str) -> str:
    return _context([" ".join(plain(header).strip(" \t>").split())])


def _sections(
    text: str, title: str, headings: Sequence[Heading]
) -> Iterator[tuple[str, list[str]]]:
    """Each section with its trail. A heading with no text of its own joins the next one."""
    lines = text.split("\n")
    trail: list[Heading] = []
    start = body = 0
    for heading in headings:
        at = heading.line - 1
        if any(lines[body:at]):
            yield "\n".join(lines[start:at]) + "\n", [title, *(above.text for above in trail)]
            start = at
        body = at + 1
        if at or heading.level > 1:
            trail = [*(above for above in trail if above.level < heading.level), heading]
    if rest := "\n".join(lines[start:]):
        yield rest, [title, *(above.text for above in trail)]


def _context(trail: list[str]) -> str:
    names = [name[:200] for name in trail]
    while pieces(context := " > ".join(names)) > CONTEXT:
        if len(names) > 2:
            del names[1]
        else:
            longest = max(map(len, names))
            names = [name[: longest * 3 // 4] for name in names]
    return context


def _cost(text: str, words: str, room: float) -> float:
    """Link targets are free, as they are not embedded, until they threaten the byte limit."""
    return max(pieces(words), len(text.encode()) * room / MAX_BYTES)


def _parts(section: str, room: float) -> Iterator[str]:
    if len(section) < 2000 and _cost(section, plain(section), room) <= room:
        yield section
        return
    units = list(_units(section, room, 0, BLOCK, Counter()))
    strengths = [unit.strength for unit in units]
    sums = [0.0, *accumulate(unit.cost for unit in units)]
    spans = [(0, len(units))]
    while spans:
        start, end = spans.pop()
        if end - start == 1 or sums[end] - sums[start] <= room:
            yield "".join([unit.text for unit in units[start:end]])
            continue
        first, last = start + 1, end - 1
        while first < last and sums[first] - sums[start] < SMALLEST:
            first += 1
        while first < last and sums[end] - sums[last] < SMALLEST:
            last -= 1
        at = max(range(first, last + 1), key=strengths.__getitem__)
        spans += [(at, end), (start, at)]


def _units(text: str, room: float, depth: int, kind: int, seen: Counter[int]) -> Iterator[Unit]:
    """The largest pieces of `text` that fit. `kind` is that of the boundary before it."""
    in_code = False
    for part in filter(None, SPLITTERS[depth].findall(text)):
        words = plain(part)
        cost = _cost(part, words, room)
        if cost > room and depth + 1 < len(SPLITTERS):
            yield from _units(part, room, depth + 1, kind, seen)
        else:
            # Only the opening words count, so that most edits leave the boundary as it was.
            data = words.encode()
            whole = crc32(data)
            seen[whole] += 1
            yield Unit(part, cost, (kind, crc32(data[:24]), crc32(b"%d" % seen[whole], whole)))
        if depth:
            kind = AFTER_HEADING if depth == 1 and part[0] == "#" else LINE + 1 - depth
            continue
        in_code ^= part.count("```") % 2 == 1
        if in_code:
            kind = CODE_BLOCK
        elif part[0] == "#" and "\n" not in part.strip():
            kind = AFTER_HEADING
        else:
            kind = LEAD_IN if part.rstrip().endswith((":", "：", "**")) else BLOCK
