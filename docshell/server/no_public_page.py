"""Where a visitor can read no page, their question is refused before any model is paid for it."""

import httpx
from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from fsserver.http.gate import is_open, refusal, route_of
from fsserver.settings import AuthSettings

# Questions come by many routes, some of them LangGraph's, so those that ask no model are listed.
READS = {"/exec", "/search", "/pages", "/mcp"}


class NoPublicPage:
    def __init__(self, app: ASGIApp, docs: httpx.AsyncClient, auth: AuthSettings) -> None:
        self.app = app
        self.docs = docs
        self.auth = auth

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        anonymous = scope["type"] != "lifespan" and scope["state"]["caller"].anonymous
        if anonymous and (reason := await self._reason(scope)):
            await refusal(scope, self.auth, 401, reason)(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    async def _reason(self, scope: Scope) -> str | None:
        route = route_of(scope)
        # An MCP client looks for the identity provider only once it has been refused.
        could_sign_in = route == "/mcp" and self.auth.is_discoverable
        if could_sign_in and "login" in QueryParams(scope["query_string"]):
            return "Sign in, or send a token."
        sends = scope["type"] == "websocket" or scope["method"] == "POST"
        may_ask = sends and route not in READS and not is_open(route)
        if (may_ask or could_sign_in) and await self._nothing_is_public():
            return "These docs have no public page. Sign in, or send a token from `docshell token`."
        return None

    async def _nothing_is_public(self) -> bool:
        """False if the docs cannot be read at all: the route itself will then say why."""
        try:
            reply = await self.docs.get("/health")
            if reply.status_code == httpx.codes.SERVICE_UNAVAILABLE:
                # Unlike /health, this waits for docs that are loading, as the question would.
                reply = await self.docs.get("/pages")
            if reply.status_code == httpx.codes.UNAUTHORIZED:
                return True
            return reply.is_success and not reply.json()["pages"]
        except (httpx.HTTPError, ValueError, LookupError):
            return False
