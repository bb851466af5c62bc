"""One revision, in memory and immutable."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field

import numpy as np

from fsserver.view import View
from store.chunk import Chunk
from store.page import Page


@dataclass(frozen=True, eq=False)
class Snapshot:
    revision: str
    pages: tuple[Page, ...]
    """Ordered by `path.split("/")`, so the pages under a folder are neighbours."""
    text: bytes
    """Every page in that order. A newline follows a page that does not end in one."""
    starts: np.ndarray
    ends: np.ndarray
    """Page n is `text[starts[n]:ends[n]]`."""
    semantic: bool = False
    _views: dict[frozenset[str], View] = field(default_factory=dict)

    @classmethod
    def of(cls, revision: str, pages: Iterable[Page], chunks: Mapping[str, Chunk]) -> "Snapshot":
        """A snapshot without vectors, straight from rendered pages."""
        ordered = tuple(sorted(pages, key=lambda page: page.path.split("/")))
        texts = ["".join(chunks[id].text for id in page.chunks).encode() for page in ordered]
        padded = [text if text.endswith(b"\n") else text + b"\n" for text in texts]
        starts = np.cumsum([0, *map(len, padded)])[:-1]
        ends = starts + np.array([len(text) for text in texts], dtype=np.int64)
        return cls(revision, ordered, b"".join(padded), starts, ends)

    def view(self, groups: Set[str] = frozenset()) -> View:
        key = frozenset(groups)
        if key not in self._views:
            self._views[key] = View(self, key)
        return self._views[key]
