"""Many short pieces of bytes, cut and joined without an object for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

FEW = 200
"""So many pieces are joined sooner by Python than NumPy is set up."""


@dataclass(frozen=True)
class Pieces:
    data: bytes
    starts: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, items: Sequence[bytes]) -> "Pieces":
        sizes = np.fromiter(map(len, items), np.int64, len(items))
        return cls(b"".join(items), np.cumsum(sizes) - sizes, sizes)

    def __getitem__(self, which: np.ndarray | slice) -> "Pieces":
        return Pieces(self.data, self.starts[which], self.sizes[which])

    def __len__(self) -> int:
        return len(self.sizes)

    def tolist(self) -> list[bytes]:
        data, ends = self.data, (self.starts + self.sizes).tolist()
        return [data[start:end] for start, end in zip(self.starts.tolist(), ends, strict=True)]

    def unterminated(self) -> list[bytes]:
        """Without the last byte of each."""
        return Pieces(self.data, self.starts, self.sizes - 1).tolist()

    def copy_to(self, target: bytearray, places: np.ndarray) -> None:
        """NumPy copies only items of one size. But any piece of 8 to 15 bytes is its first 8 and
        its last 8, so two copies do for each power of two."""
        powers = np.frexp(self.sizes)[1].astype(np.uint8)
        order = powers.argsort(kind="stable")
        starts, sizes, places = self.starts[order], self.sizes[order], places[order]
        for power, (low, high) in enumerate(pairwise(np.cumsum(np.bincount(powers)).tolist())):
            if low < high:
                ours, theirs = (_items(each, 1 << power) for each in (self.data, target))
                at, to, rest = starts[low:high], places[low:high], sizes[low:high] - (1 << power)
                theirs[to] = ours[at]
                if rest.any():
                    theirs[to + rest] = ours[at + rest]


def joined(columns: Sequence[Pieces]) -> bytes:
    """The first piece of each column, then the second of each, and so on."""
    if len(columns[0]) <= FEW:
        return b"".join(map(b"".join, zip(*map(Pieces.tolist, columns), strict=True)))
    sizes = sum((column.sizes for column in columns[1:]), columns[0].sizes)
    places, target = np.cumsum(sizes) - sizes, bytearray(int(sizes.sum()))
    for column in columns:
        column.copy_to(target, places)
        places += column.sizes
    return bytes(target)


def _items(data: bytes | bytearray, size: int) -> np.ndarray:
    """Item n is the `size` bytes from byte n on."""
    return np.ndarray(len(data) - size + 1, f"V{size}", data, strides=(1,))
