"""The HTTP routes for the shell, search and pages."""

import asyncio
import re
from typing import Any
from urllib.parse import quote
from weakref import WeakKeyDictionary

import msgspec
from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import PlainTextResponse, Response
from pydantic import BaseModel, Field, model_validator
from pydantic_core import from_json

from fsserver.http.callers import while_connected
from fsserver.reads import Reads
from fsserver.search.conversation import Exchange
from fsserver.site import NotReady
from fsserver.snapshot.view import View
from store.chunk import digest
from store.page import Page


class JsonBody(BaseModel, extra="forbid", str_max_length=1 << 20):
    """Checking each string's length also refuses half a surrogate pair, which JSON can spell."""

    @model_validator(mode="before")
    @classmethod
    def _parse(cls, body: Any) -> Any:
        """FastAPI passes on bytes unless the content type says JSON, and `curl -d` says form."""
        return from_json(body) if isinstance(body, bytes) else body


class ExecBody(JsonBody):
    command: str
    evidence: bool = False
    path: str | None = None


class SearchBody(JsonBody):
    query: str
    path: str | None = None
    k: int | None = Field(None, strict=True)
    earlier: list[Exchange] | None = None
    chars: int | None = Field(None, strict=True)


class PagesBody(JsonBody):
    paths: list[str] = Field(max_length=50)


def routes(reads: Reads) -> APIRouter:
    router = APIRouter()
    # The chat, the admin page and DocsBackend all ask for this again and again.
    listings = WeakKeyDictionary[View, bytes]()

    async def view_of(request: Request) -> View:
        return await reads.view(request.state.caller.groups)

    @router.post("/exec")
    async def execute(request: Request, body: ExecBody) -> Response:
        reads.rate.spend(share := request.state.share)
        groups, path = request.state.caller.groups, body.path or "/"
        reply = reads.exec(groups, body.command, body.evidence, share, path)
        return _json(await while_connected(request, reply))

    @router.post("/search")
    async def search(request: Request, body: SearchBody) -> Response:
        reads.rate.spend(share := request.state.share)
        groups, path = request.state.caller.groups, body.path or "/"
        earlier = body.earlier or ()
        receipt = reads.search(groups, body.query, path, body.k, earlier, body.chars, share)
        return _json(await while_connected(request, receipt))

    @router.get("/health")
    async def health(request: Request) -> Response:
        try:
            view = await reads.view(request.state.caller.groups, wait=1)
        except NotReady as error:
            empty = {"revision": None, "pages": 0, "semantic": False, "progress": None}
            return _json({"status": "starting", **empty, "detail": str(error)}, 503)
        progress = reads.site.progress
        # The totals count hidden pages too, so they are shown only as a share.
        share = progress and {"done": 100 * progress[0] // max(progress[1], 1), "total": 100}
        return _json(
            {
                "status": "ok",
                "revision": view.snapshot.revision,
                "pages": 0 if request.state.shut_out else len(view.numbers),
                "semantic": view.snapshot.semantic,
                "progress": share,
            }
        )

    @router.get("/pages")
    async def pages(request: Request) -> Response:
        view = await view_of(request)
        if view not in listings:
            listings[view] = await asyncio.to_thread(_listing, view)
        return Response(listings[view], media_type="application/json")

    @router.get("/page")
    async def page(request: Request, path: str) -> Response:
        view = await view_of(request)
        return _json(_whole(view, _find(view, path)))

    @router.post("/pages", include_in_schema=False)
    async def several(request: Request, body: PagesBody) -> Response:
        """For the agent, which checks each answer against a dozen pages."""
        view = await view_of(request)
        return await asyncio.to_thread(_several, view, body.paths)

    @router.get("/pages/{path:path}")
    async def markdown(request: Request, path: str) -> Response:
        view = await view_of(request)
        text = view.read(_find(view, f"/{path}").path)
        return Response(text, media_type="text/markdown; charset=utf-8")

    @router.get("/llms.txt")
    async def llms(request: Request) -> Response:
        view = await view_of(request)
        return await asyncio.to_thread(_llms_txt, view, str(request.base_url).rstrip("/"))

    return router


def _json(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _whole(view: View, page: Page) -> dict[str, Any]:
    text = view.read(page.path)
    return {
        "file": page.path,
        "title": page.title,
        "url": page.url,
        "language": page.language,
        "digest": digest(text),
        "revision": view.snapshot.revision,
        "text": str(text, "utf-8"),
        "headings": [heading._asdict() for heading in page.headings],
        "anchors": dict(page.anchors),
        "boxes": [box._asdict() for box in page.boxes],
    }


def _several(view: View, paths: list[str]) -> Response:
    found = (view.page(path) for path in dict.fromkeys(paths) if path in view.numbers)
    return _json([_whole(view, page) for page in found])


def _listing(view: View) -> bytes:
    pages = [view.page(path) for path in view.numbers]
    # Counted among the caller's pages, since a gap in the numbers would tell of a hidden one.
    in_order = sorted((page.position, page.path) for page in pages if page.position)
    positions = {path: {"position": n} for n, (_, path) in enumerate(in_order, 1)}
    listed = [{"file": p.path, "title": p.title, **positions.get(p.path, {})} for p in pages]
    return msgspec.json.encode({"revision": view.snapshot.revision, "pages": listed})


def _llms_txt(view: View, base: str) -> Response:
    links = "".join(
        f"- [{_label(view.page(path).title)}]({base}/pages{quote(path)})\n" for path in view.numbers
    )
    return PlainTextResponse(f"# Documentation\n\n## Pages\n\n{links}")


def _find(view: View, path: str) -> Page:
    if path not in view.numbers:
        raise HTTPException(404, "No such page. GET /pages lists them.")
    return view.page(path)


def _label(title: str) -> str:
    return re.sub(r"[\\\[\]<>]", r"\\\g<0>", " ".join(title.split()))
