"""One revision, in memory and immutable."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from fsserver.snapshot.layout import Layout, chunk_ids
from store.chunk import Chunk
from store.embedding.embedder import Embedder, open_embedder
from store.embedding.settings import EmbeddingSettings
from store.page import Page

if TYPE_CHECKING:
    from fsserver.snapshot.index.search_index import SearchIndex


def in_order(pages: Iterable[Page]) -> tuple[Page, ...]:
    # The same order as by `path.split("/")`, with keys that compare much faster.
    return tuple(sorted(pages, key=lambda page: page.path.replace("/", "\0")))


@dataclass(frozen=True, eq=False)
class Snapshot:
    revision: str
    pages: tuple[Page, ...]
    """Ordered by `path.split("/")`, so the pages under a folder are neighbours."""
    layout: Layout
    _search_index: Callable[[], "SearchIndex"]
    embedding: EmbeddingSettings | None = None
    """The model of its vectors; None if it has none."""
    chunk_set: str = ""
    """Where in the store its vectors came from."""
    unsaved: int = 0
    """The chunks that came or went since the loader last wrote its cache."""
    _search_index_lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of(cls, revision: str, pages: Iterable[Page], chunks: Mapping[str, Chunk]) -> "Snapshot":
        """A snapshot without vectors, straight from rendered pages.

        The first search builds its index, so that the shell does not wait for that.
        """
        ordered = in_order(pages)
        distinct = {id: chunks[id] for page in ordered for id in page.chunks}
        texts = Layout.of(list(distinct), (chunk.text for chunk in distinct.values()))
        rows = texts.find(chunk_ids(ordered))
        layout = Layout.arranged(ordered, [texts], rows)

        @cache
        def search_index() -> "SearchIndex":
            from fsserver.snapshot.index.search_index import SearchIndex
            from fsserver.snapshot.index.term_index import TermIndex, segments_of

            segments = segments_of([chunk.passage for chunk in distinct.values()])
            index = TermIndex.of(segments, rows, layout.pages, len(ordered))
            built = SearchIndex.of(ordered, index, None, np.full(len(ordered), -1))
            distinct.clear()
            return built

        return cls(revision, ordered, layout, search_index)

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
    def search_index(self) -> "SearchIndex":
        with self._search_index_lock:
            return self._search_index()

    @property
    def semantic(self) -> bool:
        return self.embedding is not None

    @property
    def embedder(self) -> Embedder | None:
        return open_embedder(self.embedding) if self.embedding else None

    @cached_property
    def groups(self) -> frozenset[str]:
        """Every group that a page names. Together they see all pages."""
        rules = {page.access for page in self.pages if page.access}
        return frozenset(group for access in rules for groups in access for group in groups)
