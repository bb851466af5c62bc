"""Builds the head's snapshot from the last one and the chunks that it lacks."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fsserver.layout import Layout
from fsserver.search import cache as saved
from fsserver.search.index import BATCH, Index
from fsserver.search.segment import Segment
from fsserver.snapshot import Snapshot, in_order
from store.tree import Tree

if TYPE_CHECKING:
    from store.store import Store

UNSAVED_SHARE = 0.02
"""The cache is written again once this share of the chunks differs from it."""


def load(store: "Store", previous: Snapshot | None, cache: Path | None) -> Snapshot | None:
    """The head, which is `previous` itself if unchanged, or None if the store has none.

    `cache` is a folder in which a restart finds most chunks ready. Deleting it loses nothing.
    """
    if previous and previous.semantic and store.head() == previous.revision:
        return previous
    with store.reading():
        revision = store.head()
        if revision is None:
            return None
        tree = store.tree(revision)
        pages = in_order(tree.pages.values())
        old, index, unsaved = _known(tree, previous, cache)
        wanted = dict.fromkeys(id for page in pages for id in page.chunks)
        known = {id for id in old.ids if id in wanted}
        fresh, segments = _fetch(store, tree, [id for id in wanted if id not in known])
    unsaved += len(fresh.ids) + sum(id not in known for id in old.ids)
    del wanted, known

    layout, taken = Layout.arranged(pages, [old, fresh])
    rows = np.append(index.rows, len(index.lengths) + np.arange(len(fresh.ids)))[taken]
    del fresh
    index = Index.of([*index.segments, *segments], rows, layout.pages, len(pages))
    if cache and unsaved > UNSAVED_SHARE * len(layout.ids):
        saved.write(cache, tree.embedding.space, layout, index)
        unsaved = 0
    return Snapshot(revision, pages, layout, lambda: index, tree.embedding, unsaved)


def _known(tree: Tree, previous: Snapshot | None, cache: Path | None) -> tuple[Layout, Index, int]:
    """Chunks never change, so any earlier snapshot in the same vector space will do."""
    space = tree.embedding.space
    if previous and previous.embedding and previous.embedding.space == space:
        return previous.layout, previous.index, previous.unsaved
    if cache and (found := saved.read(cache, space)):
        return *found, 0
    none = np.empty(0, np.int64)
    return Layout.of([], []), Index((), none, none, 0), 0


def _fetch(store: "Store", tree: Tree, ids: list[str]) -> tuple[Layout, list[Segment]]:
    segments = []

    def texts() -> Iterator[str]:
        for first in range(0, len(ids), BATCH):
            batch = ids[first : first + BATCH]
            chunks = store.chunks(tree, batch)
            segments.append(Segment.of(chunks, store.vectors(tree, batch)))
            yield from (chunk.text for chunk in chunks)

    return Layout.of(ids, texts()), segments
