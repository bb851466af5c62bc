"""Finds needles in a stretch of text, with StringZilla or NumPy."""

import math
from functools import cached_property, lru_cache

import numpy as np
import stringzilla

from fsserver.shell.grep.needles import CASE_BIT, Needle, Slot
from fsserver.shell.grep.text import BLOCK, NONE, Text

CROWDED = 400
"""With a find in every so many bytes, NumPy is quicker than an object for each."""


class TextWindow:
    """Runs of whole lines, side by side and after a newline."""

    def __init__(self, text: Text, runs: list[tuple[int, int]]) -> None:
        self.runs = runs
        whole = memoryview(text.data)
        if runs[1:] or not runs[0][0]:
            self.data = memoryview(b"".join([b"\n", *(whole[start:end] for start, end in runs)]))
        else:
            self.data = whole[runs[0][0] - 1 : runs[0][1]]
        self.array = np.frombuffer(self.data, np.uint8)

    def _in_text(self, at: np.ndarray) -> np.ndarray:
        """Positions in the window as positions in the text."""
        if len(self.runs) == 1:
            return at + (self.runs[0][0] - 1)
        starts, ends = np.array(self.runs).T
        reached = np.cumsum(ends - starts) + 1
        return at + (ends - reached)[reached.searchsorted(at, "right")]

    def find(self, needle: Needle, crowded: set[Needle]) -> tuple[np.ndarray, np.ndarray]:
        """Where in the text matches start, and which of them are in doubt.

        A needle with many finds is added to `crowded`, and from then on looked for with NumPy.
        """
        slots, (offset, literal, bit) = needle.slots, needle.literal
        lead = int(slots[0].side < 0)  # The byte before the match, if the needle looks at it.
        last = len(self.array) - len(slots)
        order = sorted(range(len(slots)), key=lambda n: slots[n].share)
        if len(literal) > 2 and needle not in crowded:
            at = self._by_literal(self._lowered if bit else self.data, literal) - offset
            if len(at) * CROWDED > last:
                crowded.add(needle)
            done = list(range(offset, offset + len(literal)))
            at = at[(at >= 0) & (at <= last)] if len(at) and len(done) < len(slots) else at
            done = [n for n in done if not bit or len(slots[n].allowed) == 2]
        else:
            # The two rarest slots are compared everywhere, and a third if they leave many finds.
            common = math.prod(slots[n].share for n in order[:2]) > 5e-4
            done = order[: 3 if common else 2]
            done = [n for n in done if n == done[0] or len(_ranges(slots[n].allowed)) < 4]
            at = self._by_masks([(n, slots[n]) for n in done], last + 1)
        for n in order:
            if n not in done and len(at):
                at = at[_table(slots[n].allowed)[self.array[n:][at]]]
        if len(at) and at[0] == 0 and not lead:
            at = at[1:]  # The newline in front is no part of the window.
        doubt = np.zeros(len(at), bool)
        for n, slot in enumerate(slots):
            if slot.wide and len(at):
                doubt |= self.array[n:][at] > 127
        return self._in_text(at + lead), doubt

    @cached_property
    def _lowered(self) -> memoryview:
        return (self.array | CASE_BIT).data

    def _by_literal(self, data: memoryview, literal: bytes) -> np.ndarray:
        pieces = stringzilla.Str(data).split(literal)
        sizes = np.fromiter(map(len, pieces), np.int64, len(pieces) - 1)
        return np.cumsum(sizes + len(literal)) - len(literal)

    def _by_masks(self, slots: list[tuple[int, Slot]], count: int) -> np.ndarray:
        found = [NONE]
        for low in range(0, count, BLOCK):
            high = min(low + BLOCK, count)
            mask, *more = (_mask(self.array[low + n : high + n], slot.allowed) for n, slot in slots)
            for each in more:
                mask &= each
            found.append(mask.nonzero()[0] + low)
        return np.concatenate(found)


def _mask(array: np.ndarray, allowed: bytes) -> np.ndarray:
    mask, *more = (
        array == low if low == high else array - low <= high - low for low, high in _ranges(allowed)
    )
    for each in more:
        mask |= each
    return mask


@lru_cache(1024)
def _table(allowed: bytes) -> np.ndarray:
    table = np.zeros(256, bool)
    table[list(allowed)] = True
    return table


@lru_cache(1024)
def _ranges(allowed: bytes) -> list[tuple[int, int]]:
    lows = [byte for byte in allowed if not byte or byte - 1 not in allowed]
    highs = [byte for byte in allowed if byte == 255 or byte + 1 not in allowed]
    return list(zip(lows, highs, strict=True))
