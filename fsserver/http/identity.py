"""From a request's credentials to its caller."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from starlette.datastructures import Headers
from starlette.requests import cookie_parser

from fsserver.http.revocations import Revocations
from fsserver.http.tokens import BadToken, Caller, Tokens

VISITOR = "x-docshell-visitor"


@dataclass(frozen=True)
class Identified:
    caller: Caller
    via: Literal["token", "gateway", "session"] | None = None
    new_visitor: str | None = None
    """The signed id to hand to a visitor who came without one."""


class Identifier:
    def __init__(self, tokens: Tokens, revocations: Revocations) -> None:
        self.tokens = tokens
        self.revocations = revocations

    async def identify(
        self, headers: Headers, resources: Sequence[str], cross_site: bool
    ) -> Identified:
        """Raises BadToken, or another DocshellError if a credential cannot be checked."""
        tokens, cookies = self.tokens, cookie_parser(headers.get("cookie", ""))
        if (token := _bearer(headers)) is not None:
            return Identified(await self._verify(token, resources), "token")
        # A browser sends cookies unasked, ours and a gateway's alike. Were they to count on a
        # request that another site made, that site could act as its visitor.
        if not cross_site:
            if tokens.auth.header and (token := headers.get(tokens.auth.header)):
                return Identified(await self._verify(token, resources), "gateway")
            if tokens.auth.client_id and (session := cookies.get(tokens.session_cookie)):
                # Whoever's session has ended is a visitor again, who can sign in anew.
                with suppress(BadToken):
                    caller = tokens.session(session)
                    if not await self.revocations.has(session):
                        return Identified(caller, "session")
        for signed in (headers.get(VISITOR), cookies.get(tokens.cookie)):
            if signed and (visitor := tokens.visitor(signed)):
                return Identified(visitor)
        visitor, signed = tokens.new_visitor()
        return Identified(visitor, new_visitor=signed)

    async def _verify(self, token: str, resources: Sequence[str]) -> Caller:
        if self.tokens.is_providers(token):
            caller = await asyncio.to_thread(self.tokens.verify, token, resources)
        else:
            caller = self.tokens.verify(token)
        if await self.revocations.has(token):
            raise BadToken("The token was revoked. Get a new one.")
        return caller


def _bearer(headers: Headers) -> str | None:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    # A proxy in front may use Basic for itself.
    if "authorization" not in headers or scheme.lower() == "basic":
        return headers.get("x-api-key") or None
    return value.strip() if scheme.lower() == "bearer" else ""
