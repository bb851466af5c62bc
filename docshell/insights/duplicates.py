"""Pages that say nearly the same thing, found without comparing every pair."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from store.page import Page

ALIKE = 0.8
SHORTEST = 200
SHINGLE = 16
BANDS, ROWS = 32, 6
# Pages made from one template crowd a bucket without being duplicates.
BUCKET = 16
# A sketch's estimate has a standard deviation of about 0.03.
SLACK = 0.1
MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
EDGES = np.arange(BANDS * ROWS, dtype=np.uint64) * np.uint64(2**64 // (BANDS * ROWS))


@dataclass(frozen=True)
class Duplicates:
    files: list[str]
    similarity: float
    """The least that a page has in common with the first, from 0 to 1."""


def near_duplicates(pages: Iterable[Page], read: Callable[[str], bytes]) -> list[Duplicates]:
    """Largest group first. Old versions, and translations of one page, are meant to be alike."""
    firsts: list[Page] = []
    sketches: list[np.ndarray] = []
    buckets: dict[int, list[int]] = {}
    copies: dict[str, dict[str, float]] = {}
    for page in pages:
        if page.archived or not len(own := shingles(read(page.path))):
            continue
        # The least hash in each part of the range: MinHash with one permutation.
        sketch = own[np.searchsorted(own, EDGES) % len(own)]
        keys = sketch.reshape(ROWS, BANDS).sum(axis=0).tolist()
        for n in sorted({n for key in keys for n in buckets.get(key, ())}):
            first = firsts[n]
            if np.count_nonzero(sketches[n] == sketch) < (ALIKE - SLACK) * len(sketch):
                continue
            if (similarity := jaccard(own, shingles(read(first.path)))) >= ALIKE:
                if not page.family or page.family != first.family:
                    copies.setdefault(first.path, {})[page.path] = similarity
                break
        else:
            for key in keys:
                if len(bucket := buckets.setdefault(key, [])) < BUCKET:
                    bucket.append(len(firsts))
            firsts.append(page)
            sketches.append(sketch)
    groups = [
        Duplicates([first, *others], round(min(others.values()), 2))
        for first, others in copies.items()
    ]
    return sorted(groups, key=lambda group: (-len(group.files), -group.similarity))


def shingles(text: bytes) -> np.ndarray:
    """The sorted hashes of every run of 16 bytes, which suits any script. A stub has none."""
    text = b" ".join(bytes(text).lower().split())
    if len(text) < SHORTEST:
        return np.empty(0, np.uint64)
    words = np.ndarray(len(text) - 7, "<u8", text, strides=1)
    left, right = words[: -SHINGLE // 2] * MIXERS[0], words[SHINGLE // 2 :]
    hashes = np.sort(((left ^ (left >> np.uint64(32))) + right) * MIXERS[1])
    return hashes[np.append(True, hashes[1:] != hashes[:-1])]


def jaccard(one: np.ndarray, other: np.ndarray) -> float:
    shared = len(np.intersect1d(one, other, assume_unique=True))
    return shared / (len(one) + len(other) - shared)
