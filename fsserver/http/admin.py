"""The routes that operate a server. The gate lets only admin tokens through to them."""

import threading
import time
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, HTTPException, Request

from fsserver.site import NOTHING_STORED, LiveSite, NotReady
from store.errors import StoreError
from store.page import PUBLIC
from store.store import Store

PATIENCE = 30
SYNC_PATIENCE = 2


class StoredStatus:
    """A sync that hangs can hold the store. Then one request waits for it, and the rest do not."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reading = threading.Lock()
        self._last: dict[str, Any] | None = None

    def read(self, is_syncing: bool) -> dict[str, Any]:
        last = self._last if is_syncing else None
        if not self._reading.acquire(timeout=SYNC_PATIENCE if last else PATIENCE):
            if last:
                return last
            raise StoreError("The store does not answer. A sync that hangs may be holding it.")
        try:
            self._last = {**self._store.status(), "log": self._store.log()}
            return self._last
        finally:
            self._reading.release()


def routes(site: LiveSite, start_sync: Callable[[], None] | None) -> APIRouter:
    router = APIRouter(prefix="/admin")
    stored = StoredStatus(site.store)

    @router.post("/reload")
    def reload() -> dict[str, Any]:
        snapshot = site.reload()
        if not snapshot:
            raise NotReady(NOTHING_STORED)
        return {"revision": snapshot.revision, "pages": len(snapshot.pages)}

    @router.post("/sync", status_code=202)
    def sync() -> dict[str, str]:
        if not start_sync:
            raise HTTPException(409, "This server does not sync. Run `docshell sync` instead.")
        site.sync_began = site.sync_began or time.time()
        start_sync()
        return {"status": "started"}

    @router.get("/status")
    def status() -> dict[str, Any]:
        progress = site.progress and {"done": site.progress[0], "total": site.progress[1]}
        # This is read first, so that a sync which ends meanwhile is not shown with old results.
        began = site.sync_began or site.store.syncing_since()
        return {
            **stored.read(is_syncing=bool(began)),
            "last_error": site.last_sync().last_error,
            "progress": progress,
            "syncing_seconds": began and max(0, round(time.time() - began)),
            "served": site.snapshot and site.snapshot.revision,
        }

    @router.get("/pages", include_in_schema=False)
    def pages(request: Request) -> dict[str, Any]:
        """Each path, with the groups that the caller lacks to read it: one from each list."""
        groups = {PUBLIC, *request.state.caller.groups}
        return {
            page.path: [needed for needed in page.access if groups.isdisjoint(needed)]
            for page in (site.snapshot.pages if site.snapshot else ())
        }

    return router
