"""A snapshot narrowed to a caller's groups. For that caller, a hidden page does not exist."""

from bisect import bisect_left
from collections.abc import Set
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from store.page import PUBLIC, Page, allows

if TYPE_CHECKING:
    from fsserver.snapshot.snapshot import Snapshot


class View:
    def __init__(self, snapshot: "Snapshot", groups: Set[str]) -> None:
        self.snapshot = snapshot
        mine = {PUBLIC, *groups}
        self.visible = np.array([allows(page.access, mine) for page in snapshot.pages], dtype=bool)
        self.numbers = {snapshot.pages[n].path: n for n in np.flatnonzero(self.visible).tolist()}
        """Each visible path, in order, with its page's place in the snapshot."""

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
