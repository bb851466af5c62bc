"""An answer as the events of its making, for as long as its asker is there."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Coroutine, Mapping
from typing import Any, TypeVar

from fastapi import Request

from agent.chat.service import AdmittedQuestion, Chat
from agent.errors import ChatError

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Event = tuple[str, Mapping[str, object]]


async def while_connected(request: Request, run: Coroutine[Any, Any, Result]) -> Result | None:
    """The run's result; or None if the client hangs up, which cancels it."""

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    answering, watching = asyncio.create_task(run), asyncio.create_task(hang_up())
    try:
        await asyncio.wait([answering, watching], return_when=asyncio.FIRST_COMPLETED)
        return answering.result() if answering.done() else None
    finally:
        answering.cancel()
        watching.cancel()


async def events(
    chat: Chat, question: AdmittedQuestion, request: Request
) -> AsyncGenerator[Event, None]:
    queue: asyncio.Queue[Event | None] = asyncio.Queue()

    def emit(event: str, data: Mapping[str, object]) -> None:
        queue.put_nowait((event, data))

    async def run() -> None:
        try:
            if reply := await while_connected(request, chat.answer(question, emit)):
                emit("done", reply)
        except ChatError as error:
            emit("error", {"detail": str(error)})
        except Exception:
            log.exception("A question failed.")
            emit("error", {"detail": "The server failed. Ask again; its log has the cause."})
        finally:
            queue.put_nowait(None)

    emit("start", question.ids)
    running = asyncio.create_task(run())
    try:
        while event := await queue.get():
            yield event
    finally:
        running.cancel()
