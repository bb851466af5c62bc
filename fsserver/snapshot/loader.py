"""Builds the head's snapshot from the last one and the chunks that it lacks."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from fsserver.snapshot import cache as saved
from fsserver.snapshot.index.counter import term_counter
from fsserver.snapshot.index.search_index import SearchIndex
from fsserver.snapshot.index.segment import Segment
from fsserver.snapshot.index.term_index import BATCH, TermIndex
from fsserver.snapshot.index.terms import TermCounts
from fsserver.snapshot.layout import Layout, chunk_ids
from fsserver.snapshot.snapshot import Snapshot, in_order
from store.backends.records import batches
from store.errors import StoreError
from store.page import Page
from store.store import Store
from store.tree import Tree

ATTEMPTS = 3
AHEAD = 4
"""Batches that are read while the terms of an earlier one are counted."""
UNSAVED_SHARE = 0.02
"""The cache is written again once this share of the chunks differs from it."""


def load(
    store: Store,
    previous: Snapshot | None,
    cache: Path | None,
    ready: Callable[[Snapshot], None] = lambda _: None,
) -> Snapshot | None:
    """The head, which is `previous` itself if unchanged, or None if the store has none.

    `cache` is a folder in which a restart finds most chunks ready. Deleting it loses nothing.
    `ready` is given a new snapshot before that is written, so that nobody need wait for it.
    """
    revision = store.head()
    for attempts_left in reversed(range(ATTEMPTS)):
        if revision is None or (previous and previous.revision == revision):
            break
        try:
            return _build(store, revision, previous, cache, ready)
        except StoreError:
            # A sync may have committed a newer revision and removed this one while it was read.
            tried, revision = revision, store.head()
            if revision == tried or not attempts_left:
                raise
    return previous if revision else None


def _build(
    store: Store,
    revision: str,
    previous: Snapshot | None,
    cache: Path | None,
    ready: Callable[[Snapshot], None],
) -> Snapshot:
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

    same = _unchanged(last.pages if last else (), pages)
    sizes = np.fromiter((len(page.chunks) for page in pages), np.int64, len(pages))
    moves = old.firsts[same] - (np.cumsum(sizes) - sizes)
    taken = np.arange(sizes.sum()) + moves.repeat(sizes)
    places = np.flatnonzero((same < 0).repeat(sizes))
    ids = chunk_ids(pages[n] for n in np.flatnonzero(same < 0).tolist())
    taken[places] = old.find(ids)
    lacking = np.flatnonzero(taken[places] < 0)
    wanted = [ids[n] for n in lacking.tolist()]
    fresh, segments = _fetch(store, tree, set(wanted))
    taken[places[lacking]] = len(old.ids) + fresh.find(wanted)
    unsaved += len(wanted) + max(0, len(old.ids) + len(wanted) - len(taken))

    layout = Layout.arranged(pages, [old, fresh], taken)
    del old, fresh
    index = index.extended(segments, taken, layout.pages, len(pages))
    del segments
    search_index = SearchIndex.of(pages, index, last, same)
    saves = bool(cache) and unsaved > UNSAVED_SHARE * len(taken)
    snapshot = Snapshot(
        revision,
        pages,
        layout,
        lambda: search_index,
        tree.embedding,
        chunk_set,
        unsaved * (not saves),
    )
    ready(snapshot)
    if cache and saves:
        saved.write(cache, chunk_set, layout, index)
    return snapshot


def _unchanged(old: Sequence[Page], pages: Sequence[Page]) -> np.ndarray:
    """Each page's place among the old ones, or -1 if it is new or has other text."""
    places = {page.path: n for n, page in enumerate(old)}
    found = (places.get(page.path, -1) for page in pages)
    same = [
        n
        if n >= 0 and (old[n] is page or (old[n].title, old[n].chunks) == (page.title, page.chunks))
        else -1
        for n, page in zip(found, pages, strict=True)
    ]
    return np.array(same, np.int64)


def _fetch(store: Store, tree: Tree, wanted: set[str]) -> tuple[Layout, list[Segment]]:
    """Reads in batches to bound memory, and in order of id, which is quickest for the store."""
    ids, segments = sorted(wanted), list[Segment]()

    def texts() -> Iterator[str]:
        counting: deque[tuple[Future[TermCounts], np.ndarray]] = deque()
        for batch in batches(ids, BATCH):
            with store.reading():
                chunks, vectors = store.chunks(tree, batch), store.vectors(tree, batch)
            counting.append((count([chunk.passage for chunk in chunks]), vectors))
            yield from (chunk.text for chunk in chunks)
            while len(counting) > (AHEAD if batch[-1] != ids[-1] else 0):
                counts, vectors = counting.popleft()
                segments.append(Segment.counted(counts.result(), vectors))

    with term_counter(len(ids)) as count:
        return Layout.of(ids, texts()), segments
