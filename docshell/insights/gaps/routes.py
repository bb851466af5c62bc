"""`/admin/gaps`. Questions and decisions are kept here, and the pages are on the docs server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal

import httpx
import msgspec
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response

from agent.chat.database import Postgres, Sqlite
from agent.chat.routes import ChatRoute
from agent.chat.service import Chat
from docshell.insights.gaps.bodies import decoded
from docshell.insights.gaps.changes import Change, Facts, Memory, Wish
from docshell.insights.gaps.decisions import SCHEMA, Decisions
from docshell.insights.gaps.grouping import wording
from fsserver.http.tokens import Tokens
from store.status import now

TIMEOUT_SECONDS = 300


class Decision(msgspec.Struct):
    state: Literal["approved", "rejected", "proposed"]


class Closing(msgspec.Struct):
    closed: bool


def routes(chat: Chat, data: Path, docs: httpx.AsyncClient, tokens: Tokens) -> APIRouter:
    database_url = chat.settings.chat.database_url
    database = (
        Postgres(database_url, SCHEMA, "decisions on gaps")
        if database_url
        else Sqlite(data / "gaps.sqlite", SCHEMA, "decisions on gaps")
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(database.close)

    router = APIRouter(prefix="/admin/gaps", route_class=ChatRoute, lifespan=lifespan)
    decisions = Decisions(database)

    async def ask_docs(request: Request, route: str, facts: Facts) -> bytes:
        token = tokens.issue("agent", request.state.caller.groups, admin=True)
        try:
            reply = await docs.post(
                f"/admin/gaps/docs/{route}",
                content=msgspec.json.encode(facts),
                headers={"Authorization": f"Bearer {token}"},
                timeout=TIMEOUT_SECONDS,
            )
        except httpx.HTTPError:
            raise HTTPException(502, "The docs server is down. Check [server] docs_url.") from None
        if reply.is_success:
            return reply.content
        if reply.status_code in (401, 403):
            raise HTTPException(502, "Give the docs server and this one the same DOCSHELL_SECRET.")
        is_json = reply.headers.get("content-type") == "application/json"
        detail = reply.json().get("detail") if is_json else "The docs server failed. See its log."
        raise HTTPException(reply.status_code, detail)

    @router.get("")
    async def report(request: Request) -> Response:
        """Open and closed gaps, proposed changes, broken links and near-duplicate pages."""
        started, memory = now(), await asyncio.to_thread(decisions.memory)
        questions = await chat.unanswered()
        found = msgspec.json.decode(
            await ask_docs(request, "report", Facts(questions, memory)), type=dict[str, msgspec.Raw]
        )
        learned = msgspec.json.decode(found.pop("learned"), type=Memory)
        learned.looked = started
        gone = memory.marks.keys() - {one.id for one in questions}
        await asyncio.to_thread(decisions.learn, learned, gone)
        return _json(found)

    @router.post("/changes")
    async def propose(request: Request) -> Response:
        """Propose a change that adds the answer to a question, or fixes a broken link."""
        wish, asked = decoded(await request.body(), Wish), []
        if not wish.broken_link:
            key, questions = wording(wish.question), await chat.unanswered()
            asked = await asyncio.to_thread(
                lambda: [one for one in questions if wording(one.question) == key]
            )
            if not asked:
                raise HTTPException(404, "No gap has that question. It may have been deleted.")
        proposed = await ask_docs(request, "proposal", Facts(asked, wish=wish))
        change = msgspec.json.decode(proposed, type=Change)
        await asyncio.to_thread(decisions.add, change, wish.replaces)
        return _json(change)

    @router.put("/changes/{id}", status_code=204)
    async def decide(id: str, request: Request) -> None:
        """Approve or reject a change, or take that back."""
        await asyncio.to_thread(decisions.decide, id, decoded(await request.body(), Decision).state)

    @router.get("/patches")
    async def patches(request: Request) -> Response:
        """The approved changes as one patch for each repository, and those that no longer fit."""
        changes = (await asyncio.to_thread(decisions.memory)).changes
        approved = Memory([change for change in changes if change.state == "approved"])
        return _json(msgspec.Raw(await ask_docs(request, "patches", Facts([], approved))))

    @router.put("/{id}", status_code=204)
    async def close(id: str, request: Request) -> None:
        """Close or reopen a gap. That holds until it is asked again."""
        closed = decoded(await request.body(), Closing).closed
        if not any(one.id == id for one in await chat.unanswered()):
            raise HTTPException(404, "No such gap. Its question may have been deleted.")
        await asyncio.to_thread(decisions.mark, id, "closed" if closed else "open")

    return router


def _json(value: Any) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")
