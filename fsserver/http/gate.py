"""What every request passes first: its Host, Origin and size are checked, and its caller named."""

import asyncio
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import cookie_parser
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fsserver.http.tokens import DAY, BadToken, Caller, Tokens
from fsserver.settings import ServerSettings
from store.errors import DocshellError

MAX_BODY = 1024 * 1024
# A report of gaps is asked for with thousands of questions in the body.
MAX_ADMIN_BODY = 64 * MAX_BODY
LOOPBACK = {"localhost", "127.0.0.1", "::1"}
VISITOR = "x-docshell-visitor"


class Gate:
    def __init__(self, app: ASGIApp, tokens: Tokens, settings: ServerSettings) -> None:
        self.app = app
        self.tokens = tokens
        self.settings = settings
        self.named_hosts = {_hostname(f"//{host}") for host in settings.allowed_hosts}
        self.hosts = LOOPBACK | self.named_hosts | {settings.host}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        try:
            self._check(headers)
            caller, visitor = await self._identify(headers)
            for_admins = scope["path"].startswith("/admin/")
            if for_admins and not caller.admin:
                fix = "This needs an admin token. Make one with `docshell token --admin`."
                raise HTTPException(401 if caller.anonymous else 403, fix)
            limit = MAX_ADMIN_BODY if for_admins else MAX_BODY
            if int(headers.get("content-length", 0)) > limit:
                raise HTTPException(413, f"The request is over the limit of {limit:,} bytes.")
        except HTTPException as refusal:
            challenge = {"WWW-Authenticate": "Bearer"} if refusal.status_code == 401 else None
            reply = JSONResponse({"detail": refusal.detail}, refusal.status_code, challenge)
            await reply(scope, receive, send)
            return
        scope.setdefault("state", {})["caller"] = caller

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message.get("headers", ()))
                message["headers"] = own + self._marks(scope, {name for name, _ in own}, visitor)
            await send(message)

        await RequestBodyLimitMiddleware(self.app, limit)(scope, receive, send_marked)

    def _check(self, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        name = _hostname(f"//{host}")
        # Another site can point its own name at this server (DNS rebinding), so names are checked.
        # An IP address cannot be misused in that way.
        if name not in self.hosts and not (self.settings.host not in LOOPBACK and _is_ip(name)):
            raise HTTPException(421, "Unknown Host. Add it to [server] allowed_hosts.")
        origin = headers.get("origin")
        if not (
            origin is None
            or origin.partition("://")[2] == host
            or origin in self.settings.origins
            # A proxy may have put its own name in Host, while Origin still has the public one.
            or (name not in self.named_hosts and _hostname(origin) in self.named_hosts)
        ):
            raise HTTPException(403, "Unknown Origin. Add it to [server] origins.")

    async def _identify(self, headers: Headers) -> tuple[Caller, str | None]:
        """The caller, and the signed id to hand to them if they are new."""
        token = headers.get("x-api-key") or None
        if "authorization" in headers:
            scheme, _, value = headers["authorization"].partition(" ")
            # A proxy in front may use Basic for itself.
            if scheme.lower() != "basic":
                token = value.strip() if scheme.lower() == "bearer" else ""
        if token is not None:
            try:
                if self.tokens.provider:
                    return await asyncio.to_thread(self.tokens.verify, token), None
                return self.tokens.verify(token), None
            except DocshellError as error:
                raise HTTPException(
                    401 if isinstance(error, BadToken) else 503, str(error)
                ) from None
        cookies = cookie_parser(headers.get("cookie", ""))
        for signed in (headers.get(VISITOR), cookies.get(self.tokens.cookie)):
            if signed and (caller := self.tokens.visitor(signed)):
                return caller, None
        return self.tokens.new_visitor()

    def _marks(
        self, scope: Scope, present: set[bytes], visitor: str | None
    ) -> list[tuple[bytes, bytes]]:
        # A reply depends on who asked, so no shared cache may keep it.
        marks = {b"cache-control": b"no-store", b"x-content-type-options": b"nosniff"}
        added = [mark for mark in marks.items() if mark[0] not in present]
        if visitor:
            secure = "; Secure" if scope["scheme"] == "https" else ""
            cookie = f"{self.tokens.cookie}={visitor}; Max-Age={365 * DAY}; Path=/; HttpOnly"
            added.append((b"set-cookie", f"{cookie}; SameSite=Lax{secure}".encode()))
            added.append((VISITOR.encode(), visitor.encode()))
        return added


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_ip(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
