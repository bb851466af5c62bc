"""Whose share a request uses, and whether they still wait for the reply."""

import asyncio
import ipaddress
from collections.abc import Awaitable
from typing import TypeVar

from starlette.requests import Request
from starlette.types import Scope

from fsserver.http.identity import Identified
from fsserver.http.tokens import Tokens
from store.errors import DocshellError

T = TypeVar("T")


def share_of(scope: Scope, identified: Identified, tokens: Tokens) -> str:
    """The user; or, since a visitor's id is free, a name for an anonymous caller's address.

    The agent calls from one address for everybody, so a visitor whom its token names counts by id.
    """
    if not identified.caller.anonymous or identified.via == "token":
        return identified.caller.id
    host, _ = scope.get("client") or ("", 0)
    return tokens.visitor_at(_subscriber(host))


def _subscriber(host: str) -> str:
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    # One subscriber has a whole /64.
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), False))


async def while_connected(request: Request, work: Awaitable[T]) -> T:
    """Cancels the work if the client hangs up. The body must have been read."""

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.ensure_future(work), asyncio.ensure_future(hang_up())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise DocshellError("The client hung up.")
        return working.result()
    finally:
        working.cancel()
        watching.cancel()
