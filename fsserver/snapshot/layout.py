"""All of a revision's text in one buffer, and where each page and chunk lies in it."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count, pairwise

import numpy as np

from store.page import Page

STEP = 1 << 20
"""Bytes copied at a time, since no other thread can run during a copy."""


def chunk_ids(pages: Iterable[Page]) -> list[str]:
    return list(chain.from_iterable(page.chunks for page in pages))


@dataclass(frozen=True, eq=False)
class Layout:
    text: bytes
    ids: Sequence[str]
    """The chunk at each place, page after page."""
    starts: np.ndarray
    ends: np.ndarray
    """The chunk at place n is `text[starts[n]:ends[n]]`."""
    firsts: np.ndarray
    """The places of page n are `firsts[n]` up to `firsts[n + 1]`."""
    page_starts: np.ndarray
    page_ends: np.ndarray

    @classmethod
    def of(cls, ids: Sequence[str], texts: Iterable[str]) -> "Layout":
        """Loose chunks, in no page."""
        buffer = io.BytesIO()
        edges = np.cumsum([0, *(buffer.write(text.encode()) for text in texts)])
        none = np.empty(0, np.int64)
        return cls(buffer.getvalue(), ids, edges[:-1], edges[1:], np.zeros(1, np.int64), none, none)

    @classmethod
    def arranged(
        cls, pages: Sequence[Page], sources: Sequence["Layout"], taken: np.ndarray
    ) -> "Layout":
        """The pages, cut from the sources. `taken` is each chunk's place among all of those."""
        ids = chunk_ids(pages)
        owners = np.repeat(np.arange(len(sources)), [len(source.ids) for source in sources])[taken]
        lows = np.concatenate([source.starts for source in sources])[taken]
        highs = np.concatenate([source.ends for source in sources])[taken]
        closed = np.concatenate([source.closed for source in sources])[taken]

        sizes = np.array([len(page.chunks) for page in pages], np.int64)
        firsts = np.append(0, np.cumsum(sizes))
        padded = (sizes == 0) | ~np.append(False, closed)[firsts[1:]]
        pads = np.append(0, np.cumsum(padded))
        edges = np.append(0, np.cumsum(highs - lows))
        starts = edges[:-1] + np.repeat(pads[:-1], sizes)

        # Neighbours that were neighbours before are copied as one run.
        moves = starts - lows
        breaks = np.flatnonzero(
            (np.diff(moves) != 0) | (np.diff(owners) != 0) | (lows[1:] != highs[:-1])
        )
        buffer = io.BytesIO()
        for first, after in pairwise([0, *(breaks + 1).tolist(), len(ids)] if ids else []):
            buffer.write(b"\n" * (starts[first] - buffer.tell()))
            run = memoryview(sources[owners[first]].text)[lows[first] : highs[after - 1]]
            for offset in range(0, len(run), STEP):
                buffer.write(run[offset : offset + STEP])
        buffer.write(b"\n" * (edges[-1] + pads[-1] - buffer.tell()))

        bounds = edges[firsts[:-1]] + pads[:-1], edges[firsts[1:]] + pads[:-1]
        return cls(buffer.getvalue(), ids, starts, starts + highs - lows, firsts, *bounds)

    def find(self, ids: Sequence[str]) -> np.ndarray:
        """A place of each chunk, or -1."""
        wanted = map(set(ids).__contains__, self.ids)
        places = {self.ids[place]: place for place in compress(count(), wanted)}
        return np.fromiter((places.get(id, -1) for id in ids), np.int64, len(ids))

    @property
    def closed(self) -> np.ndarray:
        """Whether the chunk at each place ends in a newline."""
        last = np.frombuffer(self.text or b" ", np.uint8)[self.ends - 1]
        return (last == ord("\n")) & (self.ends > self.starts)

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of chunks in each page."""
        return np.diff(self.firsts)

    def per_page(self, operation: np.ufunc, values: np.ndarray, start: float = 0) -> np.ndarray:
        """Reduces a value for each place to one for each page."""
        result = np.full(len(self.sizes), start, values.dtype)
        operation.at(result, self.pages, values)
        return result

    @cached_property
    def pages(self) -> np.ndarray:
        """The page of each place."""
        return np.repeat(np.arange(len(self.firsts) - 1), self.sizes)
