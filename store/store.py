"""The store, as readers see it."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from store.backends.chroma_embedded import EmbeddedChroma
from store.backends.chroma_server import ChromaServer
from store.backends.opensearch import OpenSearch
from store.backends.records import Records
from store.chunk import Chunk
from store.chunk_set import ChunkSet
from store.errors import StoreError
from store.format.head import Carryover, Head, LogEntry, Revision
from store.format.trees import Trees
from store.locking.lease import leased_since, locked_since
from store.locking.versioned_value import VersionedValue
from store.settings import StoreSettings
from store.status import StatusBoard
from store.tree import Tree


def open_store(settings: StoreSettings, data: Path) -> "Store":
    """Touches nothing until it is used."""
    if settings.engine == "opensearch":
        return Store(OpenSearch(settings), settings)
    if settings.url:
        return Store(ChromaServer(settings), settings)
    return Store(EmbeddedChroma(data / "chroma", settings.prefix), settings, data)


class Store:
    def __init__(self, records: Records, settings: StoreSettings, local: Path | None = None):
        """`local` is the data folder, if the store is private to this machine."""
        self.records = records
        self.settings = settings
        self.local = local
        self.trees = Trees(records)
        self.board = StatusBoard(records, local and local / f"{settings.prefix}.status.json")
        self.lock = local and local / f"{settings.prefix}.sync.lock"
        self.lease = VersionedValue(records, "lease")
        # Numbered from the clock, so that a store made anew repeats no number of the old one.
        self.versioned = VersionedValue(records, "head", first=lambda: time.time_ns() // 1_000_000)

    def head(self) -> str | None:
        """The newest revision. Cheap enough to poll."""
        revisions = self.read_head()[1].revisions
        return revisions[0].id if revisions else None

    def read_head(self) -> tuple[int, Head]:
        number, text = self.versioned.read()
        return number, Head.parse(text)

    def syncing_since(self) -> float | None:
        """When the sync that is under way began, in whichever process."""
        return locked_since(self.lock) if self.lock else leased_since(self.lease)

    def reading(self) -> AbstractContextManager[object]:
        """Keeps the embedded store open, and writers out, over several reads."""
        return self.records.session()

    def tree(self, revision: str) -> Tree:
        """Pages of unchanged parts are the same objects from one call to the next."""
        with self.reading():
            head = self.read_head()[1]
            tree, whole = self.trees.read(retained(head, revision))
            self.trees.keep(head)
        if tree is None or not whole:
            raise StoreError(f"The tree of {revision} is damaged. Run `docshell sync --verify`.")
        return tree

    def chunks(self, tree: Tree, ids: Sequence[str]) -> list[Chunk]:
        found = self.find_chunks(tree.chunk_set, ids)
        _require(ids, found)
        return [found[id] for id in ids]

    def vectors(self, tree: Tree, ids: Sequence[str]) -> np.ndarray:
        """Float32 rows in the order of `ids`."""
        found = self.find_vectors(tree.chunk_set, ids)
        _require(ids, found)
        return np.array([found[id] for id in ids], np.float32).reshape(len(ids), -1 if ids else 0)

    def find_chunks(self, chunk_set: ChunkSet, ids: Sequence[str]) -> dict[str, Chunk]:
        """Those that exist and still have the content that their id names."""
        return {
            id: chunk
            for collection, some in chunk_set.split(ids).items()
            for id, record in self.records.get(collection, some).items()
            if id.endswith((chunk := Chunk(record.text, record.note)).checksum)
        }

    def find_vectors(self, chunk_set: ChunkSet, ids: Sequence[str]) -> dict[str, np.ndarray]:
        found = {}
        for collection, some in chunk_set.split(ids).items():
            found.update(self.records.vectors(collection, some))
        return found

    def chunk_ids(self, chunk_set: ChunkSet) -> frozenset[str]:
        with self.reading():
            return frozenset().union(*map(self.records.ids, chunk_set.collections))

    def carryover(self, head: Head) -> Carryover | None:
        """None if it is damaged."""
        return self.trees.value(head.carryover, Carryover) if head.carryover else Carryover()

    def log_entries(self, head: Head) -> list[LogEntry]:
        return self.trees.value(head.log, list[LogEntry]) or []

    def log(self) -> list[dict[str, Any]]:
        """What each revision changed, newest first."""
        with self.reading():
            return msgspec.to_builtins(self.log_entries(self.read_head()[1]))

    def status(self) -> dict[str, Any]:
        with self.reading():
            head = self.read_head()[1]
            carryover, status = self.carryover(head), self.board.read()
        return {
            "revision": head.revisions[0].id if head.revisions else None,
            "pages": head.revisions[0].pages if head.revisions else 0,
            "retained": [revision.id for revision in head.revisions],
            "rolled_back": bool(carryover and carryover.pinned),
            **msgspec.to_builtins(status),
        }


def retained(head: Head, id: str) -> Revision:
    for revision in head.revisions:
        if revision.id == id:
            return revision
    kept = ", ".join(revision.id for revision in head.revisions) or "none"
    raise StoreError(f"Revision {id} is not in the store, which retains: {kept}.")


def _require(ids: Sequence[str], found: dict[str, Any]) -> None:
    if lost := sum(id not in found for id in ids):
        raise StoreError(
            f"Chunks are missing from the store or damaged ({lost}). Run `docshell sync --verify`."
        )
