"""A snapshot narrowed to a caller's groups. For that caller, a hidden page does not exist."""

import threading
from bisect import bisect_left
from collections.abc import Callable, Set
from functools import cached_property, lru_cache, partial

import numpy as np

from fsserver.snapshot.snapshot import Snapshot
from store.errors import DocshellError
from store.page import PUBLIC, Page, allows, normal_path

MAX_VIEWS = 32
MAX_FOLDERS = 8


class View:
    def __init__(
        self, snapshot: Snapshot, groups: Set[str] = frozenset(), folder: str = "/"
    ) -> None:
        """Pages outside `folder`, a normalised path, are hidden too."""
        self.snapshot, self._groups = snapshot, groups
        mine = {PUBLIC, *groups}
        allowed = [not page.access or allows(page.access, mine) for page in snapshot.pages]
        self.visible = np.array(allowed, dtype=bool)
        span = self.span(folder)
        self.visible[: span.start] = self.visible[span.stop :] = False
        self.numbers = {snapshot.pages[n].path: n for n in np.flatnonzero(self.visible).tolist()}
        """Each visible path, in order, with its page's place in the snapshot."""

    def within(self, path: str) -> "View":
        """The same view of one folder or page alone."""
        view = self if (folder := normal_path(path)) == "/" else self._narrowed(folder)
        if not view.numbers and folder != "/":
            raise DocshellError(
                f"No page or folder at {path[:200]!r}. Leave it out for all the docs."
            )
        return view

    @cached_property
    def _narrowed(self) -> Callable[[str], "View"]:
        return lru_cache(MAX_FOLDERS)(partial(View, self.snapshot, self._groups))

    def page(self, path: str) -> Page:
        """Raises KeyError for a hidden page, as for a missing one."""
        return self.snapshot.pages[self.numbers[path]]

    def read(self, path: str) -> bytes:
        n = self.numbers[path]
        return self.snapshot.text[self.snapshot.starts[n] : self.snapshot.ends[n]]

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The sorted names in each folder that holds a visible page."""
        folders: dict[str, list[str]] = {"/": []}
        for path in self.numbers:
            while True:
                parent, _, name = path.rpartition("/")
                path = parent or "/"
                known = path in folders
                folders.setdefault(path, []).append(name)
                if known:
                    break
        return folders

    def span(self, path: str) -> range:
        """The places of the pages at or under a normalised path. Mask it with `visible`."""
        parts = path.rstrip("/").split("/")
        after = [*parts[:-1], parts[-1] + "\0"]
        low, high = (
            bisect_left(self.snapshot.pages, bound, key=lambda page: page.path.split("/"))
            for bound in (parts, after)
        )
        return range(low, high)


class Views:
    """The most recently used views of one snapshot, shared by callers who see the same pages."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._views: dict[frozenset[str], View] = {}
        self._lock = threading.Lock()

    def of(self, groups: Set[str] = frozenset()) -> View:
        key = self.snapshot.groups.intersection(groups) - {PUBLIC}
        with self._lock:
            view = self._views.pop(key) if key in self._views else View(self.snapshot, key)
            self._views[key] = view
            if len(self._views) > MAX_VIEWS:
                del self._views[next(iter(self._views))]
            return view
