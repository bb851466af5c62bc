"""Chroma in a folder. Its client is for one process at a time, so it is open only under a lock."""

import ctypes
import re
import shutil
import sys
import threading
from collections.abc import Iterator, Sequence, Set
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from store.backends.chroma import Chroma
from store.backends.chroma_files import ChromaFiles
from store.backends.records import Record
from store.errors import StoreError

PATIENCE = 300
"""Seconds to wait for the lock. The longest use is a server's first load of a large site."""

NO_ROOM = re.compile(r"disk is full|No space left|quota exceeded|File too large", re.IGNORECASE)
NOT_WRITABLE = re.compile(r"disk I/O error|read-?only|Permission denied|unable to open", re.I)
LITTLE_ROOM = 2 << 20
"""With fewer bytes free, any failure is taken for a full disk: Chroma's own words vary."""


class EmbeddedChroma(Chroma):
    batch = 2000
    conditions = 500

    def __init__(self, folder: Path, prefix: str) -> None:
        super().__init__(prefix)
        self._files = ChromaFiles(folder)
        self._threads = threading.RLock()
        self._processes = FileLock(folder / "open.lock", thread_local=False)
        self._in_session = False
        self._opened: Any = None

    @contextmanager
    def session(self) -> Iterator[None]:
        with self._threads:
            if self._in_session:
                yield
                return
            with ExitStack() as stack:
                self._in_session = True
                stack.callback(setattr, self, "_in_session", False)
                with self._calling():
                    self._lock(stack)
                    self._files.recover()
                yield

    def ids(self, collection: str) -> Set[str]:
        with self._calling():
            name = self._readable(collection)
            return self._files.ids(name) if name else frozenset()

    def get(self, collection: str, ids: Sequence[str]) -> dict[str, Record]:
        with self._calling():
            name = self._readable(collection)
            return self._files.get(name, ids) if name else {}

    def vectors(
        self, collection: str, ids: Sequence[str], verify: bool = False
    ) -> dict[str, np.ndarray]:
        if not verify:
            # Files that cannot be read this way are left to the client, which says what is wrong.
            with self._calling(), suppress(Exception):
                name = self._readable(collection)
                return self._files.vectors(name, ids) if name else {}
        return super().vectors(collection, ids)

    def drop(self, collection: str) -> None:
        with self._calling():
            super().drop(collection)
            self._files.forget(self._prefix + collection)

    def _readable(self, collection: str) -> str | None:
        """Its full name if it exists, once its tables hold all that was written."""
        name = self._prefix + collection
        if name not in self._files.collections():
            return None
        if self._files.is_behind(name):
            with self._guarded(collection, 0):
                self._handle(collection).count()  # Any call makes Chroma replay its log.
        return name

    def _names(self) -> list[str]:
        return self._files.collections()

    def _lock(self, stack: ExitStack) -> None:
        try:
            stack.enter_context(self._processes.acquire(PATIENCE, poll_interval=0.01))
        except Timeout:
            raise StoreError(
                f"Another process has held {self._processes.lock_file} for {PATIENCE} s. End it."
            ) from None
        stack.callback(self._files.close)
        stack.callback(self._close_client)

    def _close_client(self) -> None:
        self._handles.clear()
        client, self._opened = self._opened, None
        if client is not None:
            client.close()

    def _client(self) -> Any:
        if self._opened is None:
            import chromadb

            _return_large_blocks()
            settings = chromadb.Settings(anonymized_telemetry=False)
            try:
                self._opened = chromadb.PersistentClient(self._files.folder, settings)
            except Exception:
                # Chroma caches a client that failed to start, and would hand it out for ever.
                chromadb.api.client.Client.clear_system_cache()
                raise
        return self._opened

    def _guarded(self, collection: str, records: int) -> AbstractContextManager[object]:
        return self._files.guard(self._prefix + collection, records)

    def _failure(self, cause: str) -> str:
        folder = self._files.folder
        is_full = folder.exists() and shutil.disk_usage(folder).free < LITTLE_ROOM
        if is_full or NO_ROOM.search(cause):
            fix = "The disk is full. Free some space, then sync again."
        elif NOT_WRITABLE.search(cause):
            fix = "Check the disk's free space and the folder's permissions, then sync again."
        else:
            fix = "If the store is damaged, delete that folder and sync again."
        return f"The store in {folder} failed: {cause}. {fix}"


@cache
def _return_large_blocks() -> None:
    """Makes glibc hand a closed client's vector index back to the system.

    Each client runs on new threads, and by default glibc keeps a freed index in each thread's
    arena, so a process would grow by an index at each of its first few dozen openings.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        trim_threshold, mmap_threshold = -1, -3
        mallopt(mmap_threshold, 2 << 20)
        mallopt(trim_threshold, 4 << 20)
