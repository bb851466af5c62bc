"""Prints matching lines and their context, as grep and rg do."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import regex

from fsserver.shell import limits
from fsserver.shell.matching.query import Query
from fsserver.shell.matching.text import Files, changes, ranges
from fsserver.shell.process import Failure, Output, Process, bounded, decode, encode, hold, too_much

REFERENCE = re.compile(r"\$(?:\$|\{(\w+)\}|(\w+))", re.A)


class Printer:
    def __init__(self, process: Process, query: Query) -> None:
        self.process, self.query = process, query
        self.spans: list[tuple[int, int]] = []
        """The batch's matches, when they may cross lines."""
        if len(query.separator) > 200:
            raise Failure("the separator is longer than 200 bytes")
        self._templates = self._template(b"-"), self._template(b":")
        self._printed, self._size = False, 64
        self._last = (-1, -1)
        """The file and line that would follow the last row without a gap."""
        self._extracts = query.only_matching and not (
            query.replacement is not None
            or query.context
            or any((query.invert, query.columns, query.trim, query.widest, query.offsets))
        )
        self._reshapes = query.replacement is not None or any(
            (query.only_matching, query.columns, query.trim, query.widest, query.offsets)
        )

    def print(self, files: Files, hits: np.ndarray, matching: np.ndarray) -> Output:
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
        low, self._last = 0, (-1, -1)
        while low < len(rows) and not self.process.stopped:
            part = slice(low, low + self._size)
            low, self._size = part.stop, min(4 * self._size, 8192)
            self.process.call.time_left()
            yield self._rows(files, rows[part], owners[part], is_hit[part])

    def _with_context(self, files: Files, hits: np.ndarray) -> np.ndarray:
        owners = files.owners(hits)
        lows = np.maximum(hits - self.query.before, files.firsts[owners])
        highs = np.minimum(hits + self.query.after + 1, files.lasts[owners])
        lows[1:] = np.maximum(lows[1:], highs[:-1])
        return ranges(lows, highs)

    def _rows(
        self, files: Files, rows: np.ndarray, owners: np.ndarray, is_hit: np.ndarray
    ) -> bytes:
        query, text = self.query, files.text
        bodies, reshapes = text.lines(rows), self._reshapes
        if self._extracts and query.pattern.in_bulk:
            bodies, kept = self._all_matches(bodies)
            rows, owners, is_hit, reshapes = rows[kept], owners[kept], is_hit[kept], False
            if not bodies:
                return b""
        opens = changes(owners)
        places = owners[opens]
        self.process.call.touched.update(files.pages(places))
        names = [b""] * len(places)
        if query.names:
            names = encode("\0".join(files.names(places)).replace("%", "%%")).split(b"\0")
        # Neighbouring rows of one file and kind share a template, and all are filled in at once.
        breaks = opens | changes(rows - np.arange(len(rows))) if query.separator else opens
        firsts = (breaks | changes(is_hit)).nonzero()[0]
        files_of = (np.cumsum(opens)[firsts] - 1).tolist()
        sizes = np.diff(firsts, append=len(rows)).tolist()
        shown = [b""] * len(names) if query.heading else names
        kinds = zip(files_of, is_hit[firsts].tolist(), strict=True)
        forms = [shown[n] + self._templates[hit] for n, hit in kinds]
        numbers = (rows - files.firsts[owners] + 1).tolist() if query.numbers or reshapes else []
        if reshapes:
            offsets = (text.starts[rows] - text.starts[files.firsts[owners]]).tolist()
            each = [form for form, size in zip(forms, sizes, strict=True) for _ in range(size)]
            shaped = map(self._reshaped, each, numbers, offsets, bodies, is_hit.tolist())
            bodies, forms, numbers = list(bounded(shaped)), [b"%b"] * len(forms), []
        forms = [form * size for form, size in zip(forms, sizes, strict=True)]
        if query.heading or query.separator:
            starts = zip(owners[firsts].tolist(), rows[firsts].tolist(), sizes, strict=True)
            for n, (owner, row, size) in enumerate(starts):
                forms[n] = self._lead(names[files_of[n]], owner, row) + forms[n]
                self._last, self._printed = (owner, row + size), True
        values: list[object] = [None] * (len(bodies) + len(numbers))
        values[bool(numbers) :: 1 + bool(numbers)] = bodies
        values[: 2 * len(numbers) : 2] = numbers
        return b"".join(forms) % tuple(values)

    def _lead(self, name: bytes, owner: int, row: int) -> bytes:
        """What comes between the rows so far and this one."""
        query = self.query
        if query.heading and owner != self._last[0]:
            return b"\n" * self._printed + name + (b"\0" if query.null else b"\n")
        return query.separator.replace(b"%", b"%%") * (self._printed and (owner, row) != self._last)

    def _all_matches(self, lines: list[bytes]) -> tuple[list[bytes], np.ndarray]:
        """The matches in many lines, and the place of the line that each is in."""
        text = decode(b"\n".join(lines))
        parts: list[str] = []
        starts: list[int] = []
        matches = self.query.pattern.find(text)
        while some := list(islice(matches, 4096)):
            self.process.call.time_left()
            some = some if self.query.ripgrep else [found for found in some if found[0]]
            parts += map(regex.Match.group, some)
            starts += map(regex.Match.start, some)
            if len(parts) > limits.HELD_BYTES // 32:
                raise too_much()
        sizes = map(len, lines) if text.isascii() else map(len, text.split("\n"))
        ends = np.cumsum(np.fromiter(sizes, np.int64) + 1)
        bodies = encode("\n".join(parts)).split(b"\n")[: len(parts)]
        return bodies, ends.searchsorted(starts, "right")

    def _template(self, mark: bytes) -> bytes:
        """What follows a file's name in a row."""
        query = self.query
        form = (b"\0" if query.null else mark) * (query.names and not query.heading)
        return form + (b"%d" + mark) * query.numbers + b"%b" + query.terminator

    def _reshaped(self, form: bytes, number: int, offset: int, line: bytes, hit: bool) -> bytes:
        def row(start: int, body: bytes) -> bytes:
            mark = b":" if hit else b"-"
            fields = [start + 1] * (query.columns and has_match)
            fields += [offset + start * (query.only_matching or query.each_match)] * query.offsets
            body = b"".join(b"%d%b" % (field, mark) for field in fields) + body
            return form % ((number, body) if query.numbers else body)

        query = self.query
        has_match = hit != query.invert
        if query.only_matching and not (query.ripgrep and not has_match):
            found = self._matches(line) if has_match else ()
            return hold(row(at, self._fit(part)) for at, part in found if part or query.ripgrep)
        starts = [0]
        if has_match and query.columns:
            starts = [start for start, _ in query.pattern.spans(line)] or starts
        if has_match and query.replacement is not None:
            line = self._replaced(line)
        body = self._fit(line, hit)
        return hold(row(start, body) for start in (starts if query.each_match else starts[:1]))

    def _matches(self, line: bytes) -> Iterator[tuple[int, bytes]]:
        pattern = self.query.pattern
        if self.query.replacement is None:
            return ((start, line[start:end]) for start, end in pattern.spans(line))
        pairs = zip(pattern.spans(line), pattern.find(decode(line)), strict=False)
        return ((start, self._expand(found)) for (start, _), found in pairs)

    def _replaced(self, line: bytes) -> bytes:
        def parts() -> Output:
            text, done = decode(line), 0
            for found in self.query.pattern.find(text):
                if found[0] or not found.start() or found.start() > done:
                    yield encode(text[done : found.start()]) + self._expand(found)
                    done = found.end()
            yield encode(text[done:])

        return hold(parts())

    def _expand(self, found: "regex.Match[str]") -> bytes:
        def parts() -> Output:
            template, done = self.query.replacement or "", 0
            for reference in REFERENCE.finditer(template):
                yield encode(template[done : reference.start()])
                name, done = reference[1] or reference[2], reference.end()
                with suppress(IndexError):
                    group = int(name[:9]) if name and name.isdigit() else name
                    yield encode(found[group] or "") if name else b"$"
            yield encode(template[done:])

        self.process.call.time_left()
        return hold(parts())

    def _fit(self, line: bytes, hit: bool = True) -> bytes:
        query = self.query
        line = line.lstrip(b" \t\v\f\r") if query.trim else line
        if not query.widest or len(line) + (not query.only_matching) <= query.widest:
            return line
        if query.preview:
            return encode(decode(line)[: query.widest]) + b" [... omitted end of long line]"
        return b"[Omitted long %b line]" % (b"matching" if hit else b"context")

    def _across_lines(self, files: Files) -> Output:
        """Each line of each match, for -U with -o or -r."""
        query, text = self.query, files.text
        for start, end in self.spans:
            first, last = text.starts.searchsorted((start, max(start, end - 1)), "right") - 1
            owner = files.owners(np.array([first]))
            self.process.call.touched.update(files.pages(owner))
            form = (
                encode(files.names(owner)[0].replace("%", "%%")) * query.names
                + self._templates[True]
            )
            if not query.only_matching:
                start, end = text.starts[first], text.starts[last + 1]
            body = text.data[start:end]
            body = body if query.replacement is None else self._replaced(body)
            number = int(first - files.firsts[owner[0]]) + 1
            for n, line in enumerate(body.removesuffix(b"\n").split(b"\n"), number):
                if line or not query.only_matching:
                    yield form % ((n, line) if query.numbers else line)
