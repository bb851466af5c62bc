"""An answer as the events of its making."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Mapping
from typing import TypeVar

from fastapi import Request

from agent.errors import ChatError

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Event = tuple[str, Mapping[str, object]]
ENDINGS = ("done", "error", "stopped")


async def while_connected(request: Request, run: Awaitable[Result]) -> Result | None:
    """The run's result; or None if the client hangs up, which cancels it."""

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    answering, watching = asyncio.ensure_future(run), asyncio.create_task(hang_up())
    try:
        await asyncio.wait([answering, watching], return_when=asyncio.FIRST_COMPLETED)
        return answering.result() if answering.done() else None
    finally:
        answering.cancel()
        watching.cancel()


async def ending_of(reply: Awaitable[Mapping[str, object]]) -> Event:
    try:
        return "done", await reply
    except ChatError as error:
        return "error", {"detail": str(error)}
    except Exception:
        log.exception("A question failed.")
        return "error", {"detail": "The server failed. Ask again; its log has the cause."}


class EventQueue:
    def __init__(self) -> None:
        self._queue = asyncio.Queue[Event]()

    def emit(self, name: str, data: Mapping[str, object]) -> None:
        self._queue.put_nowait((name, data))

    async def until_ending(self) -> AsyncGenerator[Event, None]:
        name = ""
        while name not in ENDINGS:
            name, data = await self._queue.get()
            yield name, data

    async def while_connected(
        self, request: Request, reply: Awaitable[Mapping[str, object]]
    ) -> AsyncGenerator[Event, None]:
        """With the making of `reply`, which a client that hangs up cancels."""

        async def run() -> None:
            self.emit(*await while_connected(request, ending_of(reply)) or ("stopped", {}))

        running = asyncio.create_task(run())
        try:
            async for event in self.until_ending():
                yield event
        finally:
            running.cancel()
