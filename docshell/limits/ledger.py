"""The tallies of all of a site's servers.

Each process has an entry of its own for each day, named `DAY.PROCESS`, so writers need no lock.
"""

from typing import Protocol

import msgspec

from agent.chat.database import Database
from docshell.limits.tally import Tally
from store.backends.records import Record, Records

SCHEMA = "CREATE TABLE IF NOT EXISTS docshell_usage (entry TEXT PRIMARY KEY, tally TEXT NOT NULL);"
COLLECTION = "usage"


class Ledger(Protocol):
    """Every method blocks, and raises DocshellError or ChatError."""

    def read(self, day: str = "") -> dict[str, Tally]:
        """The entries of that day, or of all days."""

    def write(self, entry: str, tally: Tally) -> None: ...

    def close(self) -> None: ...


class DatabaseLedger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, day: str = "") -> dict[str, Tally]:
        sql = "SELECT entry, tally FROM docshell_usage WHERE entry LIKE ?"
        return {entry: _decoded(text) for entry, text in self._database.run(sql, [f"{day}%"])}

    def write(self, entry: str, tally: Tally) -> None:
        self._database.run(
            "INSERT INTO docshell_usage VALUES (?, ?)"
            " ON CONFLICT (entry) DO UPDATE SET tally = excluded.tally",
            [entry, _encoded(tally)],
        )

    def close(self) -> None:
        self._database.close()


class StoreLedger:
    def __init__(self, records: Records) -> None:
        self._records = records

    def read(self, day: str = "") -> dict[str, Tally]:
        entries = [entry for entry in self._records.ids(COLLECTION) if entry.startswith(day)]
        found = self._records.get(COLLECTION, entries)
        return {entry: _decoded(record.text) for entry, record in found.items()}

    def write(self, entry: str, tally: Tally) -> None:
        self._records.put(COLLECTION, [Record(entry, _encoded(tally))], 0)

    def close(self) -> None:
        """A remote store keeps nothing open."""


def _encoded(tally: Tally) -> str:
    return msgspec.json.encode(tally).decode()


def _decoded(text: str) -> Tally:
    return msgspec.json.decode(text, type=Tally)
