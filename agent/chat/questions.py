"""What is counted, filtered and searched of each finished turn, in tables that are quick to scan.

All of it follows from the turn. When the turn is deleted the database deletes the rest, and leaves
only a row of figures with no text and no person, so that a day's totals stay true.
"""

import asyncio
import json
import logging
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from agent.answer import Answer
from agent.chat.database import Database, Write
from agent.grounding.speech import is_small_talk

log = logging.getLogger(__name__)

# Transactions write to the tables in this order, after the turns, or Postgres could deadlock.
SCHEMA = """
CREATE TABLE IF NOT EXISTS docshell_questions (
    turn TEXT UNIQUE REFERENCES docshell_turns (id) ON DELETE SET NULL,
    conversation TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    vote INTEGER NOT NULL,
    status TEXT NOT NULL,
    weak INTEGER NOT NULL,
    seconds DOUBLE PRECISION,
    tokens BIGINT NOT NULL,
    cost DOUBLE PRECISION,
    trace TEXT
);
CREATE INDEX IF NOT EXISTS docshell_questions_at ON docshell_questions (at);
CREATE INDEX IF NOT EXISTS docshell_questions_conversation
    ON docshell_questions (conversation, at, status, weak, vote, turn);
CREATE TABLE IF NOT EXISTS docshell_texts (
    turn TEXT PRIMARY KEY REFERENCES docshell_turns (id) ON DELETE CASCADE,
    access_groups TEXT NOT NULL,
    comment TEXT NOT NULL,
    words TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS docshell_cited (
    turn TEXT NOT NULL REFERENCES docshell_turns (id) ON DELETE CASCADE,
    page TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    vote INTEGER NOT NULL,
    PRIMARY KEY (turn, page)
);
CREATE TABLE IF NOT EXISTS docshell_evals (
    turn TEXT PRIMARY KEY REFERENCES docshell_turns (id) ON DELETE CASCADE,
    at DOUBLE PRECISION NOT NULL,
    record TEXT NOT NULL
);
"""
FIGURES_KEPT = 400 * 86_400
"""Seconds for which a deleted question still counts."""
BATCH = 200
IS_GAP = (
    "(q.status IN ('not_found', 'partial') OR q.status = 'passages' AND q.weak = 1"
    " OR q.status IN ('answered', 'passages') AND q.vote < 0)"
)
"""Of `docshell_questions AS q`. Small talk and refusals are no gaps, whatever their vote."""
REASONS = {"not_found": "not found", "partial": "partial", "passages": "weak passages"}


@dataclass(frozen=True)
class Unanswered:
    question: str
    time: str
    reason: str
    """One of `REASONS`, or "thumbs down", which goes before them."""
    comment: str | None
    id: str = ""
    conversation: str = ""
    person: str = ""
    """A user's name, or a visitor's id."""
    groups: tuple[str, ...] = ()
    """Those that the person had."""


@dataclass(frozen=True)
class Finished:
    id: str
    answer: Answer
    seconds: float | None = None
    trace: str | None = None
    comment: str | None = None

    @property
    def words(self) -> str:
        """Answers are not searched: by guessing, an admin could read one that is withheld."""
        return fold(self.answer.question)

    @property
    def figures(self) -> tuple[Any, ...]:
        answer, usage = self.answer, self.answer.usage
        # The first schema told neither small talk nor weak passages apart.
        is_greeting = answer.status in REASONS and is_small_talk(answer.question)
        weak = answer.weak or (answer.status == "passages" and not answer.citations)
        status = "small_talk" if is_greeting else answer.status
        tokens = usage.input_tokens + usage.output_tokens
        return status, int(weak), self.seconds, tokens, usage.cost, self.trace


def counting(turns: Sequence[Finished]) -> list[Write]:
    """These do nothing for a turn that is counted already, or has been deleted."""
    of_turn = "FROM docshell_turns WHERE id = ? ON CONFLICT DO NOTHING"
    figures = "id, conversation, at, vote, ?, ?, ?, ?, ?, ?"
    texts = [(json.dumps(t.answer.groups), fold(t.comment or ""), t.words, t.id) for t in turns]
    cited = {(c.file, t.id) for t in turns for c in t.answer.citations if c}
    return [
        (
            f"INSERT INTO docshell_questions SELECT {figures} {of_turn}",
            [(*turn.figures, turn.id) for turn in turns],
        ),
        (f"INSERT INTO docshell_texts SELECT id, ?, ?, ? {of_turn}", texts),
        (f"INSERT INTO docshell_cited SELECT id, ?, at, vote {of_turn}", sorted(cited)),
    ]


def voting(id: str, vote: int, comment: str | None) -> list[Write]:
    return [
        ("UPDATE docshell_questions SET vote = ? WHERE turn = ?", [(vote, id)]),
        ("UPDATE docshell_texts SET comment = ? WHERE turn = ?", [(fold(comment or ""), id)]),
        ("UPDATE docshell_cited SET vote = ? WHERE turn = ?", [(vote, id)]),
    ]


def expiring() -> Write:
    sql = "DELETE FROM docshell_questions WHERE turn IS NULL AND at < ?"
    return sql, [(time.time() - FIGURES_KEPT,)]


class Questions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._has_caught_up = False
        self._catching_up = asyncio.Lock()

    async def ready(self) -> None:
        """Waits until the turns that an earlier version stored are counted."""
        if not self._has_caught_up:
            await self.catch_up(again=False)

    async def read(self, sql: str, *values: Any) -> list[Any]:
        await self.ready()
        return await asyncio.to_thread(self._database.run, sql, values)

    async def write(self, sql: str, *values: Any) -> None:
        await asyncio.to_thread(self._database.write, (sql, [values]))

    async def unanswered(self) -> list[Unanswered]:
        """Every gap's question, newest first."""
        rows = await self.read(
            "SELECT t.question, q.at, q.status, q.vote, t.comment, t.id, t.conversation, t.owner,"
            " x.access_groups FROM docshell_questions AS q"
            " JOIN docshell_turns AS t ON t.id = q.turn JOIN docshell_texts AS x ON x.turn = q.turn"
            f" WHERE {IS_GAP} ORDER BY q.at DESC"
        )
        return await asyncio.to_thread(lambda: [_unanswered(*row) for row in rows])

    async def catch_up(self, again: bool = True) -> None:
        """Counts the turns that an earlier version stored. Several servers may do so at once."""
        async with self._catching_up:
            if self._has_caught_up and not again:
                return
            uncounted = await asyncio.to_thread(
                self._database.run,
                "SELECT id FROM docshell_turns WHERE NOT EXISTS"
                " (SELECT 1 FROM docshell_questions WHERE turn = id) ORDER BY id",
            )
            ids = [id for (id,) in uncounted]
            for start in range(0, len(ids), BATCH):
                await asyncio.to_thread(self._count, ids[start : start + BATCH])
            self._has_caught_up = True

    def _count(self, ids: list[str]) -> None:
        turns = []
        for id, record, comment in self._database.run(
            f"SELECT id, answer, comment FROM docshell_turns WHERE id IN ({marks(ids)})"
            " AND answer IS NOT NULL"
            " AND NOT EXISTS (SELECT 1 FROM docshell_questions WHERE turn = id) ORDER BY id",
            ids,
        ):
            try:
                turns.append(Finished(id, Answer.load(json.loads(record)), comment=comment))
            except (ValueError, LookupError, TypeError):
                log.warning("The stored answer %s is damaged, and is not counted.", id)
        self._database.write(*counting(turns))


def fold(text: str) -> str:
    """The databases disagree on the case of all but ASCII, so both sides of a search get this."""
    return unicodedata.normalize("NFKC", text).casefold()


def marks(values: Sequence[Any]) -> str:
    return ", ".join("?" * len(values))


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _unanswered(question: str, at: float, status: str, vote: int, *rest: Any) -> Unanswered:
    comment, id, conversation, person, groups = rest
    reason = "thumbs down" if vote < 0 else REASONS[status]
    return Unanswered(
        question, iso(at), reason, comment, id, conversation, person, tuple(json.loads(groups))
    )
