"""`/query` and the routes around it. The gate has put `caller` and `share` in the state."""

import json
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field
from starlette.routing import Match
from starlette.types import Scope

from agent.chat.admission import TooManyQuestions
from agent.chat.service import AdmittedQuestion, Chat
from agent.chat.streaming import Event, EventQueue, while_connected
from agent.docs import DocsCaller
from agent.errors import ChatError

CLIENT_GONE = 499


class QueryBody(BaseModel):
    message: str
    session_id: str | None = Field(None, max_length=200)
    path: str | None = Field(None, max_length=2000)
    page: str | None = Field(None, max_length=2000)
    background: bool = False


@dataclass(frozen=True)
class Asked:
    question: AdmittedQuestion
    events: EventQueue
    is_started: bool
    """In the background."""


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


class EventsRoute(ChatRoute):
    """Takes only the requests that ask for a stream, and leaves the rest to the next route."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        wanted = scope["type"] == "http" and "text/event-stream" in Request(scope).headers.get(
            "accept", ""
        )
        return super().matches(scope) if wanted else (Match.NONE, {})


def caller_of(request: Request) -> DocsCaller:
    caller = request.state.caller
    return DocsCaller(caller.id, frozenset(caller.groups), caller.admin)


def routes(chat: Chat) -> APIRouter:
    router = APIRouter(route_class=ChatRoute)

    async def admitted(request: Request) -> Asked:
        # Bodies are read here, as FastAPI would refuse one without a JSON content type.
        body = QueryBody.model_validate_json(await request.body())
        docs, asker = chat.docs_for(caller_of(request), body.path or "/"), request.state.share
        admit = partial(chat.admit, body.message, docs, body.session_id or None, asker, body.page)
        events = EventQueue()
        if body.background:
            return Asked(await chat.start(admit, docs, asker, events.emit), events, True)
        question = await admit()
        events.emit("start", question.ids)
        return Asked(question, events, False)

    async def stream(
        request: Request, asked: Annotated[Asked, Depends(admitted)]
    ) -> AsyncIterator[ServerSentEvent]:
        events = asked.events
        async with aclosing(
            events.until_ending()
            if asked.is_started
            else events.while_connected(request, chat.answer(asked.question, events.emit))
        ) as told:
            async for event in told:
                yield _sent(event)

    router.add_api_route(
        "/query",
        stream,
        methods=["POST"],
        response_class=EventSourceResponse,
        route_class_override=EventsRoute,
    )

    @router.post("/query")
    async def query(request: Request) -> Response:
        asked = await admitted(request)
        if asked.is_started:
            return _json(asked.question.ids, 202)
        reply = await while_connected(request, chat.answer(asked.question))
        return _json(reply) if reply else Response(status_code=CLIENT_GONE)

    async def reader(request: Request) -> DocsCaller:
        chat.reads.count(request.state.share)
        return caller_of(request)

    async def follower(id: str, caller: Annotated[DocsCaller, Depends(reader)]) -> DocsCaller:
        await chat.runs.state(caller.id, id)  # Refuses someone else's answer before the stream.
        return caller

    @router.get("/answers/{id}/events", response_class=EventSourceResponse)
    async def follow(
        id: str, request: Request, caller: Annotated[DocsCaller, Depends(follower)]
    ) -> AsyncIterator[ServerSentEvent]:
        async with aclosing(chat.follow(caller, id, request.state.share)) as told:
            async for event in told:
                yield _sent(event)

    @router.post("/answers/{id}/stop", status_code=204)
    async def stop(id: str, request: Request) -> None:
        await chat.runs.stop(caller_of(request).id, id)

    @router.get("/chat")
    async def about() -> dict[str, Any]:
        limits = chat.settings.chat.model_dump(include={"retention_days", "max_message"})
        return {"model": chat.model, **limits}

    @router.get("/conversations")
    async def conversations(request: Request) -> Response:
        return _json(await chat.conversations.titles(caller_of(request).id))

    @router.get("/conversations/{id}")
    async def conversation(id: str, request: Request) -> Response:
        caller = await reader(request)
        # Read first, so that an answer which ends meanwhile is in one of the two lists.
        pending = await chat.runs.pending(caller.id, id)
        entries = await chat.conversations.entries(caller.id, id)
        answered = {entry.id for entry in entries}
        return _json(
            {
                "id": id,
                "turns": await chat.receipts(caller, entries),
                "pending": [one for one in pending if one["answer_id"] not in answered],
                "share": await chat.shares.of(id),
            }
        )

    @router.put("/conversations/{id}/share")
    async def share(id: str, request: Request) -> Response:
        if not (entries := await chat.conversations.entries(caller_of(request).id, id)):
            raise ChatError("This conversation has no answer to share yet.", 409)
        await chat.shares.share(id, entries[-1].id)
        return _json(await chat.shares.of(id))

    @router.delete("/conversations/{id}/share", status_code=204)
    async def unshare(id: str, request: Request) -> None:
        await chat.conversations.entries(caller_of(request).id, id)  # Refuses someone else's.
        await chat.shares.unshare(id)

    @router.get("/shared/{id}")
    async def shared(id: str, request: Request) -> Response:
        return _json({"turns": await chat.shared(await reader(request), id)})

    @router.delete("/conversations/{id}", status_code=204)
    async def delete(id: str, request: Request) -> None:
        await chat.conversations.delete(caller_of(request).id, id)

    @router.get("/answers/{id}/receipt")
    async def receipt(id: str, request: Request) -> Response:
        caller = await reader(request)
        entry = await chat.conversations.entry(caller.id, id)
        return _json((await chat.receipts(caller, [entry]))[0])

    @router.post("/feedback")
    async def feedback(request: Request) -> dict[str, Any]:
        body = Feedback.model_validate_json(await request.body())
        await chat.vote(caller_of(request), body.answer_id, body.vote, body.comment)
        return {"answer_id": body.answer_id, "vote": body.vote}

    return router


def _sent(event: Event) -> ServerSentEvent:
    return ServerSentEvent(event=event[0], raw_data=json.dumps(event[1]))


def _json(value: Any, status: int = 200) -> Response:
    # Escaped to ASCII: a model's tool call may hold half a surrogate pair.
    return Response(json.dumps(value), status, media_type="application/json")
