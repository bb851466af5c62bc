"""A view's folders and pages as columns, in the order of a walk, for commands that walk."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from fsserver.snapshot.view import View


@dataclass(frozen=True)
class Entries:
    paths: list[str]
    names: list[str]
    places: dict[str, int]
    depths: np.ndarray
    pages: np.ndarray
    """Each entry's place in the snapshot, or -1 for a folder."""
    sizes: np.ndarray
    ends: list[int]
    """Entry n and all that is under it are `range(n, ends[n])`."""
    has_dot_names: bool

    def under(self, path: str) -> range:
        return range(self.places[path], self.ends[self.places[path]])

    def children(self, n: int) -> list[int]:
        found, child = [], n + 1
        while child < self.ends[n]:
            found.append(child)
            child = self.ends[child]
        return found

    def shown(self, places: list[int], root: int, typed: str) -> list[str]:
        """Paths at or under `root`, spelt from the way that it was typed."""
        prefix = typed if not typed or typed.endswith("/") else typed + "/"
        cut, paths = len(self.paths[root].rstrip("/")) + 1, self.paths
        return [prefix + paths[n][cut:] if n != root else typed for n in places]


_built: WeakKeyDictionary[View, Entries] = WeakKeyDictionary()


def entries_of(view: View) -> Entries:
    if view not in _built:
        _built[view] = _build(view)
    return _built[view]


def _build(view: View) -> Entries:
    paths: list[str] = []
    names, depths = [], []
    ends: list[int] = []
    unclosed: list[int] = []
    pending = [("/", "", 0)]
    while pending:
        path, name, depth = pending.pop()
        while len(unclosed) > depth:
            ends[unclosed.pop()] = len(paths)
        unclosed.append(len(paths))
        paths.append(path)
        names.append(name)
        depths.append(depth)
        ends.append(0)
        if inside := view.folders.get(path):
            base = path.rstrip("/")
            pending += [(f"{base}/{child}", child, depth + 1) for child in reversed(inside)]
    for n in unclosed:
        ends[n] = len(paths)
    pages = np.array([view.numbers.get(path, -1) for path in paths], dtype=np.int64)
    sizes = np.append(view.snapshot.ends - view.snapshot.starts, 4096).astype(np.int64)[pages]
    places = {path: n for n, path in enumerate(paths)}
    dots = any(name.startswith(".") for name in names)
    return Entries(paths, names, places, np.array(depths), pages, sizes, ends, dots)
