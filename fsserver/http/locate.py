"""The route that turns an address on the docs' own site into a page."""

import asyncio

from fastapi import APIRouter, HTTPException, Query, Request

from fsserver.reads import Reads
from fsserver.snapshot.locate import locate


def routes(reads: Reads) -> APIRouter:
    router = APIRouter()

    @router.get("/locate")
    async def page_at(request: Request, url: str = Query(max_length=2000)) -> dict[str, str]:
        """The page at a URL of the docs' own site."""
        reads.rate.spend(request.state.share)
        view = await reads.view(request.state.caller.groups)
        if not (file := await asyncio.to_thread(locate, view, url)):
            raise HTTPException(404, "No page has that address. GET /pages lists them.")
        return {"file": file, "title": view.page(file).title}

    return router
