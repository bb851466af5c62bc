"""The admin routes that read the chat's database. An agent that runs apart serves them itself."""

import asyncio
import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field, TypeAdapter

from agent.chat.questions import IS_GAP
from agent.chat.routes import ChatRoute, caller_of
from agent.chat.service import Chat
from docshell.insights.asked import eval_questions
from docshell.insights.asked.filters import Filters
from docshell.insights.asked.spreadsheet import as_csv
from docshell.insights.asked.traces import TraceLinks
from docshell.insights.asked.turns import conversations
from docshell.insights.asked.usage import usage_report
from docshell.limits.allowance import Allowance


class PagedFilters(Filters, frozen=True):
    limit: int = Field(50, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


def routes(chat: Chat, allowance: Allowance) -> APIRouter:
    router = APIRouter(prefix="/admin", route_class=ChatRoute)
    questions, traces = chat.questions, TraceLinks(chat)

    async def readable(request: Request) -> set[str]:
        return await chat.docs_for(caller_of(request)).files()

    @router.get("/conversations")
    async def list_conversations(
        request: Request, wanted: Annotated[PagedFilters, Query()]
    ) -> Response:
        """Everyone's conversations that have a question which passes the filters."""
        pages = await readable(request)
        found = await conversations(questions, pages, wanted, wanted.limit, wanted.offset)
        await traces.add_to([turn for one in found["conversations"] for turn in one["turns"]])
        # Escaped to ASCII: a model's tool call may hold half a surrogate pair.
        return Response(json.dumps(found), media_type="application/json")

    @router.get("/conversations.csv")
    async def export_questions(request: Request, wanted: Annotated[Filters, Query()]) -> Response:
        """A row for each question that passes the filters."""
        rows = await as_csv(questions, await readable(request), wanted)
        return StreamingResponse(rows, headers=_file("conversations.csv"), media_type="text/csv")

    @router.get("/usage")
    async def usage(days: Annotated[int | None, Query(ge=1, le=10_000)] = None) -> dict[str, Any]:
        """Questions, times, tokens and cost by day, and the most and least useful pages."""
        await asyncio.gather(allowance.save(), questions.ready())
        return await asyncio.to_thread(usage_report, chat.database, allowance, days)

    @router.get("/activity", include_in_schema=False)
    async def activity() -> dict[str, str]:
        """Each value changes with what it names, so the page knows what to load again."""
        # The low bits of a time tell questions apart, and their sum does not overflow.
        weight = "SUM((2 + vote) * (CAST(at * 1000 AS BIGINT) & 1073741823))"
        [(asked, gaps, comments, evals)] = await questions.read(
            f"SELECT {weight}, {weight} FILTER (WHERE {IS_GAP}),"
            " (SELECT SUM(LENGTH(comment)) FROM docshell_texts),"
            " (SELECT SUM(LENGTH(record) + at) FROM docshell_evals)"
            " FROM docshell_questions AS q WHERE turn IS NOT NULL"
        )
        return {
            "questions": f"{asked} {comments}",
            "gaps": f"{gaps} {comments}",
            "evals": f"{evals}",
        }

    @router.get("/evals")
    async def list_eval_questions() -> list[dict[str, Any]]:
        """The questions that were picked for `docshell eval`."""
        return list(map(json.loads, await eval_questions.lines(questions)))

    @router.get("/evals.jsonl")
    async def export_eval_questions() -> Response:
        """The same, as a question file."""
        text = "".join(f"{line}\n" for line in await eval_questions.lines(questions))
        return Response(text, headers=_file("questions.jsonl"), media_type="application/jsonl")

    @router.put("/evals/{answer_id}")
    async def save_eval_question(answer_id: str, request: Request) -> dict[str, Any]:
        """Picks an answer's question. A body, if there is one, is its line in the file."""
        body = await request.body()
        edited = TypeAdapter(dict[str, Any]).validate_json(body) if body else None
        return await eval_questions.save(questions, answer_id, edited)

    @router.delete("/evals/{answer_id}", status_code=204)
    async def remove_eval_question(answer_id: str) -> None:
        await eval_questions.remove(questions, answer_id)

    return router


def _file(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
