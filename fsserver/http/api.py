"""The HTTP routes for the shell, search and pages."""

import asyncio
import re
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import PlainTextResponse, Response
from pydantic import BaseModel, Field

from fsserver.reads import Reads
from fsserver.site import NotReady
from fsserver.snapshot.view import View
from store.chunk import digest
from store.page import Page

Body = TypeVar("Body", bound=BaseModel)


class ExecBody(BaseModel, extra="forbid"):
    command: str
    evidence: bool = False


class SearchBody(BaseModel, extra="forbid"):
    query: str
    path: str | None = None
    k: int | None = Field(None, strict=True)


def routes(reads: Reads) -> APIRouter:
    router = APIRouter()

    async def view_of(request: Request) -> View:
        return await reads.view(request.state.caller.groups)

    # These two are plain routes: FastAPI's parameter handling costs more than most commands do.
    async def execute(request: Request) -> Response:
        body = await _body(request, ExecBody)
        return _json(await reads.exec(request.state.caller.groups, body.command, body.evidence))

    async def search(request: Request) -> Response:
        body = await _body(request, SearchBody)
        k = 8 if body.k is None else body.k
        return _json(
            await reads.search(request.state.caller.groups, body.query, body.path or "/", k)
        )

    router.add_route("/exec", execute, ["POST"])
    router.add_route("/search", search, ["POST"])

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
                "pages": len(view.numbers),
                "semantic": view.snapshot.semantic,
                "progress": share,
            }
        )

    @router.get("/pages")
    async def pages(request: Request) -> Response:
        view = await view_of(request)
        return await asyncio.to_thread(_listing, view)

    @router.get("/page")
    async def page(request: Request, path: str) -> Response:
        view = await view_of(request)
        page, text = _find(view, path), view.read(path)
        return _json(
            {
                "file": path,
                "title": page.title,
                "url": page.url,
                "language": page.language,
                "digest": digest(text),
                "revision": view.snapshot.revision,
                "text": str(text, "utf-8"),
                "headings": [heading._asdict() for heading in page.headings],
            }
        )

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


async def _body(request: Request, shape: type[Body]) -> Body:
    return shape.model_validate_json(await request.body())


def _json(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _listing(view: View) -> Response:
    listed = [{"file": path, "title": view.page(path).title} for path in view.numbers]
    return _json({"revision": view.snapshot.revision, "pages": listed})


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
