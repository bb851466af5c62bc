"""Prints matching lines and their context, as grep and rg do."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import regex

from fsserver.shell.matching.query import Query
from fsserver.shell.matching.text import Files, ranges
from fsserver.shell.process import Output, Process, decode, encode, hold

REFERENCE = re.compile(r"\$(?:\$|\{(\w+)\}|(\w+))", re.A)


class Printer:
    def __init__(self, process: Process, query: Query) -> None:
        self.process, self.query = process, query
        self.spans: list[tuple[int, int]] = []
        """The batch's matches, when they may cross lines."""
        self._printed = False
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
        opens = np.append(True, owners[1:] != owners[:-1])
        breaks = opens | np.append(True, np.diff(rows) > 1)
        is_hit = np.ones(len(rows), bool)
        if rows is not hits:
            marked = matching if query.ripgrep else hits
            is_hit = marked.take(marked.searchsorted(rows), mode="clip") == rows
        low, size = 0, 64
        while low < len(rows) and not self.process.stopped:
            part = slice(low, low + size)
            self.process.call.time_left()
            yield self._rows(
                files, rows[part], owners[part], is_hit[part], opens[part], breaks[part]
            )
            low, size = low + size, min(4 * size, 4096)

    def _with_context(self, files: Files, hits: np.ndarray) -> np.ndarray:
        owners = files.owners(hits)
        lows = np.maximum(hits - self.query.before, files.firsts[owners])
        highs = np.minimum(hits + self.query.after + 1, files.lasts[owners])
        lows[1:] = np.maximum(lows[1:], highs[:-1])
        return ranges(lows, highs)

    def _rows(
        self,
        files: Files,
        rows: np.ndarray,
        owners: np.ndarray,
        is_hit: np.ndarray,
        opens: np.ndarray,
        breaks: np.ndarray,
    ) -> bytes:
        query, text = self.query, files.text
        changes = np.append(True, owners[1:] != owners[:-1])
        places = owners[changes]
        self.process.call.touched.update(files.pages(places))
        names = [encode(name) for name in files.names(places)] if query.names else []
        # One template for each file and kind of row: its lines then need a single formatting.
        which = np.cumsum(changes) - 1
        templates = [
            self._template(name, mark)
            for mark in ((b":", b"-") if query.before or query.after else (b":",))
            for name in names or [b""] * len(places)
        ]
        forms = [templates[n] for n in (which + len(places) * ~is_hit).tolist()]
        numbers = (rows - files.firsts[owners] + 1).tolist()
        bodies = text.lines(rows)
        if self._reshapes:
            offsets = (text.starts[rows] - text.starts[files.firsts[owners]]).tolist()
            printed = [
                self._reshaped(form, number, offset, body, hit)
                for form, number, offset, body, hit in zip(
                    forms, numbers, offsets, bodies, is_hit.tolist(), strict=True
                )
            ]
        elif query.numbers:
            printed = [form % row for form, row in zip(forms, zip(numbers, bodies))]  # noqa: B905
        else:
            printed = [form % body for form, body in zip(forms, bodies, strict=True)]
        if query.heading or query.separator:
            for n in np.flatnonzero(breaks).tolist():
                lead = query.separator * self._printed
                if query.heading and opens[n]:
                    lead = (
                        b"\n" * self._printed + names[which[n]] + (b"\0" if query.null else b"\n")
                    )
                printed[n] = lead + printed[n]
                self._printed = True
        return hold(printed) if self._reshapes else b"".join(printed)

    def _template(self, name: bytes, mark: bytes) -> bytes:
        query, form = self.query, b""
        if query.names and not query.heading:
            form = name.replace(b"%", b"%%") + (b"\0" if query.null else mark)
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
            form = self._template(encode(files.names(owner)[0]), b":")
            if not query.only_matching:
                start, end = text.starts[first], text.starts[last + 1]
            body = text.data[start:end]
            body = body if query.replacement is None else self._replaced(body)
            number = int(first - files.firsts[owner[0]]) + 1
            for n, line in enumerate(body.removesuffix(b"\n").split(b"\n"), number):
                if line or not query.only_matching:
                    yield form % ((n, line) if query.numbers else line)
