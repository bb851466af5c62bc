"""`/v1/chat/completions` and `/v1/models`."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator, Coroutine
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from agent.chat.completions.chores import chore_reply
from agent.chat.completions.errors import NO_SUCH_MODEL, error_body
from agent.chat.completions.markdown import for_clients, portable
from agent.chat.completions.replies import (
    ChatCompletion,
    CheckResult,
    CompletionChoice,
    ModelCard,
    ModelList,
    TokensUsed,
    WrittenMessage,
)
from agent.chat.completions.request import MODEL, CompletionBody
from agent.chat.routes import CLIENT_GONE, ChatRoute, caller_of
from agent.chat.service import AdmittedQuestion, Chat
from agent.chat.streaming import while_connected
from agent.errors import ChatError

log = logging.getLogger(__name__)

PING_SECONDS = 10


@dataclass(frozen=True)
class Written:
    text: str
    usage: TokensUsed = field(default_factory=TokensUsed)
    check: CheckResult | None = None


def routes(chat: Chat) -> APIRouter:
    router = APIRouter(prefix="/v1", route_class=ChatRoute)
    card = ModelCard(id=MODEL, created=int(time.time()), owned_by=MODEL)

    @router.get("/models")
    async def models() -> ModelList:
        return ModelList(data=[card])

    @router.get("/models/{name}")
    async def model(name: str) -> ModelCard:
        _check_model(name)
        return card

    @router.post("/chat/completions")
    async def chat_completion(request: Request) -> Response:
        body = CompletionBody.model_validate_json(await request.body())
        _check_model(body.model)
        if chore := chore_reply(body):
            id, writing = str(uuid4()), asyncio.sleep(0, Written(chore))
        else:
            docs = chat.docs_for(caller_of(request))
            question = await chat.admit(body.question(), docs, None, request.state.share)
            earlier = await asyncio.to_thread(body.earlier, chat.settings.chat.max_message)
            question = replace(question, brought=earlier)
            id, writing = question.answer_id, _answer(chat, question, str(request.base_url))
        head: dict[str, Any] = {"id": f"chatcmpl-{id}", "created": int(time.time()), "model": MODEL}
        if body.stream:
            with_usage = bool(body.stream_options and body.stream_options.include_usage)
            chunks, headers = _chunks(writing, head, with_usage), {"X-Accel-Buffering": "no"}
            return StreamingResponse(chunks, headers=headers, media_type="text/event-stream")
        if not (written := await while_connected(request, writing)):
            return Response(status_code=CLIENT_GONE)
        choices = [CompletionChoice(message=WrittenMessage(content=written.text))]
        whole = ChatCompletion(**head, choices=choices, usage=written.usage, docshell=written.check)
        return Response(json.dumps(whole.model_dump()), media_type="application/json")

    return router


def _check_model(name: str) -> None:
    if name != MODEL:
        raise ChatError(f'{NO_SUCH_MODEL} Ask for "{MODEL}".', 404)


async def _answer(chat: Chat, question: AdmittedQuestion, base: str) -> Written:
    try:
        reply = await chat.answer(question)
    except ChatError:
        raise
    except Exception:
        log.exception("A question failed.")
        raise ChatError("The server failed. Ask again; its log has the cause.", 500) from None
    read, wrote = reply["usage"]["input_tokens"], reply["usage"]["output_tokens"]
    usage = TokensUsed(prompt_tokens=read, completion_tokens=wrote, total_tokens=read + wrote)
    unsupported = [portable(part, base) for part in reply["unsupported"]]
    check = CheckResult.model_validate(reply | {"unsupported": unsupported})
    return Written(for_clients(reply, base), usage, check)


async def _chunks(
    writing: Coroutine[Any, Any, Written], head: dict[str, Any], with_usage: bool
) -> AsyncIterator[str]:
    """Only the finished answer is sent. A repair or a fallback takes text back; this cannot."""
    head = head | {"object": "chat.completion.chunk"} | ({"usage": None} if with_usage else {})

    def chunk(delta: dict[str, str], finish: str | None = None, **more: Any) -> str:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}
        return _event(head | {"choices": [choice]} | more)

    running = asyncio.create_task(writing)
    try:
        yield chunk({"role": "assistant", "content": ""})
        while not (await asyncio.wait([running], timeout=PING_SECONDS))[0]:
            yield ": working\n\n"
        written = running.result()
    except ChatError as error:
        yield _event(error_body(error.status, str(error)))
        return
    finally:
        running.cancel()
    for line in written.text.splitlines(keepends=True):
        yield chunk({"content": line})
    yield chunk({}, "stop", docshell=written.check and written.check.model_dump())
    if with_usage:
        yield _event(head | {"choices": [], "usage": written.usage.model_dump()})
    yield "data: [DONE]\n\n"


def _event(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"
