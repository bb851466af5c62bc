"""BM25, with term weights from chosen documents alone."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

B = 0.75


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
        return cls(copies.astype(np.float32), size, k1, damping.astype(np.float32))

    def bm25(self, counts: csr_array, weights: np.ndarray) -> np.ndarray:
        """Each document's score, given how often each term of the query (a row) is in it."""
        parts = counts.indices, counts.indptr
        found = csr_array((np.ones_like(counts.data), *parts), counts.shape) @ self.copies
        rarity = np.log((self.size + 1) / np.maximum(found, 1), dtype=np.float64)
        saturated = counts.data / (counts.data + self.damping.take(counts.indices))
        weights = (rarity * weights * (self.k1 + 1)).astype(np.float32)
        return csr_array((saturated, *parts), counts.shape).T @ weights
