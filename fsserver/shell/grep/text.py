"""A buffer of lines, and the files that lie in it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import stringzilla

from fsserver.shell.grep.pieces import Pieces
from fsserver.snapshot.snapshot import Snapshot

FIRST_BATCH, LARGEST_BATCH = 1 << 17, 1 << 21
"""Bytes scanned at once: few at first, since `| head` may want no more."""
BLOCK = 1 << 18
"""Bytes compared at once: what stays in the processor's cache."""
PART_LINES, PART_BYTES = 8192, 1 << 19
NONE = np.zeros(0, np.int64)
ODD_CASES = ("\N{LATIN SMALL LETTER LONG S}".encode(), "\N{KELVIN SIGN}".encode())
"""The letters beyond ASCII that -i takes for an ASCII one."""
Spelling = Callable[[list[int]], list[str]]
"""How the entries at these places are printed."""


class Text:
    def __init__(self, data: bytes, terminator: bytes = b"\n") -> None:
        """`data` ends with the terminator, or is empty."""
        self.data = data
        self.array = np.frombuffer(data, np.uint8)
        self.starts = np.append(0, self._positions(terminator) + 1)
        """Line n, with its terminator, is `data[starts[n]:starts[n + 1]]`."""
        self.nuls = self._positions(b"\0") if terminator != b"\0" and b"\0" in data else NONE

    def _positions(self, byte: bytes) -> np.ndarray:
        blocks = range(0, len(self.data), BLOCK)
        found = (np.flatnonzero(self.array[at : at + BLOCK] == byte[0]) + at for at in blocks)
        return np.concatenate([NONE, *found])

    @cached_property
    def odd_cases(self) -> np.ndarray:
        """Where they are. No needle finds them, so their lines are always checked."""
        whole = stringzilla.Str(self.data)
        after = (piece for odd in ODD_CASES for piece in whole.split(odd)[1:])
        return np.sort(np.array([piece.offset_within(whole) - 1 for piece in after], np.int64))

    def pieces(self, numbers: np.ndarray) -> Pieces:
        """Those lines, with their terminators."""
        starts = self.starts[numbers]
        return Pieces(self.data, starts, self.starts[numbers + 1] - starts)

    def lines(self, numbers: np.ndarray) -> list[bytes]:
        """Without their terminators."""
        return self.pieces(numbers).unterminated()

    def parts(self, numbers: np.ndarray, count: int = PART_LINES) -> Iterator[slice]:
        """Cuts those lines into parts of a modest size, or of one long line.

        The first has at most `count` lines, and each next one may have four times as many.
        """
        reached, low = np.append(0, np.cumsum(self.pieces(numbers).sizes)), 0
        while low < len(numbers):
            fitting = int(reached.searchsorted(reached[low] + PART_BYTES, "right")) - 1
            high = max(low + 1, min(low + count, fitting))
            yield slice(low, high)
            low, count = high, min(4 * count, PART_LINES)


@dataclass(frozen=True)
class ScannedFiles:
    """Files in ascending order in one text. File n is the lines `range(firsts[n], lasts[n])`."""

    text: Text
    firsts: np.ndarray
    lasts: np.ndarray
    places: np.ndarray
    """Each file's place among the view's entries."""
    spell: Spelling
    paths: Sequence[str] = ()
    """The path at each place. A stream has none."""
    walked: bool = False
    """Whether they were found in a folder, and not named."""

    @classmethod
    def single(cls, data: bytes, name: str, terminator: bytes = b"\n") -> "ScannedFiles":
        text = Text(data + terminator * (data[-1:] not in (terminator, b"")), terminator)
        zero, lasts = np.array([0]), np.array([len(text.starts) - 1])
        return cls(text, zero, lasts, zero, lambda places: [name] * len(places))

    def names(self, which: np.ndarray | slice) -> list[str]:
        return self.spell(self.places[which].tolist())

    def pages(self, which: np.ndarray | slice) -> list[str]:
        return [self.paths[n] for n in self.places[which].tolist() if self.paths]

    def batches(self) -> Iterator["ScannedFiles"]:
        reached = np.cumsum(self.text.starts[self.lasts] - self.text.starts[self.firsts])
        low, size = 0, FIRST_BATCH
        while low < len(reached):
            high = int(reached.searchsorted(reached[low] + size, "right"))
            yield self.part(slice(low, high))
            low, size = high, min(4 * size, LARGEST_BATCH)

    def part(self, which: slice) -> "ScannedFiles":
        firsts, lasts, places = self.firsts[which], self.lasts[which], self.places[which]
        return replace(self, firsts=firsts, lasts=lasts, places=places)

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
