"""Builds the head's snapshot from the last one and the chunks that it lacks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fsserver.snapshot import cache as saved
from fsserver.snapshot.index.search_index import SearchIndex
from fsserver.snapshot.index.segment import Segment
from fsserver.snapshot.index.term_index import BATCH, TermIndex
from fsserver.snapshot.index.terms import Vocabulary
from fsserver.snapshot.layout import Layout, chunk_ids
from fsserver.snapshot.snapshot import Snapshot, in_order
from store.errors import StoreError
from store.store import Store
from store.tree import Tree

ATTEMPTS = 3
UNSAVED_SHARE = 0.02
"""The cache is written again once this share of the chunks differs from it."""


def load(store: Store, previous: Snapshot | None, cache: Path | None) -> Snapshot | None:
    """The head, which is `previous` itself if unchanged, or None if the store has none.

    `cache` is a folder in which a restart finds most chunks ready. Deleting it loses nothing.
    """
    revision = store.head()
    for attempts_left in reversed(range(ATTEMPTS)):
        if revision is None or (previous and previous.revision == revision):
            break
        try:
            return _build(store, revision, previous, cache)
        except StoreError:
            # A sync may have committed a newer revision and removed this one while it was read.
            tried, revision = revision, store.head()
            if revision == tried or not attempts_left:
                raise
    return previous if revision else None


def _build(store: Store, revision: str, previous: Snapshot | None, cache: Path | None) -> Snapshot:
    tree = store.tree(revision)
    pages, chunk_set = in_order(tree.pages.values()), tree.chunk_set.name
    # Chunks never change, so any earlier snapshot from the same chunk set will do as a start.
    if previous and previous.chunk_set == chunk_set:
        last, unsaved = previous.search_index, previous.unsaved
        old, index = previous.layout, last.chunks
    else:
        last, unsaved = None, 0
        old, index = (cache and saved.read(cache, chunk_set)) or (
            Layout.of([], []),
            TermIndex.empty(),
        )

    ids = chunk_ids(pages)
    taken = old.find(ids)
    lacking = np.flatnonzero(taken < 0)
    wanted = [ids[place] for place in lacking.tolist()]
    fresh, segments = _fetch(store, tree, set(wanted))
    taken[lacking] = len(old.ids) + fresh.find(wanted)
    unsaved += len(wanted) + max(0, len(old.ids) + len(wanted) - len(ids))

    layout = Layout.arranged(pages, [old, fresh], taken)
    del old, fresh
    index = index.extended(segments, taken, layout.pages, len(pages))
    del segments
    search_index = SearchIndex.of(pages, index, last)
    if cache and unsaved > UNSAVED_SHARE * len(ids):
        saved.write(cache, chunk_set, layout, index)
        unsaved = 0
    return Snapshot(
        revision, pages, layout, lambda: search_index, tree.embedding, chunk_set, unsaved
    )


def _fetch(store: Store, tree: Tree, wanted: set[str]) -> tuple[Layout, list[Segment]]:
    """Reads in batches to bound memory, and in order of id, which is quickest for the store."""
    ids, segments, vocabulary = sorted(wanted), [], Vocabulary()

    def texts() -> Iterator[str]:
        for first in range(0, len(ids), BATCH):
            batch = ids[first : first + BATCH]
            with store.reading():
                chunks, vectors = store.chunks(tree, batch), store.vectors(tree, batch)
            segments.append(Segment.of([chunk.passage for chunk in chunks], vectors, vocabulary))
            yield from (chunk.text for chunk in chunks)

    return Layout.of(ids, texts()), segments
