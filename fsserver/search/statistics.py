"""What search knows of one view as a whole. A hidden page leaves no trace in it."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from fsserver.search.copies import Copies
from fsserver.search.similarity import Similarity
from fsserver.snapshot.index.keywords import Corpus
from fsserver.snapshot.view import View

K1 = 1.2
SHALLOW = 0.3
"""Guides lie near the top of a tree, and examples and reference further down."""


@dataclass(frozen=True, eq=False)
class Corpora:
    """The view as three sets of documents, with one copy of each page."""

    chunks: Corpus
    pages: Corpus
    names: Corpus


@dataclass(frozen=True, eq=False)
class Statistics:
    copies: Copies
    priors: np.ndarray
    """What each page's score is multiplied by, whatever the query."""
    corpora: Callable[[str], Corpora]
    """For a query in the given language."""
    similarity: Callable[[], Similarity]
    visible_rows: tuple[np.ndarray, np.ndarray]
    """Which rows of the index of chunks, and of that of names, are in a page of the view."""


_known: WeakKeyDictionary[View, Statistics] = WeakKeyDictionary()


def statistics(view: View) -> Statistics:
    if view in _known:
        return _known[view]
    chunks, names = view.snapshot.search_index.chunks, view.snapshot.search_index.names
    copies = Copies(view.snapshot.pages, view.visible)

    @lru_cache(maxsize=4)
    def corpora(language: str) -> Corpora:
        # Counting all translations would make the commonest words of each one look rare.
        counted = copies.preferred(language)
        # A page is many chunks long, so its score levels off only after more uses of a term.
        length = counted[chunks.pages].sum() / max(counted.sum(), 1)
        return Corpora(
            Corpus.of(chunks.lengths, chunks.in_pages @ counted, K1),
            Corpus.of(chunks.page_lengths, counted, K1 * max(length, 1) ** 0.5),
            Corpus.of(names.lengths, names.in_pages @ counted, K1),
        )

    similarity = cache(
        partial(Similarity.of, view.snapshot.search_index, view.snapshot.layout, view.visible)
    )
    rows = chunks.in_pages @ view.visible > 0, names.in_pages @ view.visible > 0
    known = Statistics(copies, _priors(view, copies), corpora, similarity, rows)
    return _known.setdefault(view, known)


def _priors(view: View, copies: Copies) -> np.ndarray:
    """Depth counts from the folder that holds the whole view, and is the same for all copies."""
    paths, places = list(view.numbers), np.flatnonzero(view.visible)
    top = posixpath.commonprefix(paths[:1] + paths[-1:]).count("/") - 1
    depths = np.full(len(view.visible), np.inf)
    np.minimum.at(depths, copies.families[places], [path.count("/") - top for path in paths])
    return 1 + SHALLOW / np.maximum(depths[copies.families], 2)
