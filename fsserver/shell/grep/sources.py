"""Turns the operands of grep and rg into files to scan."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fsserver.shell import limits
from fsserver.shell.core.entries import entries_of
from fsserver.shell.core.process import CommandError, Process, whole_lines
from fsserver.shell.grep.query import GrepQuery
from fsserver.shell.grep.text import ScannedFiles, Spelling, text_of

Batches = Iterator[ScannedFiles]


@dataclass(frozen=True)
class Walk:
    """Which files under a folder are searched."""

    keep: Callable[[int, str], bool] | None = None
    """Takes an entry's place and its path as printed. A folder that fails is left out whole."""
    deepest: int = 2**40
    backwards: bool = False


class Sources:
    def __init__(
        self,
        process: Process,
        walk: Walk | None,
        silent: bool,
        stdin_name: str,
        query: GrepQuery | None = None,
    ) -> None:
        """Without a `walk`, a folder is an error."""
        self.process, self.entries = process, entries_of(process.call.view)
        self.walk, self.silent, self.stdin_name = walk, silent, stdin_name
        if len(stdin_name) > limits.PATH_CHARS:
            raise CommandError(f"the label is longer than {limits.PATH_CHARS:,} characters")
        self.terminator = query.terminator if query else b"\n"
        self.line_by_line = query is not None and query.line_by_line
        self.trouble = False
        """Whether an operand could not be read."""

    def of(self, operands: list[str] | None) -> Iterator[Batches]:
        """None stands for the current folder, which then does not show in names."""
        named: dict[int, str] = {}
        for typed in ["."] if operands is None else operands:
            path = trouble = ""
            try:
                path = "" if self.process.is_stream(typed) else self.process.locate(typed)
            except OSError as error:
                trouble = error.strerror or ""
            place = self.entries.places.get(path, -1)
            is_page = path in self.process.call.view.numbers
            # Pages that are named in ascending order, as by a glob, are scanned together.
            if named and not (is_page and place > next(reversed(named))):
                yield self._named(named)
                named = {}
            if is_page:
                named[place] = typed
            elif trouble:
                self._complain(typed, trouble)
            elif place < 0:
                yield self._stream(typed)
            elif self.walk:
                yield self._folder(place, typed if operands else "", self.walk)
            else:
                self._complain(typed, "Is a directory")
                yield iter([ScannedFiles.single(b"", typed)])
        yield self._named(named)

    def _complain(self, typed: str, reason: str) -> None:
        self.trouble = True
        if self.process.name == "rg":
            reason += f" (os error {2 if reason.startswith('No such') else 20})"
        if not self.silent:
            self.process.warn(f"{typed}: {reason}")

    def _named(self, named: dict[int, str]) -> Batches:
        return self._pages(np.array([*named], np.int64), lambda places: [named[n] for n in places])

    def _folder(self, root: int, typed: str, walk: Walk) -> Batches:
        entries, low, high = self.entries, root + 1, self.entries.ends[root]
        wanted = entries.pages[low:high] >= 0
        wanted &= entries.depths[low:high] <= entries.depths[root] + walk.deepest
        if walk.keep:
            for n, path in enumerate(entries.shown(range(low, high), root, typed), low):
                self.process.call.time_left()
                if not walk.keep(n, path):
                    wanted[n - low : entries.ends[n] - low] = False
        places = np.flatnonzero(wanted) + low
        for part in places[::-1, None] if walk.backwards else [places]:
            yield from self._pages(part, lambda at: entries.shown(at, root, typed), walked=True)

    def _pages(self, places: np.ndarray, spell: Spelling, walked: bool = False) -> Batches:
        call, paths, pages = self.process.call, self.entries.paths, self.entries.pages[places]
        if self.terminator != b"\n":
            for n in places.tolist():
                yield ScannedFiles.single(call.read(paths[n]), spell([n])[0], self.terminator)
        elif len(places):
            text, firsts, lasts = text_of(call.view.snapshot)
            files = ScannedFiles(text, firsts[pages], lasts[pages], places, spell, paths, walked)
            yield from files.batches()

    def _stream(self, typed: str) -> Batches:
        chunks = self.process.open(typed)
        name = self.stdin_name if typed == "-" else typed
        for part in whole_lines(chunks) if self.line_by_line else [self.process.collect(chunks)]:
            yield ScannedFiles.single(part, name, self.terminator)
