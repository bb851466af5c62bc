"""All that a database must offer to be the store. The logic above it is written once."""

from collections.abc import Iterator, Sequence, Set
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

T = TypeVar("T")

# Chroma Cloud's default quotas, in bytes. They hold for every database.
MAX_TEXT = 16_384
MAX_NOTE = 4_096


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    text: str = ""
    note: str = ""
    """A second string, which no database indexes for search."""


class Records(Protocol):
    """Named collections of records, under the configured prefix.

    Every method is thread-safe, takes any number of ids, raises StoreError when the database
    fails, and sees all writes that have returned. A missing collection reads as empty, and is
    made by the first write.
    """

    def session(self) -> AbstractContextManager[object]:
        """Groups calls, for a database that is costly to open. Re-entrant."""

    def collections(self) -> list[str]: ...

    def drop(self, collection: str) -> None: ...

    def ids(self, collection: str) -> Set[str]: ...

    def get(self, collection: str, ids: Sequence[str]) -> dict[str, Record]:
        """Those that exist."""

    def vectors(
        self, collection: str, ids: Sequence[str], verify: bool = False
    ) -> dict[str, np.ndarray]:
        """The float32 vectors of those that exist. `verify` takes no shortcut past any damage."""

    def put(
        self,
        collection: str,
        records: Sequence[Record],
        epoch: int,
        vectors: np.ndarray | None = None,
    ) -> None:
        """Writes or replaces the records, marked with `epoch` (a 64-bit integer)."""

    def add(self, collection: str, record: Record, epoch: int) -> None:
        """Writes the record unless its id is taken. Of several rivals, the first one stays."""

    def delete(self, collection: str, ids: Sequence[str], epoch: int) -> None:
        """Removes those last written at `epoch` or before, so a late delete spares newer work."""


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]
