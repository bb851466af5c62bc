"""The terms and vectors of a snapshot's chunks.

A chunk has a *place* for each time a page names it, and one *row* in one segment.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import simsimd
from scipy.sparse import csr_array

from fsserver.snapshot.index.keywords import Postings
from fsserver.snapshot.index.segment import Segment, quantize
from fsserver.snapshot.index.terms import Vocabulary, count_terms
from store.backends.records import batches

BATCH = 8192
"""Chunks indexed in one step, which bounds the step's memory."""
MAX_ROWS = 1 << 15
"""Bounds the work of a merge. A segment numbers its rows in 16 bits."""
FIXED_POINT = 2.0**24


@dataclass(frozen=True, eq=False)
class TermIndex:
    segments: tuple[Segment, ...]
    rows: np.ndarray
    """The row of each place, counted through all segments."""
    pages: np.ndarray
    """The page of each place."""
    page_count: int

    @classmethod
    def of(
        cls, segments: Iterable[Segment], rows: np.ndarray, pages: np.ndarray, page_count: int
    ) -> "TermIndex":
        """Merges small segments, so that they stay few, and drops rows once many are unused."""
        groups: list[list[Segment]] = []
        for segment in segments:
            groups.append([segment])
            while len(groups) > 1 and _should_merge(*(sum(map(len, g)) for g in groups[-2:])):
                groups[-2:] = [groups[-2] + groups[-1]]
        keep = np.zeros(sum(len(segment) for group in groups for segment in group), bool)
        keep[rows] = True
        kept, first = [], 0
        for group in groups:
            used = keep[first : first + sum(map(len, group))]
            first += len(used)
            if len(group) == 1 and used.mean() > 0.75:
                used[:] = True
                kept.append(group[0])
            elif used.any():
                kept.append(Segment.merged(group, used))
        return cls(tuple(kept), (np.cumsum(keep) - 1)[rows], pages, page_count)

    @classmethod
    def empty(cls) -> "TermIndex":
        return cls((), np.empty(0, np.int64), np.empty(0, np.int64), 0)

    def extended(
        self, segments: Sequence[Segment], taken: np.ndarray, pages: np.ndarray, page_count: int
    ) -> "TermIndex":
        """The next index. `taken` counts through this one's places, then the new rows."""
        fresh = sum(map(len, self.segments)) + np.arange(sum(map(len, segments)))
        rows = np.append(self.rows, fresh)[taken]
        return TermIndex.of([*self.segments, *segments], rows, pages, page_count)

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of terms in each row."""
        return np.concatenate([np.empty(0), *(segment.lengths for segment in self.segments)])

    @cached_property
    def page_lengths(self) -> np.ndarray:
        return np.bincount(self.pages, self.lengths[self.rows], self.page_count)

    @cached_property
    def in_pages(self) -> csr_array:
        """How often each row is in each page."""
        places = self.rows.astype(np.int32), self.pages.astype(np.int32)
        shape = len(self.lengths), self.page_count
        return csr_array((np.ones(len(self.rows), np.float32), places), shape)

    @cached_property
    def _firsts(self) -> list[np.int32]:
        """The first row of each segment."""
        return list(np.cumsum([0, *map(len, self.segments)], dtype=np.int32))

    def postings(self, terms: np.ndarray) -> Postings:
        """How often each term, given by its hash, is in each row."""
        by_term = zip(*(segment.spans(terms) for segment in self.segments), strict=True)
        parts = [part for spans in by_term for part in zip(self.segments, spans, strict=True)]
        rows = [np.empty(0, np.uint16), *(segment.rows[span] for segment, span in parts)]
        counts = [np.empty(0, np.uint8), *(segment.counts[span] for segment, span in parts)]
        sizes = np.array(list(map(len, rows[1:])), int).reshape(len(terms), len(self.segments))
        documents = np.array(self._firsts[:-1] * len(terms), np.int32).repeat(sizes.ravel())
        documents += np.concatenate(rows)
        offsets = np.append(0, np.cumsum(sizes.sum(axis=1))).astype(np.int32)
        return Postings(np.concatenate(counts).astype(np.float32), documents, offsets)

    def uses(self, terms: np.ndarray, counted: np.ndarray, enough: float) -> np.ndarray:
        """How many of the `counted` rows have each term. It may stop counting at `enough`."""
        found = np.zeros(len(terms), np.int64)
        for segment, first in zip(self.segments, self._firsts, strict=False):
            own, lacking = counted[first : first + len(segment)], np.flatnonzero(found < enough)
            for n, span in zip(lacking, segment.spans(terms[lacking]), strict=True):
                if span.stop > span.start:
                    found[n] += np.count_nonzero(own.take(segment.rows[span]))
        return found

    def by_page(self, postings: Postings) -> Postings:
        """The same terms' counts in each page."""
        shape = len(postings.offsets) - 1, len(self.lengths)
        rows = csr_array((postings.counts, postings.documents, postings.offsets), shape)
        pages = rows @ self.in_pages
        return Postings(pages.data, pages.indices, pages.indptr)

    @property
    def dimensions(self) -> int:
        return self.segments[0].vectors.shape[1] if self.segments else 0

    def products(self, vector: np.ndarray) -> np.ndarray:
        """The dot product of each place with a vector."""
        query, scale = quantize(vector[None])
        products = [
            np.asarray(simsimd.cdist(query, segment.vectors, metric="dot", out_dtype="float32"))[0]
            * segment.scales
            for segment in self.segments
        ]
        return np.concatenate(products).take(self.rows) * scale

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        found = np.empty((len(rows), self.dimensions), np.float32)
        for segment, first in zip(self.segments, self._firsts, strict=False):
            inside = (first <= rows) & (rows < first + len(segment))
            own = rows[inside] - first
            found[inside] = segment.vectors[own] * segment.scales[own, None]
        return found

    def vector_sums(self, pages: np.ndarray) -> np.ndarray:
        """The sum of the vectors of each of the pages.

        It is added up in whole numbers, so the order of the rows leaves no trace in its last bits.
        """
        uses = self.in_pages[:, pages]
        sums = np.zeros((len(pages), self.dimensions))
        for segment, first in zip(self.segments, self._firsts, strict=False):
            part = uses[first : first + len(segment)]
            rows = np.flatnonzero(np.diff(part.indptr))
            scales = np.rint(segment.scales[rows] * FIXED_POINT)
            sums += (part[rows].astype(np.float64) * scales[:, None]).T @ segment.vectors[rows]
        return sums / FIXED_POINT


def segments_of(texts: Sequence[str]) -> list[Segment]:
    """Segments without vectors."""
    vocabulary = Vocabulary()
    return [Segment.counted(count_terms(some, vocabulary)) for some in batches(texts, BATCH)]


def _should_merge(older: int, newer: int) -> bool:
    """Sizes fall by half along the list, so a row is merged only a few times."""
    return older < 2 * newer and older + newer <= MAX_ROWS
