"""The two things we do with embedded Chroma's files, behind its client's back.

Listing: the client loads a collection's whole vector index before it answers anything, while
the ids lie in one SQLite index.

Guarding: Chroma rewrites a vector index in place, so a kill at that moment leaves a collection
that never opens again. It notes in SQLite how far the index goes only afterwards, and keeps its
log until then. So the index is copied before such a write, and put back if the note never came.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from store.chroma import FLUSH_EVERY

SEGMENT = """
SELECT segments.id, collections.id, coalesce(max_seq_id.seq_id, 0)
FROM collections JOIN segments ON segments.collection = collections.id
LEFT JOIN max_seq_id ON max_seq_id.segment_id = segments.id
WHERE collections.name = ? AND segments.scope = ?
"""
SAVED = "SELECT coalesce(max(seq_id), 0) FROM max_seq_id WHERE segment_id = ?"
LOGGED = "SELECT id, operation FROM embeddings_queue WHERE seq_id > ? AND topic LIKE '%' || ?"
IDS = "SELECT embedding_id FROM embeddings WHERE segment_id = ?"
DELETE = 3


class ChromaFiles:
    """Use it only under the store's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = folder / "chroma.sqlite3"
        self._copies = folder / "before-write"

    def stamp(self) -> tuple[int, int, bytes] | None:
        """Changes with every write: SQLite counts transactions in the file's header."""
        if not self.database.exists():
            return None
        with self.database.open("rb") as file:
            status = self.database.stat()
            return status.st_ino, status.st_ctime_ns, file.read(28)

    def collections(self) -> list[str]:
        if not self._ready():
            return []
        return [name for (name,) in self._select("SELECT name FROM collections")]

    def ids(self, name: str) -> frozenset[str]:
        for segment, collection, applied in self._select(SEGMENT, name, "METADATA"):
            # A delete that was logged just before a kill takes effect at the next opening.
            logged = self._select(LOGGED, applied, collection)
            doomed = [id for id, operation in logged if operation == DELETE]
            ids = frozenset([id for (id,) in self._select(IDS, segment)])
            return ids.difference(doomed) if doomed else ids
        return frozenset()

    @contextmanager
    def guard(self, name: str, records: int) -> Iterator[None]:
        [(segment, collection, saved)] = self._select(SEGMENT, name, "VECTOR")
        if len(self._select(LOGGED, saved, collection)) + records >= FLUSH_EVERY:
            partial = self._copies / "partial"
            partial.mkdir(parents=True)
            if (self.folder / segment).exists():
                shutil.copytree(self.folder / segment, partial, dirs_exist_ok=True)
            partial.rename(self._copies / f"{segment}.{saved}")
        yield
        self._forget_copies()

    def recover(self) -> None:
        """Undoes what a killed or failed write left half done. The client must be closed."""
        if self.database.with_name(f"{self.database.name}-journal").exists():
            # Any read on a writable connection makes SQLite roll its journal back.
            self._select("SELECT count(*) FROM sqlite_master", mode="rw")
        for copy in self._copies.glob("*.*"):
            segment, saved = copy.name.split(".")
            if self._select(SAVED, segment) == [(int(saved),)]:
                shutil.rmtree(self.folder / segment, ignore_errors=True)
                copy.rename(self.folder / segment)
        self._forget_copies()

    def remove_dropped_indexes(self) -> None:
        """Chroma leaves the index of a deleted collection on disk."""
        live = {id for (id,) in self._select("SELECT id FROM segments")}
        for header in self.folder.glob("*/header.bin"):
            if header.parent.name not in live:
                shutil.rmtree(header.parent)

    def _forget_copies(self) -> None:
        # Renamed first, so that half a copy is never taken for a whole one.
        for copy in self._copies.glob("*.*"):
            copy.rename(self._copies / "partial")
        shutil.rmtree(self._copies, ignore_errors=True)

    def _ready(self) -> bool:
        """False until Chroma has made its tables."""
        query = "SELECT 1 FROM sqlite_master WHERE name = 'collections'"
        return self.database.exists() and bool(self._select(query))

    def _select(self, query: str, *values: object, mode: str = "ro") -> list[Any]:
        uri = f"{self.database.absolute().as_uri()}?mode={mode}"
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            return connection.execute(query, values).fetchall()
