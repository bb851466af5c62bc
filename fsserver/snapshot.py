"""One revision, in memory and immutable."""

import threading
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from fsserver.layout import Layout
from fsserver.view import View
from store.chunk import Chunk
from store.embedding.embedder import Embedder, open_embedder
from store.embedding.settings import EmbeddingSettings
from store.page import PUBLIC, Page

if TYPE_CHECKING:
    from fsserver.search.index import Index

MAX_VIEWS = 32


def in_order(pages: Iterable[Page]) -> tuple[Page, ...]:
    # The same order as by `path.split("/")`, with keys that compare much faster.
    return tuple(sorted(pages, key=lambda page: page.path.replace("/", "\0")))


@dataclass(frozen=True, eq=False)
class Snapshot:
    revision: str
    pages: tuple[Page, ...]
    """Ordered by `path.split("/")`, so the pages under a folder are neighbours."""
    layout: Layout
    _index: Callable[[], "Index"]
    embedding: EmbeddingSettings | None = None
    """The model of its vectors; None if it has none."""
    unsaved: int = 0
    """The chunks that came or went since the loader last wrote its cache."""
    _views: dict[frozenset[str], View] = field(default_factory=dict)
    _index_lock: threading.Lock = field(default_factory=threading.Lock)
    _views_lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(cls, revision: str, pages: Iterable[Page], chunks: Mapping[str, Chunk]) -> "Snapshot":
        """A snapshot without vectors, straight from rendered pages.

        The first search builds its index, so that the shell does not wait for that.
        """
        ordered = in_order(pages)
        distinct = {id: chunks[id] for page in ordered for id in page.chunks}
        texts = Layout.of(list(distinct), (chunk.text for chunk in distinct.values()))
        layout, rows = Layout.arranged(ordered, [texts])

        @cache
        def index() -> "Index":
            from fsserver.search.index import BATCH, Index
            from fsserver.search.segment import Segment

            listed = list(distinct.values())
            segments = [
                Segment.of(listed[n : n + BATCH], None) for n in range(0, len(listed), BATCH)
            ]
            distinct.clear()
            return Index.of(segments, rows, layout.pages, len(ordered))

        return cls(revision, ordered, layout, index)

    @property
    def text(self) -> bytes:
        """Every page in order. A newline follows a page that does not end in one."""
        return self.layout.text

    @property
    def starts(self) -> np.ndarray:
        return self.layout.page_starts

    @property
    def ends(self) -> np.ndarray:
        """Page n is `text[starts[n]:ends[n]]`."""
        return self.layout.page_ends

    @property
    def index(self) -> "Index":
        with self._index_lock:
            return self._index()

    @property
    def semantic(self) -> bool:
        return self.embedding is not None

    @property
    def embedder(self) -> Embedder | None:
        return open_embedder(self.embedding) if self.embedding else None

    @cached_property
    def groups(self) -> frozenset[str]:
        """Every group that a page names. Together they see all pages."""
        rules = {page.access for page in self.pages}
        return frozenset(group for access in rules for groups in access for group in groups)

    def view(self, groups: Set[str] = frozenset()) -> View:
        key = self.groups.intersection(groups) - {PUBLIC}
        with self._views_lock:
            view = self._views[key] = self._views.pop(key, None) or View(self, key)
            if len(self._views) > MAX_VIEWS:
                del self._views[next(iter(self._views))]
            return view
