"""Requests passed on to the docs server, as their caller."""

from collections.abc import Mapping
from typing import Any

import httpx
from fastapi import Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.background import BackgroundTask
from starlette.routing import Route

from fsserver.http.addresses import BASE
from fsserver.http.callers import while_connected
from fsserver.http.tokens import Tokens
from store.errors import DocshellError

# No other header is passed on, since it may hold a credential or belong to one connection.
PASSED = ("accept", "allow", "content-type", "retry-after", "www-authenticate")


class DocsProxy:
    def __init__(self, docs: httpx.AsyncClient, tokens: Tokens) -> None:
        self.docs = docs
        self.tokens = tokens

    async def on_not_found(self, request: Request, error: Any) -> Response:
        """An agent that runs apart passes on whatever it has no route for.

        This is a handler for 404, because a catch-all route would hide the routes that
        `langgraph dev` adds after ours.
        """
        # httpx would resolve "..", and so reach another route than the one that the gate allowed.
        climbs = ".." in request.scope["path"].split("/")
        if climbs or isinstance(request.scope.get("route"), Route):
            return await http_exception_handler(request, error)
        return await self.forward(request, request.method, await request.body())

    async def forward(self, request: Request, method: str, body: bytes) -> Response:
        caller = request.state.caller
        # Named by their share, since a visitor could take a new id for every request.
        token = self.tokens.issue(request.state.share, caller.groups, caller.admin)
        # One leading slash, so that no path is taken for the address of another host.
        path = "/" + request.scope["raw_path"].decode("latin-1").lstrip("/")
        own = {"authorization": f"Bearer {token}", BASE: str(request.base_url)}
        passed_on = self.docs.build_request(
            method,
            path,
            params=request.url.query,
            content=body,
            headers=_passed(request.headers) | own,
        )
        try:
            reply = await while_connected(request, self.docs.send(passed_on, stream=True))
        except httpx.HTTPError:
            down = "The docs server is down. Check [server] docs_url."
            return JSONResponse({"detail": down}, 502)
        except DocshellError as hang_up:
            return JSONResponse({"detail": str(hang_up)}, 400)
        close = BackgroundTask(reply.aclose)
        return StreamingResponse(
            reply.aiter_bytes(), reply.status_code, _passed(reply.headers), background=close
        )


def _passed(headers: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value for name, value in headers.items() if name in PASSED or name.startswith("mcp-")
    }
