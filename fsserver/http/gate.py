"""What every request passes first: its Host, Origin and size are checked, and its caller named."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fsserver.http.addresses import Addresses
from fsserver.http.callers import share_of
from fsserver.http.identity import VISITOR, Identified, Identifier
from fsserver.http.proxy_watch import ProxyWatch
from fsserver.http.tokens import DAY, BadToken, Caller
from fsserver.settings import AuthSettings, ServerSettings
from store.errors import DocshellError

MAX_BODY = 1024 * 1024
# A report of gaps is asked for with thousands of questions in the body.
MAX_ADMIN_BODY = 64 * MAX_BODY
SESSION = "x-docshell-session"
"""On each reply to a session, so that the page notices when its session has ended."""
RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
# A closed site still serves what it takes to sign in, and health checks (/ok is LangGraph's).
OPEN = {"/", "/admin", "/widget.js", "/me", "/health", "/ok", "/login", "/logout"}
OPEN_PREFIXES = ("/static/", "/login/", RESOURCE_METADATA)


class Gate:
    def __init__(
        self, app: ASGIApp, identifier: Identifier, settings: ServerSettings, proxies: ProxyWatch
    ) -> None:
        self.app = app
        self.identifier = identifier
        self.auth = identifier.tokens.auth
        self.addresses = Addresses(settings)
        self.proxies = proxies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        headers, secure = Headers(scope=scope), scope["scheme"] == "https"
        try:
            self.addresses.check(headers)
            self.addresses.make_public(scope, headers)
            identified = await self._identify(scope, headers)
            caller, route = identified.caller, route_of(scope)
            self._authorize(route, caller)
            limit = MAX_ADMIN_BODY if route.startswith("/admin/") else MAX_BODY
            if int(headers.get("content-length", 0)) > limit:
                raise HTTPException(413, f"The request is over the limit of {limit:,} bytes.")
        except HTTPException as error:
            await refusal(scope, self.auth, error.status_code, error.detail)(scope, receive, send)
            return
        if not identified.via:
            self.proxies.notice(scope, headers)
        shut_out = caller.anonymous and self.auth.required
        share = share_of(scope, identified, self.identifier.tokens)
        state = scope.setdefault("state", {})
        state.update(caller=caller, via=identified.via, shut_out=shut_out, share=share)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message.get("headers", ()))
                message["headers"] = own + self._marks({key for key, _ in own}, identified, secure)
            await send(message)

        await RequestBodyLimitMiddleware(self.app, limit)(scope, receive, send_marked)

    async def _identify(self, scope: Scope, headers: Headers) -> Identified:
        _, port = scope.get("server") or (None, None)
        resources = self.addresses.resources(port) if self.auth.issuer else ()
        cross_site = self.addresses.is_cross_site(scope, headers)
        try:
            return await self.identifier.identify(headers, resources, cross_site)
        except DocshellError as error:
            raise HTTPException(401 if isinstance(error, BadToken) else 503, str(error)) from None

    def _authorize(self, route: str, caller: Caller) -> None:
        if route.startswith("/admin/") and not caller.admin:
            fix = "This needs an admin token. Make one with `docshell token --admin`."
            raise HTTPException(401 if caller.anonymous else 403, fix)
        if self.auth.required and caller.anonymous and not is_open(route):
            raise HTTPException(401, "Sign in to read these docs, or send a token.")

    def _marks(
        self, present: set[bytes], identified: Identified, secure: bool
    ) -> list[tuple[bytes, bytes]]:
        # A reply depends on who asked, so no shared cache may keep it.
        marks = {b"cache-control": b"no-store", b"x-content-type-options": b"nosniff"}
        added = [mark for mark in marks.items() if mark[0] not in present]
        if identified.via == "session":
            added.append((SESSION.encode(), b"open"))
        if visitor := identified.new_visitor:
            cookie = f"{self.identifier.tokens.cookie}={visitor}; Max-Age={365 * DAY}; Path=/"
            flags = "HttpOnly; SameSite=Lax" + ("; Secure" if secure else "")
            added.append((b"set-cookie", f"{cookie}; {flags}".encode()))
            added.append((VISITOR.encode(), visitor.encode()))
        return added


def route_of(scope: Scope) -> str:
    """The path that the router will match. LangGraph may have mounted the app under a prefix."""
    return scope["path"].removeprefix(scope.get("root_path", ""))


def is_open(route: str) -> bool:
    return route in OPEN or route.startswith(OPEN_PREFIXES)


def refusal(scope: Scope, auth: AuthSettings, status: int, detail: str) -> JSONResponse:
    """A 401 tells an MCP client where to learn of the identity provider."""
    challenge = "Bearer"
    if auth.is_discoverable:
        base = str(HTTPConnection(scope).base_url).rstrip("/")
        challenge += f' resource_metadata="{base}{RESOURCE_METADATA}"'
    headers = {"WWW-Authenticate": challenge} if status == 401 else None
    return JSONResponse({"detail": detail}, status, headers)
