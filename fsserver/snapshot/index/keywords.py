"""BM25, with term weights from chosen documents alone."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

B = 0.5
"""Below the usual 0.75: in docs, a longer text tends to cover more, not to say it at length."""


@dataclass(frozen=True, eq=False)
class Postings:
    """Where a query's terms are: term n is in `documents[offsets[n]:offsets[n + 1]]`.

    Bare arrays, because making a SciPy matrix costs more than scoring a small site.
    """

    counts: np.ndarray
    documents: np.ndarray
    offsets: np.ndarray

    def part(self, first: int, after: int) -> "Postings":
        low, high = self.offsets[first], self.offsets[after]
        offsets = self.offsets[first : after + 1] - low
        return Postings(self.counts[low:high], self.documents[low:high], offsets)

    def within(self, documents: np.ndarray) -> "Postings":
        """Only those in a few documents. Each term's own must be in order, as an index's are."""
        wanted, kept = np.unique(documents).astype(self.documents.dtype), [np.empty(0, np.intp)]
        for low, high in pairwise(self.offsets.tolist()):
            own = self.documents[low:high]
            at = own.searchsorted(wanted)
            kept.append(low + (at[own.take(at, mode="clip") == wanted] if len(own) else at[:0]))
        every = np.concatenate(kept)
        return Postings(self.counts[every], self.documents[every], np.cumsum(list(map(len, kept))))

    def sums(self, values: np.ndarray, size: int) -> np.ndarray:
        """From a value for each posting, one for each of so many documents."""
        found = np.zeros(size, values.dtype)
        np.add.at(found, self.documents, values)
        return found

    def with_pairs(self, pairs: list[int], size: int) -> "Postings":
        """Adds, for each n in `pairs`, a term that is once wherever terms n and n + 1 both are."""
        marks, found, offsets = np.full(size, -1, np.int16), [], self.offsets.tolist()
        for n in pairs:
            marks[self.documents[offsets[n] : offsets[n + 1]]] = n
            following = self.documents[offsets[n + 1] : offsets[n + 2]]
            found.append(following.compress(marks.take(following) == n))
            offsets.append(offsets[-1] + len(found[-1]))
        counts = np.append(self.counts, np.ones(offsets[-1] - len(self.counts), np.float32))
        return Postings(
            counts, np.concatenate([self.documents, *found]), np.array(offsets, np.int32)
        )


@dataclass(frozen=True, eq=False)
class Corpus:
    """Documents as BM25 counts them."""

    copies: np.ndarray
    """How often each document counts: 0 for one outside the view."""
    size: float
    k1: float
    damping: np.ndarray

    @classmethod
    def of(cls, lengths: np.ndarray, copies: np.ndarray, k1: float) -> "Corpus":
        size = float(copies.sum(dtype=np.float64))
        mean = max(float((lengths * copies).sum()), 1) / max(size, 1)
        damping = k1 * (1 - B + B * lengths / mean)
        return cls(copies.astype(np.int32), size, k1, damping.astype(np.float32))

    def frequencies(self, postings: Postings) -> np.ndarray:
        """How many documents have each term."""
        used = np.diff(postings.offsets) > 0
        found, starts = np.zeros(len(used)), postings.offsets[:-1][used]
        found[used] = np.add.reduceat(self.copies.take(postings.documents), starts, dtype=np.int32)
        return found

    def rarity(self, frequencies: np.ndarray) -> np.ndarray:
        """Each term's inverse document frequency. One that is nowhere counts as the rarest."""
        return np.log((self.size + 1) / np.maximum(frequencies, 1))

    def bm25(self, postings: Postings, weights: np.ndarray) -> np.ndarray:
        """Each document's score."""
        return self.scores(postings, weights * self.rarity(self.frequencies(postings)))

    def scores(self, postings: Postings, worth: np.ndarray) -> np.ndarray:
        """The same, if each term's weight times its rarity is at hand."""
        values = self.damping.take(postings.documents)
        values += postings.counts
        np.divide(postings.counts, values, out=values)
        values *= (worth * (self.k1 + 1)).astype(np.float32).repeat(np.diff(postings.offsets))
        return postings.sums(values, len(self.copies))
