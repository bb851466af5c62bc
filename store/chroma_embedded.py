"""Chroma in a folder. Its client is for one process at a time, so it is open only under a lock."""

import threading
from collections.abc import Iterator, Set
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from store.chroma import Chroma
from store.chroma_files import ChromaFiles
from store.errors import StoreError

PATIENCE = 300
"""Seconds to wait for the lock. The longest hold is a server's first load of a large site."""


class EmbeddedChroma(Chroma):
    batch = 2000

    def __init__(self, folder: Path, prefix: str) -> None:
        super().__init__(prefix)
        self._files = ChromaFiles(folder)
        self._threads = threading.RLock()
        self._in_session = False
        self._opened: Any = None

    @contextmanager
    def session(self) -> Iterator[None]:
        with self._threads:
            if self._in_session:
                yield
                return
            with ExitStack() as held:
                self._in_session = True
                held.callback(setattr, self, "_in_session", False)
                with self._calling():
                    self._lock(held)
                    self._files.recover()
                yield

    def ids(self, collection: str) -> Set[str]:
        with self._calling():
            return self._files.ids(self._prefix + collection)

    def drop(self, collection: str) -> None:
        with self._calling():
            super().drop(collection)
            self._files.forget(self._prefix + collection)

    def _names(self) -> list[str]:
        return self._files.collections()

    def _lock(self, held: ExitStack) -> None:
        path = self._files.folder / "open.lock"
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            held.enter_context(FileLock(path).acquire(PATIENCE, poll_interval=0.01))
        except Timeout:
            raise StoreError(
                f"Another process has held {path} for {PATIENCE} s. End or resume it."
            ) from None
        held.callback(self._close_client)

    def _close_client(self) -> None:
        self._handles.clear()
        client, self._opened = self._opened, None
        if client is not None:
            client.close()

    def _client(self) -> Any:
        if self._opened is None:
            import chromadb

            settings = chromadb.Settings(anonymized_telemetry=False)
            self._opened = chromadb.PersistentClient(self._files.folder, settings)
        return self._opened

    def _guarded(self, collection: str, records: int) -> AbstractContextManager[object]:
        return self._files.guard(self._prefix + collection, records)

    def _failure(self, cause: str) -> str:
        return (
            f"The store in {self._files.folder} failed: {cause}. Check the disk's space and "
            "permissions. If the store is damaged, delete that folder and sync again."
        )
