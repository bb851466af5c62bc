"""Turns the operands of grep and rg into files to scan."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fsserver.shell.entries import Entries, entries_of
from fsserver.shell.grep.engine import Engine
from fsserver.shell.grep.query import GrepQuery
from fsserver.shell.grep.text import ScannedFiles, text_of
from fsserver.shell.process import STDIN, Process, collect, whole_lines

PART = 4096
"""Files looked up at once, so that `| head` does not pay for all of a large site."""
Filter = Callable[[Entries, list[int], int, str], list[int]]
"""Given entries, places among them, the root's place and its spelling: the places to keep."""


@dataclass(frozen=True)
class Walk:
    keep_files: Filter | None = None
    keep_folders: Filter | None = None
    deepest: int | None = None
    backwards: bool = False

    def files(self, entries: Entries, root: int, typed: str) -> np.ndarray:
        """The places of the files to search under a folder."""
        low, high = root + 1, entries.ends[root]
        is_file = entries.pages[low:high] >= 0
        keep = is_file.copy()
        if self.deepest is not None:
            keep &= entries.depths[low:high] <= entries.depths[root] + self.deepest
        if self.keep_folders:
            folders = (np.flatnonzero(~is_file) + low).tolist()
            for n in set(folders).difference(self.keep_folders(entries, folders, root, typed)):
                keep[n - low : entries.ends[n] - low] = False
        places = np.flatnonzero(keep) + low
        if self.keep_files:
            places = np.array(self.keep_files(entries, places.tolist(), root, typed), np.int64)
        return places[::-1] if self.backwards else places


@dataclass
class Trouble:
    """Reports the operands that cannot be read, and remembers that there were some."""

    process: Process
    silent: bool
    found: bool = False

    def __call__(self, typed: str, reason: str) -> None:
        self.found = True
        if not self.silent:
            code = 2 if reason.startswith("No such") else 20
            self.process.warn(
                f"{typed}: {reason}" + f" (os error {code})" * (self.process.name == "rg")
            )


@dataclass(frozen=True)
class Sources:
    engine: Engine
    walk: Walk | None
    """None if folders are not searched."""
    complain: Trouble
    stdin_name: str

    @property
    def process(self) -> Process:
        return self.engine.process

    @property
    def query(self) -> GrepQuery:
        return self.engine.query

    def of(self, operands: list[str]) -> Iterator[ScannedFiles]:
        """An empty operand is the current folder, which then does not show in names."""
        entries = entries_of(self.process.call.view)
        places: list[int] = []
        names: list[str] = []
        for typed in operands:
            path, trouble = "", ""
            if not self.process.is_stream(typed):
                try:
                    path = self.process.locate(typed or ".")
                except OSError as error:
                    trouble = error.strerror or ""
            place = entries.places.get(path, -1)
            is_page = place >= 0 and not self.process.call.is_folder(path)
            # Pages that are named in ascending order, as by a glob, are scanned together.
            if places and not (is_page and place > places[-1]):
                yield from self._named(entries, places, names)
                places, names = [], []
            if is_page:
                places.append(place)
                names.append(typed)
            elif trouble:
                self.complain(typed, trouble)
            elif place < 0:
                yield from self._stream(typed)
            elif self.walk:
                yield from self._folder(entries, place, typed, self.walk)
            else:
                self.complain(typed, "Is a directory")
                yield ScannedFiles.single(b"", typed)
        if places:
            yield from self._named(entries, places, names)

    def _named(
        self, entries: Entries, places: list[int], names: list[str]
    ) -> Iterator[ScannedFiles]:
        return self._pages(entries, np.array(places), lambda at: [names[n] for n in at.tolist()])

    def _folder(
        self, entries: Entries, root: int, typed: str, walk: Walk
    ) -> Iterator[ScannedFiles]:
        places = walk.files(entries, root, typed)
        return self._pages(
            entries, places, lambda at: entries.shown(places[at].tolist(), root, typed), True
        )

    def _pages(
        self,
        entries: Entries,
        places: np.ndarray,
        names: Callable[[np.ndarray], list[str]],
        walked: bool = False,
    ) -> Iterator[ScannedFiles]:
        call = self.process.call
        if self.query.terminator != b"\n":
            for n, name in zip(places.tolist(), names(np.arange(len(places))), strict=True):
                yield ScannedFiles.single(call.read(entries.paths[n]), name, self.query.terminator)
            return
        text, firsts, lasts = text_of(call.view.snapshot)

        size = 1 if walked and self.walk and self.walk.backwards else PART

        def part(low: int) -> ScannedFiles:
            pages = entries.pages[places[low : low + size]]

            def paths(at: np.ndarray) -> list[str]:
                return [entries.paths[n] for n in places[at + low].tolist()]

            return ScannedFiles(
                text, firsts[pages], lasts[pages], lambda at: names(at + low), paths, walked
            )

        for low in range(0, len(places), size):
            if not self.engine.finished:
                yield part(low)

    def _stream(self, typed: str) -> Iterator[ScannedFiles]:
        query, chunks = self.query, self.process.open(typed)
        name = self.stdin_name if typed == STDIN[0] else typed
        counts = query.numbers or query.offsets or query.context or query.most is not None
        if query.mode in ("lines", "quiet") and not (
            counts or query.heading or query.report or query.pattern.across_lines
        ):
            # No line depends on another, so the input need not be held.
            for part in whole_lines(chunks):
                yield ScannedFiles.single(part, name)
                if self.engine.finished:
                    return
        else:
            yield ScannedFiles.single(collect(chunks), name, query.terminator)
