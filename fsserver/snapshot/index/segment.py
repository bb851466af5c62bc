"""An immutable run of indexed chunks. A revision shares nearly all segments with the last."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from fsserver.snapshot.index.terms import TermCounts, count_terms


@dataclass(frozen=True, eq=False)
class Segment:
    terms: np.ndarray
    """Sorted hashes. Term n is in `rows[offsets[n]:offsets[n + 1]]`, `counts` times each.

    The rows of each term are in order.
    """
    offsets: np.ndarray
    rows: np.ndarray
    counts: np.ndarray
    lengths: np.ndarray
    """The number of terms in each row."""
    vectors: np.ndarray
    """Each row's unit vector is its int8 `vectors` times its `scales`. No columns if unknown."""
    scales: np.ndarray

    def __len__(self) -> int:
        return len(self.lengths)

    @classmethod
    def of(cls, texts: Sequence[str], vectors: np.ndarray | None = None) -> "Segment":
        return cls.counted(count_terms(texts), vectors)

    @classmethod
    def counted(cls, found: TermCounts, vectors: np.ndarray | None = None) -> "Segment":
        terms, counts = found
        return cls(
            terms,
            counts.indptr.astype(np.int32),
            counts.indices.astype(np.uint16),
            np.minimum(counts.data, 255).astype(np.uint8),
            counts.sum(axis=0).astype(np.float32),
            *quantize(np.empty((counts.shape[1], 0), np.float32) if vectors is None else vectors),
        )

    @classmethod
    def merged(cls, segments: Sequence["Segment"], keep: np.ndarray) -> "Segment":
        """The segments' rows in order, without those that `keep` leaves out."""

        def joined(field: str) -> np.ndarray:
            return np.concatenate([getattr(segment, field) for segment in segments])

        terms, places = np.unique(joined("terms"), return_inverse=True)
        sizes = np.concatenate([np.diff(segment.offsets) for segment in segments])
        firsts = np.cumsum([0, *map(len, segments)], dtype=np.int32)
        rows = np.concatenate([s.rows + first for s, first in zip(segments, firsts, strict=False)])
        entries = joined("counts"), (np.repeat(places.astype(np.int32), sizes), rows)
        counts = coo_array(entries, (len(terms), len(keep))).tocsr()[:, np.flatnonzero(keep)]
        counts.sort_indices()
        used = np.diff(counts.indptr) > 0
        return cls(
            terms[used],
            counts.indptr[np.append(used, True)].astype(np.int32),
            counts.indices.astype(np.uint16),
            counts.data,
            *(joined(field)[keep] for field in ("lengths", "vectors", "scales")),
        )

    def spans(self, terms: np.ndarray) -> list[slice]:
        """Where in `rows` and `counts` each term is."""
        lows = self.offsets[self.terms.searchsorted(terms, "left")]
        highs = self.offsets[self.terms.searchsorted(terms, "right")]
        return list(map(slice, lows.tolist(), highs.tolist()))


def quantize(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A quarter of the memory, and products that are exact whatever the order of the sum."""
    scales = np.abs(vectors).max(axis=1, initial=1e-9).astype(np.float32) / 127
    return np.rint(vectors / scales[:, None]).astype(np.int8), scales
