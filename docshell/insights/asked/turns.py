"""Stored turns as an admin sees them.

Being an admin adds no groups. So every question, comment and cited path is given, and an answer
and its steps only if the admin may read the pages that they draw on. Unlike in the chat, an edit
to a page withholds nothing: the owner needs to see what people were told.
"""

import asyncio
import json
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Any

from agent.answer import Answer
from agent.chat.questions import Questions, iso, marks
from docshell.insights.asked.filters import Filters

COLUMNS = {
    "id": "t.id",
    "conversation": "t.conversation",
    "person": "t.owner",
    "time": "t.at",
    "vote": "t.vote",
    "comment": "t.comment",
    "status": "q.status",
    "weak": "q.weak",
    "seconds": "q.seconds",
    "tokens": "q.tokens",
    "cost": "q.cost",
    "trace_project": "q.trace",
    "in_evals": "t.id IN (SELECT turn FROM docshell_evals)",
}


async def conversations(
    questions: Questions, readable: Set[str], filters: Filters, limit: int, offset: int
) -> dict[str, Any]:
    """Those with a question that passes the filters, the latest first, each with all its turns."""
    where, values = filters.sql()
    passing = f"FROM docshell_questions AS q WHERE {where}"
    latest = (
        f"SELECT conversation, COUNT(*) OVER () {passing}"
        " GROUP BY 1 ORDER BY MAX(at) DESC, 1 LIMIT ? OFFSET ?"
    )
    if not (rows := await questions.read(latest, *values, limit, offset)):
        first = offset and await questions.read(latest, *values, 1, 0)
        return {"total": first[0][1] if first else 0, "conversations": []}
    ids, total = [id for id, _ in rows], rows[0][1]
    listed = f"q.conversation IN ({marks(ids)})"
    matching = set(await questions.read(f"SELECT turn {passing} AND {listed}", *values, *ids))
    turns = defaultdict(list)
    for turn in await read_turns(questions, readable, listed, ids):
        turns[turn["conversation"]].append(turn | {"matches": (turn["id"],) in matching})
    found = [{"id": id, "turns": turns[id]} for id in ids if turns[id]]
    return {"total": total, "conversations": found}


async def read_turns(
    questions: Questions, readable: Set[str], where: str, values: Sequence[Any]
) -> list[dict[str, Any]]:
    """Oldest first. `where` is a condition on `docshell_questions AS q`."""
    rows = await questions.read(
        f"SELECT {', '.join(COLUMNS.values())}, t.answer FROM docshell_questions AS q"
        f" JOIN docshell_turns AS t ON t.id = q.turn WHERE {where} ORDER BY q.at, q.turn",
        *values,
    )
    return await asyncio.to_thread(lambda: [_turn(row, readable) for row in rows])


def cited_pages(answer: Answer) -> list[str]:
    return list(dict.fromkeys(citation.file for citation in answer.citations if citation))


def _turn(row: Sequence[Any], readable: Set[str]) -> dict[str, Any]:
    answer = Answer.load(json.loads(row[-1]))
    cited = cited_pages(answer)
    if not readable >= {*answer.pages, *cited}:
        answer = replace(answer, answer="", unsupported=[], citations=[], steps=[], withheld=True)
    turn = answer.receipt | dict(zip(COLUMNS, row[:-1], strict=True))
    flags = {name: bool(turn[name]) for name in ("weak", "in_evals")}
    return turn | flags | {"time": iso(turn["time"]), "cause": answer.cause, "cited": cited}
