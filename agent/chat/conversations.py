"""Conversations, receipts and votes. Someone else's conversation does not exist."""

import asyncio
import json
import secrets
import time
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from agent.answer import Answer
from agent.chat import questions, runs, shares
from agent.chat.database import Database, missing
from agent.chat.questions import iso
from agent.errors import ChatError

# A row is written when its turn starts, and gets its answer when the turn ends.
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS docshell_turns (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    owner TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    question TEXT NOT NULL,
    vote INTEGER NOT NULL DEFAULT 0,
    comment TEXT,
    answer TEXT
);
CREATE INDEX IF NOT EXISTS docshell_turns_owner ON docshell_turns (owner, at);
CREATE INDEX IF NOT EXISTS docshell_turns_conversation ON docshell_turns (conversation, at);
CREATE TABLE IF NOT EXISTS docshell_sizes (
    turn TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    asker TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    bytes INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS docshell_sizes_asker ON docshell_sizes (asker, bytes);
CREATE INDEX IF NOT EXISTS docshell_sizes_conversation ON docshell_sizes (conversation);
{questions.SCHEMA}
{runs.SCHEMA}
{shares.SCHEMA}
"""
MAX_STORED = 20_000_000
"""Bytes, of one asker. Past it their oldest conversations go."""
MAX_CONVERSATION = 5_000_000
ROW_BYTES = 2500
"""For a turn's ids, and the comment that may come with a vote."""
MAX_LISTED = 200
TITLE = 80
VISITOR = "visitor:"


@dataclass(frozen=True)
class StoredAnswer:
    """An answer as it is stored."""

    id: str
    conversation: str
    time: str
    vote: int
    comment: str | None
    answer: Answer

    @property
    def about(self) -> dict[str, Any]:
        ids = {"session_id": self.conversation, "answer_id": self.id}
        return ids | {"time": self.time, "vote": self.vote, "comment": self.comment}


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def begin(
        self, caller: str, conversation: str | None, question: str, asker: str
    ) -> tuple[str, str, str]:
        """The conversation's owner and id, which is new if none is given, and the answer's id."""
        if conversation and await self._size("conversation", conversation) > MAX_CONVERSATION:
            raise ChatError("This conversation is too long to go on with. Start a new one.", 413)
        owner, conversation, id = await self._add_turn(caller, conversation, question)
        await self._run(
            "INSERT INTO docshell_sizes VALUES (?, ?, ?, ?, ?)",
            *(id, conversation, asker, time.time(), ROW_BYTES + len(question.encode())),
        )
        if await self._size("asker", asker) > MAX_STORED:
            await self._delete_all(
                "SELECT conversation FROM (SELECT conversation,"
                " SUM(SUM(bytes)) OVER (ORDER BY MAX(at) DESC) AS kept FROM docshell_sizes"
                " WHERE asker = ? GROUP BY conversation) AS newest WHERE kept > ?",
                *(asker, MAX_STORED),
            )
        return owner, conversation, id

    async def _add_turn(
        self, caller: str, conversation: str | None, question: str
    ) -> tuple[str, str, str]:
        """Any visitor who knows a visitor's conversation may go on with it, since nobody can guess
        its id. That lets a script follow up without keeping a cookie.
        """
        id = str(uuid4())
        insert = "INSERT INTO docshell_turns (id, conversation, owner, at, question)"
        if conversation is None:
            conversation = secrets.token_urlsafe(18)
            await self._run(
                f"{insert} VALUES (?, ?, ?, ?, ?)", id, conversation, caller, time.time(), question
            )
            return caller, conversation, id
        kind = VISITOR if caller.startswith(VISITOR) else None
        for (owner,) in await self._run(
            f"{insert} SELECT ?, conversation, owner, ?, ? FROM docshell_turns"
            " WHERE conversation = ? AND (owner = ? OR substr(owner, 1, 8) = ?) LIMIT 1"
            " RETURNING owner",
            *(id, time.time(), question, conversation, caller, kind),
        ):
            return owner, conversation, id
        raise missing("conversation")

    async def finish(
        self, id: str, answer: Answer, seconds: float | None = None, trace: str | None = None
    ) -> None:
        """`seconds` is the time to answer, and `trace` the LangSmith project that has the run."""
        record, counted = json.dumps(answer.record), questions.Finished(id, answer, seconds, trace)
        size = len(record) + len(counted.words.encode(errors="replace"))
        await asyncio.to_thread(
            self._database.write,
            (
                "UPDATE docshell_turns SET at = ?, answer = ? WHERE id = ?",
                [(time.time(), record, id)],
            ),
            ("UPDATE docshell_sizes SET bytes = bytes + ? WHERE turn = ?", [(size, id)]),
            *questions.counting([counted]),
        )

    async def abandon(self, id: str) -> None:
        """Erases a question that got no answer. The row stays, as its ids were given out."""
        await self._run("UPDATE docshell_turns SET question = '' WHERE id = ?", id)
        await asyncio.to_thread(self._database.erase_deleted)

    async def entries(self, owner: str, conversation: str) -> list[StoredAnswer]:
        rows = await self._select("conversation = ? AND owner = ? ORDER BY at", conversation, owner)
        if not rows:
            raise missing("conversation")
        return [_entry(*row) for row in rows if row[-1]]

    async def entry(self, owner: str, id: str) -> StoredAnswer:
        for row in await self._select("id = ? AND owner = ? AND answer IS NOT NULL", id, owner):
            return _entry(*row)
        raise missing("answer")

    async def titles(self, owner: str) -> list[dict[str, str]]:
        shown = "(answer IS NOT NULL OR id IN (SELECT turn FROM docshell_runs))"
        rows = await self._run(
            "SELECT conversation, MAX(at), (SELECT question FROM docshell_turns AS opening"
            f" WHERE opening.conversation = turns.conversation AND {shown} ORDER BY at LIMIT 1)"
            f" FROM docshell_turns AS turns WHERE owner = ? AND {shown}"
            " GROUP BY conversation ORDER BY 2 DESC LIMIT ?",
            *(owner, MAX_LISTED),
        )
        return [
            {"id": id, "title": " ".join(question.split())[:TITLE], "updated": iso(at)}
            for id, at, question in rows
        ]

    async def delete(self, owner: str, conversation: str) -> None:
        sql = "SELECT conversation FROM docshell_turns WHERE conversation = ? AND owner = ?"
        if not await self._delete_all(sql, conversation, owner):
            raise missing("conversation")

    async def vote(self, id: str, vote: int, comment: str | None) -> None:
        sql = "UPDATE docshell_turns SET vote = ?, comment = ? WHERE id = ?"
        await asyncio.to_thread(
            self._database.write, (sql, [(vote, comment, id)]), *questions.voting(id, vote, comment)
        )

    async def expire(self, seconds: float) -> None:
        """Delete each conversation whose last turn is older than this."""
        await self._delete_all(
            "SELECT conversation FROM docshell_turns GROUP BY conversation HAVING MAX(at) < ?",
            time.time() - seconds,
        )
        await asyncio.to_thread(self._database.write, questions.expiring())

    async def _delete_all(self, conversations: str, *values: Any) -> bool:
        """Whether there were any. `conversations` is a query for their ids."""
        sql = f"DELETE FROM docshell_turns WHERE conversation IN ({conversations})"
        if deleted := set(await self._run(f"{sql} RETURNING conversation", *values)):
            sizes = "DELETE FROM docshell_sizes WHERE conversation = ?"
            await asyncio.to_thread(self._database.write, (sizes, list(deleted)))
            await asyncio.to_thread(self._database.erase_deleted)
        return bool(deleted)

    async def _size(self, column: str, value: str) -> int:
        sql = f"SELECT COALESCE(SUM(bytes), 0) FROM docshell_sizes WHERE {column} = ?"
        return (await self._run(sql, value))[0][0]

    async def _select(self, where: str, *values: str) -> list[Any]:
        columns = "id, conversation, at, vote, comment, answer"
        return await self._run(f"SELECT {columns} FROM docshell_turns WHERE {where}", *values)

    async def _run(self, sql: str, *values: Any) -> list[Any]:
        return await asyncio.to_thread(self._database.run, sql, values)


def _entry(
    id: str, conversation: str, at: float, vote: int, comment: str | None, answer: str
) -> StoredAnswer:
    return StoredAnswer(id, conversation, iso(at), vote, comment, Answer.load(json.loads(answer)))
