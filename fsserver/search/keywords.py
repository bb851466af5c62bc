"""BM25 of chunks and of whole pages, with term weights from chosen pages alone."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

K1 = 1.2
B = 0.75


@dataclass(frozen=True, eq=False)
class Corpus:
    """Documents as BM25 counts them."""

    copies: np.ndarray
    """How often each document counts: 0 for one outside the view."""
    size: float
    damping: np.ndarray

    @classmethod
    def of(cls, lengths: np.ndarray, copies: np.ndarray) -> "Corpus":
        size = float(copies.sum())
        mean = max(float((lengths * copies).sum()), 1) / max(size, 1)
        damping = K1 * (1 - B + B * lengths / mean)
        return cls(copies.astype(np.float32), size, damping.astype(np.float32))

    def bm25(self, counts: csr_array, weights: np.ndarray) -> np.ndarray:
        """Each document's score, given how often each term of the query (a row) is in it."""
        parts = counts.indices, counts.indptr
        found = csr_array((np.ones_like(counts.data), *parts), counts.shape) @ self.copies
        rarity = np.log((self.size + 1) / np.maximum(found, 1), dtype=np.float64)
        saturated = counts.data * (K1 + 1) / (counts.data + self.damping.take(counts.indices))
        return csr_array((saturated, *parts), counts.shape).T @ (rarity * weights)
