"""What we do with embedded Chroma's files, behind its client's back.

Reading: the client takes most of a second to import, and loads a collection's whole vector index
before it answers anything, while ids and text lie in two SQLite tables, and vectors in the saved
index and the log of the writes since.

Guarding: Chroma rewrites a vector index in place, so a kill at that moment leaves a collection
that never opens again. It notes in SQLite how far the index goes only afterwards, and keeps its
log until then. So the index is copied before such a write, and put back if the note never came.
"""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from store.backends.chroma import FLUSH_EVERY
from store.backends.chroma_vectors import SavedIndex
from store.backends.records import Record

SEGMENT = """
SELECT segments.id, collections.id, coalesce(max_seq_id.seq_id, 0)
FROM collections JOIN segments ON segments.collection = collections.id
LEFT JOIN max_seq_id ON max_seq_id.segment_id = segments.id
WHERE collections.name = ? AND segments.scope = ?
"""
SAVED = "SELECT coalesce(max(seq_id), 0) FROM max_seq_id WHERE segment_id = ?"
LOGGED = "SELECT count(*) FROM embeddings_queue WHERE seq_id > ? AND topic LIKE '%' || ?"
UNSAVED = """
SELECT operation, id, vector FROM embeddings_queue
WHERE seq_id > ? AND topic LIKE '%' || ? ORDER BY seq_id
"""
ADD, DELETE = 0, 3
IDS = "SELECT embedding_id FROM embeddings WHERE segment_id = ?"
COUNT = "SELECT count(*) FROM embeddings WHERE segment_id = ?"
READY = "SELECT 1 FROM sqlite_master WHERE name = 'collections'"
RECORDS = """
SELECT embedding_id,
  (SELECT string_value FROM embedding_metadata WHERE id = e.id AND key = 'chroma:document'),
  (SELECT string_value FROM embedding_metadata WHERE id = e.id AND key = 'note')
FROM embeddings AS e WHERE segment_id = ? AND embedding_id IN (SELECT value FROM json_each(?))
"""


class ChromaFiles:
    """Use it only under the store's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = folder / "chroma.sqlite3"
        self._copies = folder / "before-write"
        self._ids: dict[str, tuple[object, frozenset[str]]] = {}
        self._index: tuple[str, int, SavedIndex] | None = None
        self._reader: sqlite3.Connection | None = None

    def close(self) -> None:
        """Before the lock is given up, on the thread that has read."""
        reader, self._reader = self._reader, None
        if reader:
            reader.close()

    def collections(self) -> list[str]:
        if not self.database.exists() or not self._select(READY):
            return []
        return [name for (name,) in self._select("SELECT name FROM collections")]

    def is_behind(self, name: str) -> bool:
        """Whether a write was logged just before a kill, and is not in the tables yet."""
        [(_, collection, applied)] = self._select(SEGMENT, name, "METADATA")
        return self._select(LOGGED, applied, collection) != [(0,)]

    def ids(self, name: str) -> frozenset[str]:
        """Read again only if the collection's place in the log, or its size, has changed."""
        [(segment, _, applied)] = self._select(SEGMENT, name, "METADATA")
        version = segment, applied, self._select(COUNT, segment)
        if name not in self._ids or self._ids[name][0] != version:
            self._ids[name] = version, frozenset([id for (id,) in self._select(IDS, segment)])
        return self._ids[name][1]

    def get(self, name: str, ids: Sequence[str]) -> dict[str, Record]:
        [(segment, _, _)] = self._select(SEGMENT, name, "METADATA")
        rows = self._select(RECORDS, segment, json.dumps(list(ids)))
        return {id: Record(id, text or "", note or "") for id, text, note in rows}

    def vectors(self, name: str, ids: Sequence[str]) -> dict[str, np.ndarray]:
        [(segment, collection, saved)] = self._select(SEGMENT, name, "VECTOR")
        wanted = set(ids)
        log = [entry for entry in self._select(UNSAVED, saved, collection) if entry[1] in wanted]
        # The chunks of an edit are all in the log, and then the index need not be read.
        wanted -= {id for operation, id, _ in log if operation != ADD}
        found = self._saved_index(segment, saved).vectors(wanted) if saved and wanted else {}
        for operation, id, vector in log:
            if operation == DELETE:
                found.pop(id, None)
            elif operation != ADD or id not in found:
                found[id] = np.frombuffer(vector, "<f4")
        return found

    @contextmanager
    def guard(self, name: str, records: int) -> Iterator[None]:
        """Around a call that writes so many records. After a kill, a read may save too."""
        [(segment, collection, saved)] = self._select(SEGMENT, name, "VECTOR")
        if self._select(LOGGED, saved, collection)[0][0] + records >= FLUSH_EVERY:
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
            with closing(self._connect("rw")) as connection:
                connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        for copy in self._copies.glob("*.*") if self._copies.exists() else ():
            segment, saved = copy.name.split(".")
            if self._select(SAVED, segment) == [(int(saved),)]:
                shutil.rmtree(self.folder / segment, ignore_errors=True)
                copy.rename(self.folder / segment)
        self._forget_copies()

    def forget(self, name: str) -> None:
        """After a collection is deleted. Chroma leaves its index on disk."""
        self._ids.pop(name, None)
        live = {id for (id,) in self._select("SELECT id FROM segments")}
        for header in self.folder.glob("*/header.bin"):
            if header.parent.name not in live:
                shutil.rmtree(header.parent)

    def _saved_index(self, segment: str, saved: int) -> SavedIndex:
        """A load asks for several batches of one collection in a row."""
        if not self._index or self._index[:2] != (segment, saved):
            self._index = segment, saved, SavedIndex(self.folder / segment)
        return self._index[2]

    def _forget_copies(self) -> None:
        if not self._copies.exists():
            return
        # Renamed first, so that half a copy is never taken for a whole one.
        for copy in self._copies.glob("*.*"):
            copy.rename(self._copies / "partial")
        shutil.rmtree(self._copies)

    def _select(self, query: str, *values: object) -> list[Any]:
        self._reader = self._reader or self._connect("ro")
        return self._reader.execute(query, values).fetchall()

    def _connect(self, mode: str) -> sqlite3.Connection:
        return sqlite3.connect(f"{self.database.absolute().as_uri()}?mode={mode}", uri=True)
