"""The routes that operate a server. The gate lets only admin tokens through to them."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, HTTPException

from fsserver.site import NOTHING_STORED, LiveSite, NotReady


def routes(site: LiveSite, start_sync: Callable[[], None] | None) -> APIRouter:
    router = APIRouter(prefix="/admin")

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
        start_sync()
        return {"status": "started"}

    @router.get("/status")
    def status() -> dict[str, Any]:
        progress = site.progress and {"done": site.progress[0], "total": site.progress[1]}
        stored = {**site.store.status(), "log": site.store.log()}
        return {**stored, "last_error": site.last_sync().last_error, "progress": progress}

    return router
