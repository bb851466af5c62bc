"""One value with compare-and-swap, on a database whose only atomic step is "add unless taken".

Each version is a record named by its number, and the highest is the value. To replace version n
is to add n + 1, which only one writer can do. A writer that wakes up late adds a number that is
taken, or one that is no longer the highest, and so changes nothing.
"""

import secrets
from collections.abc import Callable

from store.backends.records import Record, Records
from store.errors import StoreError


class VersionedValue:
    def __init__(self, records: Records, collection: str, first: Callable[[], int] = lambda: 1):
        self._records = records
        self._collection = collection
        self._first = first

    def read(self) -> tuple[int, str]:
        """The version's number and the value; (0, "") before the first write."""
        latest = self._read()
        return int(latest.id), latest.text

    def swap(self, number: int, value: str) -> int:
        """Replaces version `number` and returns the new one, or 0 if another writer's is newest."""
        records, next_number = self._records, number + 1 if number else self._first()
        mine = Record(str(next_number), value, note=secrets.token_hex(8))
        with records.session():
            records.add(self._collection, mine, next_number)
            if self._read() != mine:
                return 0
            older = [id for id in records.ids(self._collection) if id != mine.id]
            records.delete(self._collection, older, next_number - 1)
        return next_number

    def _read(self) -> Record:
        with self._records.session():
            for _ in range(20):
                ids = [id for id in self._records.ids(self._collection) if id.isdecimal()]
                if not ids:
                    return Record("0")
                highest = max(ids, key=int)
                # It is gone if it was replaced since the listing.
                if found := self._records.get(self._collection, [highest]):
                    return found[highest]
        raise StoreError(f"The store lists a {self._collection} record that it cannot read.")
