"""A buffer of lines, and the files that lie in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import stringzilla

from fsserver.snapshot.snapshot import Snapshot

FIRST_BATCH, LARGEST_BATCH = 1 << 17, 1 << 21
"""Bytes scanned at once: few at first, since `| head` may want no more."""
NONE = np.zeros(0, np.int64)
ODD_CASES = ("ſ".encode(), "ẞ".encode(), b"\xe2\x84", b"\xe1\xb2")
"""Letters, such as the Kelvin sign, that fold to a letter of another length in bytes."""


class Text:
    def __init__(self, data: bytes, terminator: bytes = b"\n") -> None:
        """`data` ends with the terminator, or is empty."""
        self.data, self.terminator = data, terminator
        self.array = np.frombuffer(data, np.uint8)
        step = 1 << 18
        steps = range(0, len(data), step)
        ends = [
            np.flatnonzero(self.array[at : at + step] == terminator[0]) + (at + 1) for at in steps
        ]
        self.starts = np.concatenate([np.zeros(1, np.int64), *ends])
        """Line n, with its terminator, is `data[starts[n]:starts[n + 1]]`."""
        has_nul = terminator != b"\0" and data.find(b"\0") >= 0
        nuls = (np.flatnonzero(self.array[at : at + step] == 0) + at for at in steps if has_nul)
        self.nuls = np.concatenate([NONE, *nuls])

    @cached_property
    def odd_cases(self) -> np.ndarray:
        """Where they are. No needle finds them, so their lines are always checked."""
        whole = stringzilla.Str(self.data)
        found = [
            [piece.offset_within(whole) - 1 for piece in whole.split(odd)[1:]] for odd in ODD_CASES
        ]
        return np.sort(np.array([at for each in found for at in each], np.int64))

    def lines(self, numbers: np.ndarray, ended: bool = False) -> list[bytes]:
        """With their terminators if `ended`."""
        data, starts, ends = self.data, self.starts[numbers], self.starts[numbers + 1] - (not ended)
        return [data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


@dataclass(frozen=True)
class ScannedFiles:
    """Files in ascending order in one text. File n is the lines `range(firsts[n], lasts[n])`."""

    text: Text
    firsts: np.ndarray
    lasts: np.ndarray
    names: Callable[[np.ndarray], list[str]]
    """How the files at these places are printed."""
    pages: Callable[[np.ndarray], list[str]] = lambda places: []
    """The paths of the pages that they come from."""
    walked: bool = False
    """Whether they were found in a folder, and not named."""

    @classmethod
    def single(cls, data: bytes, name: str, terminator: bytes = b"\n") -> "ScannedFiles":
        text = Text(data + terminator * (data[-1:] not in (terminator, b"")), terminator)
        firsts, lasts = np.array([0]), np.array([len(text.starts) - 1])
        return cls(text, firsts, lasts, lambda places: [name] * len(places))

    def batches(self, size: int) -> Iterator["ScannedFiles"]:
        reached = np.cumsum(self.text.starts[self.lasts] - self.text.starts[self.firsts])
        low = 0
        while low < len(reached):
            high = int(reached.searchsorted(reached[low] + size, "right"))
            yield self.part(low, high)
            low, size = high, min(4 * size, LARGEST_BATCH)

    def part(self, low: int, high: int) -> "ScannedFiles":
        return ScannedFiles(
            self.text,
            self.firsts[low:high],
            self.lasts[low:high],
            lambda places: self.names(places + low),
            lambda places: self.pages(places + low),
            self.walked,
        )

    def runs(self) -> list[tuple[int, int]]:
        """The stretches of bytes that the files cover. What lies between is never looked at."""
        gaps = (self.firsts[1:] != self.lasts[:-1]).nonzero()[0]
        at = self.text.starts
        starts = [int(at[self.firsts[0]]), *at[self.firsts[gaps + 1]].tolist()]
        ends = [*at[self.lasts[gaps]].tolist(), int(at[self.lasts[-1]])]
        return [(start, end) for start, end in zip(starts, ends, strict=True) if start < end]

    def first_nuls(self) -> np.ndarray:
        """The offset of each file's first NUL, or -1."""
        starts, ends = self.text.starts[self.firsts], self.text.starts[self.lasts]
        at = self.text.nuls.take(self.text.nuls.searchsorted(starts), mode="clip")
        return np.where((at >= starts) & (at < ends), at - starts, -1)

    def every_line(self) -> np.ndarray:
        return ranges(self.firsts, self.lasts)

    def owners(self, lines: np.ndarray) -> np.ndarray:
        return self.lasts.searchsorted(lines, "right")


def changes(values: np.ndarray) -> np.ndarray:
    """Which values differ from the one before. The first does."""
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def ranges(firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """Every `range(first, last)`, joined."""
    sizes = lasts - firsts
    return np.repeat(lasts - np.cumsum(sizes), sizes) + np.arange(sizes.sum())


_built: WeakKeyDictionary[Snapshot, tuple[Text, np.ndarray, np.ndarray]] = WeakKeyDictionary()


def text_of(snapshot: Snapshot) -> tuple[Text, np.ndarray, np.ndarray]:
    """A snapshot's text, and where each page's lines begin and end."""
    if snapshot not in _built:
        text = Text(snapshot.text)
        firsts, lasts = (text.starts.searchsorted(at) for at in (snapshot.starts, snapshot.ends))
        _built[snapshot] = text, firsts, lasts
    return _built[snapshot]
