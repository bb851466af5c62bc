"""`/query` and the routes around it. The gate has put `caller` and `share` in the state."""

import json
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import aclosing
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field
from starlette.routing import Match
from starlette.types import Scope

from agent.chat.admission import TooManyQuestions
from agent.chat.service import AdmittedQuestion, Chat
from agent.chat.streaming import events, while_connected
from agent.docs import DocsCaller
from agent.errors import ChatError

CLIENT_GONE = 499


class QueryBody(BaseModel):
    message: str
    session_id: str | None = Field(None, max_length=200)
    path: str | None = Field(None, max_length=2000)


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

    async def admitted(request: Request) -> AdmittedQuestion:
        # Bodies are read here, as FastAPI would refuse one without a JSON content type.
        body = QueryBody.model_validate_json(await request.body())
        docs = chat.docs_for(caller_of(request), body.path or "/")
        return await chat.admit(body.message, docs, body.session_id or None, request.state.share)

    async def stream(
        request: Request, question: Annotated[AdmittedQuestion, Depends(admitted)]
    ) -> AsyncIterator[ServerSentEvent]:
        async with aclosing(events(chat, question, request)) as told:
            async for name, data in told:
                yield ServerSentEvent(event=name, raw_data=json.dumps(data))

    router.add_api_route(
        "/query",
        stream,
        methods=["POST"],
        response_class=EventSourceResponse,
        route_class_override=EventsRoute,
    )

    @router.post("/query")
    async def query(request: Request) -> Response:
        reply = await while_connected(request, chat.answer(await admitted(request)))
        return _json(reply) if reply else Response(status_code=CLIENT_GONE)

    @router.get("/chat")
    async def about() -> dict[str, Any]:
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
    async def feedback(request: Request) -> dict[str, Any]:
        body = Feedback.model_validate_json(await request.body())
        await chat.vote(caller_of(request), body.answer_id, body.vote, body.comment)
        return {"answer_id": body.answer_id, "vote": body.vote}

    return router


def _json(value: Any) -> Response:
    # Escaped to ASCII: a model's tool call may hold half a surrogate pair.
    return Response(json.dumps(value), media_type="application/json")
