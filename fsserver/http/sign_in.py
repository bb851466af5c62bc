"""The routes by which a browser signs in and out, and an MCP client finds the provider."""

import re
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from fsserver.http.gate import RESOURCE_METADATA
from fsserver.http.openid import LoginAttempt, OpenIdClient
from fsserver.http.provider import IdentityProvider, ProviderDown
from fsserver.http.revocations import Revocations
from fsserver.http.tokens import BadToken, Tokens

CALLBACK = "login/callback"
LOGIN_SECONDS = 15 * 60
SESSION_SECONDS = 12 * 3600
# Browsers drop a cookie past 4,096 bytes, and by default nginx refuses that much of all headers.
MAX_SESSION = 3300
OWN_PAGE = re.compile(r"(admin)?([?#][!-~]{0,500})?")


def routes(tokens: Tokens, revocations: Revocations) -> APIRouter:
    """Raises DocshellError if the client's secret is missing."""
    router = APIRouter()
    provider, client_id = tokens.provider, tokens.auth.client_id
    client = OpenIdClient(provider, client_id) if provider and client_id else None

    def configured() -> tuple[IdentityProvider, OpenIdClient]:
        if not (provider and client):
            raise HTTPException(404, "Sign-in is not set up. Set [auth] issuer and client_id.")
        return provider, client

    @router.get("/login")
    def login(request: Request, page: str = Query("", alias="next")) -> Response:
        attempt = LoginAttempt(f"{request.base_url}{CALLBACK}")
        try:
            response = RedirectResponse(configured()[1].authorization_url(attempt), 302)
        except ProviderDown as error:
            return _failed(request, str(error), 503)
        page = page.removeprefix("/")
        kept = {"attempt": asdict(attempt), "page": page if OWN_PAGE.fullmatch(page) else ""}
        signed = tokens.sign("login", kept, LOGIN_SECONDS)
        # The name holds the state, so that two tabs can sign in at once.
        name = f"{tokens.cookie}_{attempt.state}"
        response.set_cookie(name, signed, LOGIN_SECONDS, **_cookie_options(request, "login"))
        return response

    @router.get(f"/{CALLBACK}", include_in_schema=False)
    def callback(request: Request, state: str = "", code: str = "", error: str = "") -> Response:
        provider, client = configured()
        name = f"{tokens.cookie}_{state}"
        try:
            kept = tokens.read("login", request.cookies.get(name, ""))
        except BadToken:
            kept = {}
        if not kept or kept["attempt"]["state"] != state:
            return _failed(request, "It took too long, or began in another browser.", 400)
        if not code:
            return _failed(request, f"The provider answered {error[:80]!r}.", 403)
        try:
            claims = client.claims(LoginAttempt(**kept["attempt"]), code)
            caller = tokens.caller_from(provider, claims)
        except (BadToken, ProviderDown) as failure:
            return _failed(request, str(failure), 400 if isinstance(failure, BadToken) else 503)
        session = tokens.new_session(caller, SESSION_SECONDS)
        if len(session) > MAX_SESSION:
            fix = "Have the provider send only the groups that these docs use."
            return _failed(request, f"{len(caller.groups)} groups do not fit a cookie. {fix}", 400)
        response = RedirectResponse(f"{request.base_url}{kept['page']}", 303)
        response.delete_cookie(name, **_cookie_options(request, "login"))
        options = _cookie_options(request)
        response.set_cookie(tokens.session_cookie, session, SESSION_SECONDS, **options)
        return response

    @router.post("/logout", status_code=204)
    async def logout(request: Request, response: Response) -> None:
        if request.state.via == "session":
            await revocations.revoke(request.cookies[tokens.session_cookie])
            response.delete_cookie(tokens.session_cookie, **_cookie_options(request))

    # A client that was not told the address puts the path of /mcp after it.
    @router.get(RESOURCE_METADATA)
    @router.get(RESOURCE_METADATA + "/{path:path}", include_in_schema=False)
    def resource_metadata(request: Request) -> dict[str, Any]:
        if not (provider and tokens.auth.is_discoverable):
            raise HTTPException(404, "There is no identity provider. Set [auth] issuer.")
        return {
            "resource": f"{request.base_url}mcp",
            "authorization_servers": [provider.metadata["issuer"]],
            "scopes_supported": provider.scopes,
            "bearer_methods_supported": ["header"],
        }

    return router


def _cookie_options(request: Request, under: str = "") -> dict[str, Any]:
    base = request.base_url
    secure = base.scheme == "https"
    return {"path": base.path + under, "secure": secure, "httponly": True, "samesite": "lax"}


def _failed(request: Request, reason: str, status: int) -> Response:
    """A person reads this in their browser, so it is not JSON."""
    text = f"Signing in failed. {reason}\n\nTo try again, open {request.base_url}login\n"
    return PlainTextResponse(text, status)
