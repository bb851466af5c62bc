"""A view's folders and pages as columns, in the order of a walk, for commands that walk."""

from collections.abc import Iterable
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

    def children(self, n: int) -> list[int]:
        found, child = [], n + 1
        while child < self.ends[n]:
            found.append(child)
            child = self.ends[child]
        return found

    def depth_first(self, places: list[int]) -> list[int]:
        """Reordered so that a folder comes after all that is in it."""
        return sorted(places, key=lambda n: (self.ends[n], -n))

    def shown(self, places: Iterable[int], root: int, typed: str) -> list[str]:
        """Paths at or under `root`, spelt from the way that it was typed."""
        prefix = typed if not typed or typed.endswith("/") else typed + "/"
        cut, paths = len(self.paths[root].rstrip("/")) + 1, self.paths
        return [prefix + paths[n][cut:] if n != root else typed for n in places]


_built: WeakKeyDictionary[View, Entries] = WeakKeyDictionary()


def entries_of(view: View) -> Entries:
    if view in _built:
        return _built[view]
    paths = sorted([*view.folders, *view.numbers], key=lambda path: path.replace("/", "\0"))
    names = [path.rpartition("/")[2] for path in paths]
    depths = [path.rstrip("/").count("/") for path in paths]
    ends = [len(paths)] * len(paths)
    unclosed: list[int] = []
    for n, depth in enumerate(depths):
        while len(unclosed) > depth:
            ends[unclosed.pop()] = n
        unclosed.append(n)
    pages = np.array([view.numbers.get(path, -1) for path in paths], dtype=np.int64)
    sizes = np.append(view.snapshot.ends - view.snapshot.starts, 4096).astype(np.int64)[pages]
    places = {path: n for n, path in enumerate(paths)}
    dots = any(name.startswith(".") for name in names)
    _built[view] = Entries(paths, names, places, np.array(depths), pages, sizes, ends, dots)
    return _built[view]
