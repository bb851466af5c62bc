"""Prints matching lines and their context, as grep and rg do."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import regex

from fsserver.shell.core.process import (
    CommandError,
    Output,
    Process,
    bounded,
    collect,
    decode,
    encode,
)
from fsserver.shell.grep.pieces import Pieces, joined
from fsserver.shell.grep.query import GrepQuery
from fsserver.shell.grep.text import PART_LINES, ScannedFiles, changes, ranges

REPLACEMENT = re.compile(r"\$(?:(\$)|\{(\w+)\}|(\w+))|(\$|[^$]+)", re.A)
NUMBERED = 1 << 14
FIRST_PART = 64
"""Lines printed at first, since `| head` may want no more."""


@cache
def _numbers() -> Pieces:
    """Line numbers as they are printed, before a match and before context."""
    return Pieces.of([form % n for form in (b"%d:", b"%d-") for n in range(NUMBERED)])


class Printer:
    def __init__(self, process: Process, query: GrepQuery) -> None:
        self.process, self.query = process, query
        self.spans: list[tuple[int, int]] = []
        """The batch's matches, when they may cross lines."""
        if len(query.separator) > 200:
            raise CommandError("the separator is longer than 200 bytes")
        self._template = REPLACEMENT.findall(query.replacement or "")
        self._printed = False
        self._last = (-1, -1)
        """The file and line that would follow the last row without a gap."""
        alters = query.columns or query.trim or query.widest or query.offsets
        alters = alters or query.replacement is not None
        self._reshapes = alters or query.only_matching
        others = query.invert or query.before or query.after or query.heading or query.separator
        self._cuts_only = query.only_matching and not (alters or others)

    def print(self, files: ScannedFiles, hits: np.ndarray, matching: np.ndarray) -> Output:
        """`matching` also has the lines past -m, which rg marks when they come as context."""
        query = self.query
        if not len(hits):
            return
        if query.multiline and (query.only_matching or query.replacement is not None):
            yield from self._across_lines(files)
            return
        rows = self._with_context(files, hits) if query.before or query.after else hits
        owners = files.owners(rows)
        is_hit = np.ones(len(rows), bool)
        if rows is not hits:
            marked = matching if query.ripgrep else hits
            is_hit = marked.take(marked.searchsorted(rows), mode="clip") == rows
        self._last = -1, -1
        for part in files.text.parts(rows, PART_LINES if self._printed else FIRST_PART):
            if self.process.stopped:
                return
            self.process.call.time_left()
            yield from self._rows(files, rows[part], owners[part], is_hit[part])
            self._printed = True

    def _with_context(self, files: ScannedFiles, hits: np.ndarray) -> np.ndarray:
        owners = files.owners(hits)
        lows = np.maximum(hits - self.query.before, files.firsts[owners])
        highs = np.minimum(hits + self.query.after + 1, files.lasts[owners])
        lows[1:] = np.maximum(lows[1:], highs[:-1])
        return ranges(lows, highs)

    def _rows(
        self, files: ScannedFiles, rows: np.ndarray, owners: np.ndarray, is_hit: np.ndarray
    ) -> Output:
        """Built as columns, so that Python does no work for each line."""
        query, text = self.query, files.text
        bodies, opens = text.pieces(rows), changes(owners)
        which, places = np.cumsum(opens) - 1, owners[opens]
        self.process.call.touched.update(files.pages(places))
        names = encode("\0".join(files.names(places))).split(b"\0") if query.names else []
        columns = self._prefixes(names, which, rows - files.firsts[owners] + 1, is_hit)
        if self._cuts_only:
            yield from self._only_matches(columns, bodies)
            return
        if self._reshapes:
            cells = zip([b""] * len(rows), *map(Pieces.tolist, columns), strict=True)
            offsets = (text.starts[rows] - text.starts[files.firsts[owners]]).tolist()
            each = map(b"".join, cells), offsets, text.lines(rows), is_hit.tolist()
            columns, bodies = [], Pieces.of(list(bounded(map(self._reshaped, *each))))
        if query.heading or query.separator:
            columns.insert(0, self._leads(names, owners, rows))
        yield joined([*columns, bodies])

    def _only_matches(self, prefixes: list[Pieces], lines: Pieces) -> Output:
        for numbers, found in self.query.pattern.found_in(lines):
            if not self.query.ripgrep and not found.sizes.all():
                numbers, found = numbers[found.sizes > 0], found[found.sizes > 0]
            ends = Pieces.of([self.query.terminator])[np.zeros_like(numbers)]
            yield joined([*(each[numbers] for each in prefixes), found, ends])
            if self.process.stopped:
                return

    def _prefixes(
        self, names: list[bytes], which: np.ndarray, numbers: np.ndarray, is_hit: np.ndarray
    ) -> list[Pieces]:
        """A column of file names and one of line numbers, each if it is wanted."""
        query, columns = self.query, []
        marks = [b":"] if is_hit.all() else [b":", b"-"]
        kinds = (~is_hit).astype(np.int64)
        if query.names and not query.heading:
            table = [name + (b"\0" if query.null else mark) for mark in marks for name in names]
            columns.append(Pieces.of(table)[kinds * len(names) + which])
        if query.numbers and numbers.max() < NUMBERED:
            columns.append(_numbers()[kinds * NUMBERED + numbers])
        elif query.numbers:
            pairs = zip(numbers.tolist(), kinds.tolist(), strict=True)
            columns.append(Pieces.of([b"%d%b" % (number, marks[kind]) for number, kind in pairs]))
        return columns

    def _leads(self, names: list[bytes], owners: np.ndarray, rows: np.ndarray) -> Pieces:
        """What comes before each row: a heading, a separator after a gap, or nothing."""
        query, opens = self.query, changes(owners)
        breaks = opens | changes(rows - np.arange(len(rows)))
        headings = [name + (b"\0" if query.null else b"\n") for name in names if query.heading]
        # The first row of a part may go on from the last part.
        if headings and owners[0] != self._last[0]:
            first = b"\n" * self._printed + headings[0]
        else:
            first = query.separator * (self._printed and (owners[0], rows[0]) != self._last)
        self._last = owners[-1], rows[-1] + 1
        table = [b"", query.separator, first, *(b"\n" + heading for heading in headings[1:])]
        kinds = np.where(opens & bool(headings), np.cumsum(opens) + 1, breaks)
        kinds[0] = 2
        return Pieces.of(table)[kinds]

    def _reshaped(self, prefix: bytes, offset: int, line: bytes, hit: bool) -> bytes:
        def row(start: int, body: bytes) -> bytes:
            mark = b":" if hit else b"-"
            fields = [start + 1] * (query.columns and has_match)
            fields += [offset + start * (query.only_matching or query.each_match)] * query.offsets
            body = b"".join(b"%d%b" % (field, mark) for field in fields) + body
            return prefix + body + query.terminator

        query = self.query
        has_match = hit != query.invert
        if query.only_matching and not (query.ripgrep and not has_match):
            found = self._matches(line) if has_match else ()
            return collect(row(at, self._fit(part)) for at, part in found if part or query.ripgrep)
        starts = [0]
        if has_match and query.columns:
            starts = [start for start, _ in query.pattern.spans(line)] or starts
        if has_match and query.replacement is not None:
            line = collect(self._replaced(line))
        body = self._fit(line, hit)
        return collect(row(start, body) for start in (starts if query.each_match else starts[:1]))

    def _matches(self, line: bytes) -> Iterator[tuple[int, bytes]]:
        pattern = self.query.pattern
        if self.query.replacement is None:
            return ((start, line[start:end]) for start, end in pattern.spans(line))
        pairs = zip(pattern.spans(line), pattern.find(decode(line)), strict=False)
        return ((start, self._expand(found)) for (start, _), found in pairs)

    def _replaced(self, line: bytes) -> Output:
        text, done = decode(line), 0
        for found in self.query.pattern.find(text):
            if found[0] or not found.start() or found.start() > done:
                yield encode(text[done : found.start()]) + self._expand(found)
                done = found.end()
        yield encode(text[done:])

    def _expand(self, found: "regex.Match[str]") -> bytes:
        def group(name: str) -> str:
            try:
                return found[int(name[:9]) if name.isdigit() else name] or ""
            except IndexError:
                return ""

        self.process.call.time_left()
        return collect(
            encode(group(braced or bare) if braced or bare else dollar or text)
            for dollar, braced, bare, text in self._template
        )

    def _fit(self, line: bytes, hit: bool = True) -> bytes:
        query = self.query
        line = line.lstrip(b" \t\v\f\r") if query.trim else line
        if not query.widest or len(line) + (not query.only_matching) <= query.widest:
            return line
        if query.preview:
            return encode(decode(line)[: query.widest]) + b" [... omitted end of long line]"
        return b"[Omitted long %b line]" % (b"matching" if hit else b"context")

    def _across_lines(self, files: ScannedFiles) -> Output:
        """Each line of each match, for -U with -o or -r."""
        query, text = self.query, files.text
        for start, end in self.spans:
            first, last = text.starts.searchsorted((start, max(start, end - 1)), "right") - 1
            owner = files.owners(np.array([first]))
            self.process.call.touched.update(files.pages(owner))
            name = encode(files.names(owner)[0] + ("\0" if query.null else ":")) * query.names
            if not query.only_matching:
                start, end = text.starts[first], text.starts[last + 1]
            body = text.data[start:end]
            body = body if query.replacement is None else collect(self._replaced(body))
            number = int(first - files.firsts[owner[0]]) + 1
            for n, line in enumerate(body.removesuffix(b"\n").split(b"\n"), number):
                if line or not query.only_matching:
                    yield name + (b"%d:" % n) * query.numbers + line + b"\n"
