"""`/query` and the routes around it. The gate has set `request.state.caller`."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from starlette.requests import HTTPConnection

from agent.chat.admission import TooManyQuestions
from agent.chat.service import AdmittedQuestion, Chat
from agent.docs import DocsCaller, Json
from agent.errors import ChatError

log = logging.getLogger(__name__)

PING_SECONDS = 15
CLIENT_GONE = 499


class QueryBody(BaseModel):
    message: str
    session_id: str | None = Field(None, max_length=200)


class Feedback(BaseModel):
    answer_id: str = Field(max_length=200)
    vote: Literal[1, -1, 0]
    comment: str | None = Field(None, max_length=2000)


class ChatRoute(APIRoute):
    """Turns a ChatError into its status and line."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handler(request: Request) -> Response:
            try:
                return await handle(request)
            except TooManyQuestions as error:
                raise HTTPException(429, str(error), {"Retry-After": str(error.wait)}) from None
            except ChatError as error:
                raise HTTPException(error.status, str(error)) from None

        return handler


def caller_of(request: Request) -> DocsCaller:
    return DocsCaller(request.state.caller.id, frozenset(request.state.caller.groups))


def asker_of(request: HTTPConnection) -> str:
    """Whom the limit on questions counts. A visitor can get a new id at will, so not by that."""
    if request.state.caller.anonymous:
        return f"address {request.client.host if request.client else ''}"
    return f"caller {request.state.caller.id}"


def routes(chat: Chat) -> APIRouter:
    router = APIRouter(route_class=ChatRoute)

    # Bodies are read here, as FastAPI would refuse one without a JSON content type.
    @router.post("/query")
    async def query(request: Request) -> Response:
        body = QueryBody.model_validate_json(await request.body())
        caller, asker = caller_of(request), asker_of(request)
        question = await chat.admit(body.message, caller, body.session_id or None, asker)
        if "text/event-stream" in request.headers.get("accept", ""):
            return StreamingResponse(
                _events(chat, question, request),
                media_type="text/event-stream",
                headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"},
            )
        reply = await _while_connected(request, chat.answer(question))
        return _json(reply) if reply else Response(status_code=CLIENT_GONE)

    @router.get("/chat")
    async def about() -> Json:
        limits = chat.settings.chat.model_dump(include={"retention_days", "max_message"})
        return {"model": chat.model, **limits}

    @router.get("/conversations")
    async def conversations(request: Request) -> Response:
        return _json(await chat.conversations.titles(caller_of(request).id))

    @router.get("/conversations/{id}")
    async def conversation(id: str, request: Request) -> Response:
        caller = caller_of(request)
        entries = await chat.conversations.entries(caller.id, id)
        return _json({"id": id, "turns": await chat.receipts(caller, entries)})

    @router.delete("/conversations/{id}", status_code=204)
    async def delete(id: str, request: Request) -> None:
        await chat.conversations.delete(caller_of(request).id, id)

    @router.get("/answers/{id}/receipt")
    async def receipt(id: str, request: Request) -> Response:
        caller = caller_of(request)
        entry = await chat.conversations.entry(caller.id, id)
        return _json(*await chat.receipts(caller, [entry]))

    @router.post("/feedback")
    async def feedback(request: Request) -> Json:
        body = Feedback.model_validate_json(await request.body())
        await chat.vote(caller_of(request), body.answer_id, body.vote, body.comment)
        return {"answer_id": body.answer_id, "vote": body.vote}

    return router


def _json(value: Any) -> Response:
    # Escaped to ASCII: a model's tool call may hold half a surrogate pair.
    return Response(json.dumps(value), media_type="application/json")


async def _while_connected(request: Request, run: Coroutine[Any, Any, Json]) -> Json | None:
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


async def _events(chat: Chat, question: AdmittedQuestion, request: Request) -> AsyncIterator[str]:
    queue: asyncio.Queue[str | None] = asyncio.Queue()

    def emit(event: str, data: Json) -> None:
        queue.put_nowait(f"event: {event}\ndata: {json.dumps(data)}\n\n")

    async def run() -> None:
        try:
            if reply := await _while_connected(request, chat.answer(question, emit)):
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
        ready: list[str | None] = []
        while None not in ready:
            try:
                async with asyncio.timeout(PING_SECONDS):
                    ready = [await queue.get()]
            except TimeoutError:
                # Proxies close a stream that stays silent.
                ready = [": ping\n\n"]
            ready += [queue.get_nowait() for _ in range(queue.qsize())]
            yield "".join(filter(None, ready))
    finally:
        running.cancel()
