"""Whose share a request uses, and whether they still wait for the reply."""

import asyncio
import ipaddress
from collections.abc import Awaitable
from typing import TypeVar

from starlette.requests import Request

from store.errors import DocshellError

T = TypeVar("T")


def share_of(request: Request) -> str:
    """The user; or, since a visitor's id is free, an anonymous caller's address.

    The agent calls from one address for everybody, so a visitor whom its token names counts by id.
    """
    caller = request.state.caller
    if not caller.anonymous or request.state.via == "token":
        return f"user {caller.id}"
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return f"address {host}"
    # One subscriber has a whole /64.
    return f"address {address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), False)}"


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
