"""The state of one run of find: where it is, and what its actions have done."""

from collections.abc import Callable

import numpy as np

from fsserver.shell import limits
from fsserver.shell.commands.xargs import batches
from fsserver.shell.entries import Entries
from fsserver.shell.process import Output, Process, collect, decode, lines, too_much


class FindRun:
    def __init__(self, process: Process, entries: Entries) -> None:
        self.process, self.entries = process, entries
        self.regex_type, self.depth_first = "emacs", False
        self._batches: list[tuple[list[str], list[str]]] = []
        self.begin(0, "")

    def begin(self, root: int, typed: str) -> None:
        self.root, self.typed = root, typed
        self.quit: int | None = None
        self._pruned: np.ndarray | None = None
        self._prints: list[tuple[list[int], list[str], str]] = []
        self._gathered: list[tuple[list[str], list[int]]] = []
        self._held = 0

    def paths(self, places: list[int]) -> list[str]:
        return self.entries.shown(places, self.root, self.typed)

    def names(self, places: list[int]) -> list[str]:
        names, own = self.entries.names, self.typed.rstrip("/").rpartition("/")[2] or "/"
        return [names[n] if n != self.root else own for n in places]

    def where(self, places: list[int], mask: np.ndarray) -> list[int]:
        array = np.array(places, np.int64)
        return list(array[mask[array]].tolist())

    def print(self, places: list[int], texts: list[str], end: str) -> list[int]:
        self._held += sum(map(len, texts))
        if self._held > limits.COLLECTED_BYTES:
            raise too_much()
        self._prints.append((places, texts, end))
        return places

    def prune(self, places: list[int]) -> list[int]:
        if self._pruned is None:
            self._pruned = np.zeros(len(self.entries.paths), bool)
        for n in places * (not self.depth_first):
            self._pruned[n + 1 : self.entries.ends[n]] = True
        return places

    def stop(self, places: list[int]) -> list[int]:
        if reached := sorted(filter(self._reached, places), key=self._rank):
            self.quit = reached[0]
        return []

    def delete(self, places: list[int]) -> list[int]:
        for path in self.paths(places):
            self.process.warn(f"cannot delete ‘{path}’: Read-only file system")
        return []

    def run_each(self, places: list[int], argv: list[str], in_folder: bool) -> list[int]:
        places = list(filter(self._reached, places))
        passed = []
        for n, path in zip(places, self.paths(places), strict=True):
            folder = None
            if in_folder:
                folder, _, name = self.entries.paths[n].rpartition("/")
                folder, path = folder or "/", "./" + name
            child = self.process.child([arg.replace("{}", path) for arg in argv], folder)
            child.stopped = False
            self.print([n], [decode(collect(child.execute(child)))], "")
            passed += [n] * (child.status == 0)
        return passed

    def batch(self, argv: list[str]) -> Callable[[list[int]], list[int]]:
        paths: list[str] = []
        self._batches.append((argv, paths))

        def gather(places: list[int]) -> list[int]:
            self._gathered.append((paths, places))
            return places

        return gather

    def run_batches(self) -> Output:
        for argv, paths in self._batches:
            for batch in batches(argv, paths):
                child = self.process.child(argv + batch)
                yield from self.process.relay(child)
                self.process.status |= child.status != 0

    def printed(self) -> Output:
        """What the actions printed under this root, in the order of a walk."""
        for paths, places in self._gathered:
            paths += self.paths(sorted(filter(self._reached, places), key=self._rank))
        whole = self._pruned is None and self.quit is None and not self.depth_first
        if whole and len(self._prints) == 1:
            yield lines(*self._prints[0][1:])
            return
        rows = [
            (self._rank(n), text + end)
            for places, texts, end in self._prints
            for n, text in zip(places, texts, strict=True)
            if self._reached(n)
        ]
        rows.sort(key=lambda row: row[0])
        yield lines((text for _, text in rows), "")

    def _rank(self, n: int) -> int:
        return self.entries.ends[n] * len(self.entries.ends) - n if self.depth_first else n

    def _reached(self, n: int) -> bool:
        if self._pruned is not None and self._pruned[n]:
            return False
        return self.quit is None or self._rank(n) <= self._rank(self.quit)
