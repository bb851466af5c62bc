"""Records in Chroma, through its client. Subclasses connect, and read ids and text."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

import numpy as np

from store.backends.records import Record, batches
from store.errors import DocshellError, StoreError

FLUSH_EVERY = 200
"""Writes after which Chroma saves a vector index. It replays the rest at every opening."""

NO_VECTOR = [1.0]


class Chroma(ABC):
    batch = 300
    """Records in one request: Chroma Cloud's quota."""
    conditions = 8
    """Values in one filter: another quota."""
    graph = True
    """Whether the vector index is HNSW, and so can be shrunk."""

    def __init__(self, prefix: str) -> None:
        self._prefix = f"{prefix}."
        self._handles: dict[str, Any] = {}

    @abstractmethod
    def session(self) -> AbstractContextManager[object]: ...

    @abstractmethod
    def _names(self) -> list[str]: ...

    @abstractmethod
    def _client(self) -> Any: ...

    @abstractmethod
    def _failure(self, cause: str) -> str: ...

    def _guarded(self, collection: str, records: int) -> AbstractContextManager[object]:
        return nullcontext()

    def collections(self) -> list[str]:
        with self._calling():
            names = self._names()
        return [name.removeprefix(self._prefix) for name in names if name.startswith(self._prefix)]

    def drop(self, collection: str) -> None:
        with self._calling():
            if self._handle(collection):
                self._handles.pop(collection, None)
                self._client().delete_collection(self._prefix + collection)

    def vectors(
        self, collection: str, ids: Sequence[str], verify: bool = False
    ) -> dict[str, np.ndarray]:
        found = self._read(collection, ids, ["embeddings"])
        return {id: vector.astype("float32") for id, vector in found}

    def put(
        self,
        collection: str,
        records: Sequence[Record],
        epoch: int,
        vectors: np.ndarray | None = None,
    ) -> None:
        rows: Any = [NO_VECTOR] * len(records) if vectors is None else vectors
        for some, embeddings in zip(
            batches(records, self.batch), batches(rows, self.batch), strict=True
        ):
            with self._calling():
                handle = self._handle(collection, create=True)
                with self._guarded(collection, len(some)):
                    handle.upsert(embeddings=embeddings, **_columns(some, epoch))

    def add(self, collection: str, record: Record, epoch: int) -> None:
        with self._calling():
            handle = self._handle(collection, create=True)
            with self._guarded(collection, 1):
                handle.add(embeddings=[NO_VECTOR], **_columns([record], epoch))

    def delete(self, collection: str, ids: Sequence[str], epoch: int) -> None:
        """Deletes on condition that a record is still from the write in which it was seen.

        A condition on the epoch itself would make Chroma scan every older record in the database.
        """
        by_write: dict[int | None, list[str]] = {}
        for id, metadata in self._read(collection, ids, ["metadatas"]):
            marks = metadata or {}  # A record that something else wrote has none.
            if marks.get("epoch", epoch) <= epoch:
                by_write.setdefault(marks.get("write"), []).append(id)
        self._delete(collection, by_write.pop(None, []), None)
        for writes in batches(list(by_write), self.conditions):
            some = [id for write in writes for id in by_write[write]]
            self._delete(collection, some, {"write": {"$in": writes}})

    def _delete(self, collection: str, ids: list[str], where: Any) -> None:
        for some in batches(ids, self.batch):
            with self._calling():
                if handle := self._handle(collection):
                    with self._guarded(collection, len(some)):
                        handle.delete(ids=some, where=where)

    def _read(
        self, collection: str, ids: Sequence[str], include: list[str]
    ) -> Iterator[tuple[Any, ...]]:
        if not ids:
            return
        with self._calling():
            if handle := self._handle(collection):
                for some in batches(list(dict.fromkeys(ids)), self.batch):
                    with self._guarded(collection, 0):
                        found = handle.get(ids=some, include=include, limit=self.batch)
                    yield from zip(found["ids"], *(found[key] for key in include), strict=True)

    def _handle(self, collection: str, create: bool = False) -> Any:
        """Chroma's object for the collection, or None if there is no such collection."""
        from chromadb.errors import NotFoundError

        name, handle = self._prefix + collection, self._handles.get(collection)
        if handle is None:
            with suppress(NotFoundError):
                handle = self._client().get_collection(name, embedding_function=None)
        if handle is None and create:
            handle = self._client().get_or_create_collection(
                name, schema=self._schema(), embedding_function=None
            )
        if handle is not None:
            self._handles[collection] = handle
        return handle

    def _schema(self) -> Any:
        """Records are only ever read by id, so every index is off or as small as it gets."""
        import chromadb

        schema = chromadb.Schema()
        schema.delete_index(chromadb.StringInvertedIndexConfig())
        schema.delete_index(chromadb.FtsIndexConfig(), key="#document")
        sparse = chromadb.HnswIndexConfig(
            ef_construction=2, max_neighbors=2, sync_threshold=FLUSH_EVERY
        )
        hnsw = sparse if self.graph else None
        return schema.create_index(chromadb.VectorIndexConfig(embedding_function=None, hnsw=hnsw))

    @contextmanager
    def _calling(self) -> Iterator[None]:
        try:
            with self.session():
                yield
        except DocshellError:
            raise
        except Exception as error:  # The client raises bare Exception for an HTTP error.
            self._handles.clear()
            cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
            raise StoreError(self._failure(cause)) from error


def _columns(records: Sequence[Record], epoch: int) -> dict[str, Any]:
    marks = {"epoch": epoch, "write": secrets.randbits(52)}
    return {
        "ids": [record.id for record in records],
        "documents": [record.text for record in records],
        "metadatas": [{"note": record.note, **marks} for record in records],
    }
