"""Everything that search reads of a snapshot: its chunks' index, and facts about whole pages."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fsserver.snapshot.index.term_index import BATCH, TermIndex, segments_of
from store.page import Page


@dataclass(frozen=True, eq=False)
class SearchIndex:
    pages: Sequence[Page]
    chunks: TermIndex
    names: TermIndex
    """One row a page: its title and its path."""
    norms: np.ndarray
    """The length of the sum of each page's vectors."""

    @classmethod
    def of(
        cls,
        pages: Sequence[Page],
        chunks: TermIndex,
        previous: "SearchIndex | None",
        same: np.ndarray,
    ) -> "SearchIndex":
        """`same` is each page's place in `previous`, or -1. Only those are looked at."""
        empty = TermIndex.empty()
        previous = previous or cls((), empty, empty, np.empty(0))
        taken = same.copy()
        fresh = np.flatnonzero(taken < 0)
        taken[fresh] = len(previous.pages) + np.arange(len(fresh))

        segments = segments_of([_name(pages[n]) for n in fresh.tolist()])
        names = previous.names.extended(segments, taken, np.arange(len(pages)), len(pages))
        norms = [previous.norms]
        for first in range(0, len(fresh), BATCH):
            sums = chunks.vector_sums(fresh[first : first + BATCH])
            norms.append(np.maximum(np.linalg.norm(sums, axis=1), 1e-9))
        return cls(pages, chunks, names, np.concatenate(norms)[taken])


def _name(page: Page) -> str:
    return f"{page.title} {posixpath.splitext(page.path)[0]}"
