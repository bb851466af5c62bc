"""Links to conversations. Whoever has one reads what their own view allows, and nothing else."""

import asyncio
import secrets
from collections.abc import Sequence
from typing import Any

from agent.answer import Answer
from agent.chat.database import Database
from agent.errors import ChatError
from agent.grounding.citations import citation_order
from agent.grounding.quotes import sources_of, words

# `turn` is the last one that the link shows.
SCHEMA = """
CREATE TABLE IF NOT EXISTS docshell_shares (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL UNIQUE,
    turn TEXT NOT NULL REFERENCES docshell_turns (id) ON DELETE CASCADE
);
CREATE INDEX IF NOT EXISTS docshell_shares_turn ON docshell_shares (turn);
"""
SHOWN = (
    *("question", "answer", "status", "unsupported", "notice"),
    *("citations", "citations_removed", "withheld", "changed"),
)
"""Not the ids, with which a visitor could go on with the conversation, nor the steps or votes."""


class Shares:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def share(self, conversation: str, turn: str) -> None:
        """A conversation keeps its link when it is shared again."""
        await self._run(
            "INSERT INTO docshell_shares VALUES (?, ?, ?)"
            " ON CONFLICT (conversation) DO UPDATE SET turn = excluded.turn",
            *(secrets.token_urlsafe(18), conversation, turn),
        )

    async def unshare(self, conversation: str) -> None:
        await self._run("DELETE FROM docshell_shares WHERE conversation = ?", conversation)

    async def of(self, conversation: str) -> dict[str, str] | None:
        sql = "SELECT id, turn FROM docshell_shares WHERE conversation = ?"
        rows = await self._run(sql, conversation)
        return next(({"id": id, "until": turn} for id, turn in rows), None)

    async def find(self, id: str) -> tuple[str, str, str]:
        """The conversation's owner and id, and the last turn that is shared."""
        for owner, conversation, turn in await self._run(
            "SELECT owner, share.conversation, turn FROM docshell_shares AS share"
            " JOIN docshell_turns AS turns ON turns.id = turn WHERE share.id = ?",
            id,
        ):
            return owner, conversation, turn
        raise ChatError("This chat is no longer shared.", 404)

    async def _run(self, sql: str, *values: Any) -> list[Any]:
        return await asyncio.to_thread(self._database.run, sql, values)


def for_reader(stored: Sequence[Answer], visible: Sequence[Answer]) -> list[dict[str, Any]]:
    """A turn that is withheld loses its question too, as does one that repeats a withheld one."""
    turns: list[dict[str, Any]] = []
    closed = set[str]()
    for was, now in zip(stored, visible, strict=True):
        own = " ".join(quote.text for quote in sources_of(now))
        if now.withheld or (words(now.question) & closed) - words(own):
            closed |= words(was.draft)
            turns.append({"withheld": True})
            continue
        receipt = now.receipt
        turn = {name: receipt[name] for name in SHOWN}
        # An admin is told why the models failed.
        for name in ("answer", "notice") if now.cause and now.notice else ():
            turn[name] = turn[name].replace(f" {now.cause}", "")
        turns.append(turn | {"citation_order": citation_order(now)})
    return turns
