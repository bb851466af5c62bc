"""Counts the words of many texts, without an object for each use of a word."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy.sparse import csr_array

SHORT = 8
"""A word of at most so many bytes is one number. Five in six words are."""
MASKS = np.array([*((1 << 8 * size) - 1 for size in range(SHORT + 1)), 0], np.uint64)
SPREAD = np.uint64(0x9E3779B97F4A7C15)
STEP = 1 << 14
"""Words looked up at a time, so that other threads get the interpreter in between."""


def count_words(texts: Sequence[bytes]) -> tuple[csr_array, list[bytes]]:
    """How often each word (a column) is in each text (a row), and the words.

    Spaces divide the words, which have no control characters.
    """
    data = b" ".join([b"", *texts, b" " * SHORT])
    inside = np.frombuffer(data, np.uint8) != ord(" ")
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    keys = np.ndarray(len(data) - SHORT + 1, "<u8", data, strides=(1,))[starts]
    keys &= MASKS.take(ends - starts, mode="clip")

    # Short words take the slots of a table. Long ones, and those that lose their slot, are left.
    bits = min(len(keys).bit_length() + 1, 18)
    slots = (keys * SPREAD >> np.uint64(64 - bits)).view(np.int64)
    table = np.zeros(1 << bits, "<u8")
    table[slots] = keys
    table[0] = 0
    left = np.flatnonzero((table.take(slots) != keys) | (slots == 0))
    words: list[bytes] = table[table > 0].view(f"S{SHORT}").tolist()
    columns = (np.cumsum(table > 0, dtype=np.int32) - 1).take(slots)

    numbers: dict[bytes, int] = defaultdict(count(len(words)).__next__)
    for some in np.split(left, range(STEP, len(left), STEP)):
        spans = zip(starts[some].tolist(), ends[some].tolist(), strict=True)
        columns[some] = [numbers[data[start:end]] for start, end in spans]
    words += numbers
    offsets = starts.searchsorted(np.cumsum([0, *(len(text) + 1 for text in texts)]))
    entries = np.ones_like(columns), columns, offsets.astype(np.int32)
    return csr_array(entries, (len(texts), len(words))), words
