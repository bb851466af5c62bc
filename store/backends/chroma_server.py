"""A Chroma server, or Chroma Cloud."""

import threading
from collections.abc import Sequence, Set
from contextlib import AbstractContextManager, nullcontext
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import httpx

from store.backends.chroma import Chroma
from store.backends.records import Record
from store.settings import StoreSettings


class ChromaServer(Chroma):
    def __init__(self, settings: StoreSettings) -> None:
        super().__init__(settings.prefix)
        self._settings = settings
        self._url = urlsplit(settings.url or "")
        self._connecting = threading.Lock()
        self._connected: Any = None
        self.graph = not (self._url.hostname or "").endswith(".trychroma.com")

    def session(self) -> AbstractContextManager[object]:
        return nullcontext()

    def ids(self, collection: str) -> Set[str]:
        ids: set[str] = set()
        with self._calling():
            # Every use of a collection starts here, so no handle outlives a dropped collection.
            self._handles.pop(collection, None)
            if handle := self._handle(collection):
                for offset in count(0, self.batch):
                    found = handle.get(include=[], limit=self.batch, offset=offset)["ids"]
                    ids.update(found)
                    if len(found) < self.batch:
                        break
        return ids

    def get(self, collection: str, ids: Sequence[str]) -> dict[str, Record]:
        return {
            id: Record(id, text or "", (metadata or {}).get("note", ""))
            for id, text, metadata in self._read(collection, ids, ["documents", "metadatas"])
        }

    def _names(self) -> list[str]:
        names: list[str] = []
        while found := self._client().list_collections(limit=100, offset=len(names)):
            names += [collection.name for collection in found]
        return names

    def _client(self) -> Any:
        with self._connecting:
            if self._connected is None:
                self._connected = self._connect()
            return self._connected

    def _connect(self) -> Any:
        import chromadb

        settings, url = self._settings, self._url.geturl().rstrip("/")
        headers = {"X-Chroma-Token": key} if (key := settings.key()) else {}
        # Chroma's client takes no timeout, and would wait for ever on a server that hangs.
        httpx.get(
            f"{url}/api/v2/heartbeat", headers=headers, timeout=settings.timeout_seconds
        ).raise_for_status()
        client: Any = chromadb.HttpClient(
            host=url,
            ssl=self._url.scheme == "https",
            headers=headers,
            tenant=settings.tenant or chromadb.DEFAULT_TENANT,
            database=settings.database or chromadb.DEFAULT_DATABASE,
            settings=chromadb.Settings(
                anonymized_telemetry=False,
                # A Cloud key names its tenant, and may name its database.
                chroma_overwrite_singleton_tenant_database_access_from_auth=not self.graph,
            ),
        )
        client._server._session.timeout = settings.timeout_seconds
        return client

    def _failure(self, cause: str) -> str:
        login, _, host = self._url.netloc.rpartition("@")
        return (
            f"The Chroma server at {host} failed: {cause.replace(login, '') if login else cause}. "
            "Check that it is running, and the [store] table."
        )
