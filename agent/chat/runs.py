"""Answers that go on without their asker.

The server that makes one writes its events to the database, so any server can relay them. Deleting
the turn stops it: the next write finds no row.
"""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agent.chat.admission import AtOnce
from agent.chat.database import Database, missing
from agent.chat.streaming import Event, ending_of
from agent.errors import ChatError
from agent.stream import Listener

SCHEMA = """
CREATE TABLE IF NOT EXISTS docshell_runs (
    turn TEXT PRIMARY KEY REFERENCES docshell_turns (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    seen_as TEXT NOT NULL,
    alive DOUBLE PRECISION NOT NULL,
    events TEXT NOT NULL DEFAULT '',
    error TEXT
);
"""
MAX_RUNNING, MAX_FOLLOWING = 20, 40
"""For one asker, on each server."""
POLL_SECONDS, ALIVE_SECONDS = 0.2, 1
DEAD_SECONDS = 30
INTERRUPTED = "The server stopped before the answer was complete. Ask again."

Work = Callable[[Listener], Awaitable[Mapping[str, object]]]


@dataclass(frozen=True)
class RunState:
    is_answered: bool
    seen_as: str | None
    error: str | None
    events: str
    """As lines of JSON."""


class Runs:
    def __init__(self, database: Database) -> None:
        self.running = AtOnce(MAX_RUNNING, "answers")
        self.following = AtOnce(MAX_FOLLOWING, "streams")
        self._database = database
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def start(
        self, id: str, path: str, seen_as: str, work: Work, listener: Listener
    ) -> asyncio.Task[None]:
        """`seen_as` names the view that the events come from. A new question replaces those that
        failed in its conversation.
        """
        await self._run(
            "DELETE FROM docshell_turns WHERE answer IS NULL"
            " AND conversation = (SELECT conversation FROM docshell_turns WHERE id = ?)"
            " AND id IN (SELECT turn FROM docshell_runs WHERE error IS NOT NULL OR alive < ?)",
            *(id, time.time() - DEAD_SECONDS),
        )
        await self._run(
            "INSERT INTO docshell_runs (turn, path, seen_as, alive)"
            " SELECT id, ?, ?, ? FROM docshell_turns WHERE id = ?",
            *(path, seen_as, time.time(), id),
        )
        task = self._tasks[id] = asyncio.create_task(self._make(id, work, listener))
        task.add_done_callback(lambda _: self._tasks.pop(id))
        return task

    async def stop(self, owner: str, id: str) -> None:
        """Nothing of the question is kept."""
        sql = "DELETE FROM docshell_turns WHERE id = ? AND owner = ? AND answer IS NULL"
        if not await self._run(
            f"{sql} AND id IN (SELECT turn FROM docshell_runs) RETURNING id", id, owner
        ):
            await self.state(owner, id)
            raise ChatError("This answer is complete, so there is nothing to stop.", 409)
        if task := self._tasks.get(id):
            task.cancel("stopped")
        await asyncio.to_thread(self._database.erase_deleted)

    async def pending(self, owner: str, conversation: str) -> list[dict[str, str]]:
        """The questions whose answers are being made, or failed."""
        rows = await self._run(
            "SELECT id, question, path FROM docshell_turns JOIN docshell_runs ON turn = id"
            " WHERE conversation = ? AND owner = ? AND answer IS NULL ORDER BY at",
            *(conversation, owner),
        )
        return [{"answer_id": id, "question": text, "path": path} for id, text, path in rows]

    async def state(self, owner: str, id: str, offset: int = 0) -> RunState:
        for is_answered, seen_as, alive, error, events in await self._run(
            "SELECT answer IS NOT NULL, seen_as, alive, error, substr(events, ?)"
            " FROM docshell_turns LEFT JOIN docshell_runs ON turn = id"
            " WHERE id = ? AND owner = ? AND (answer IS NOT NULL OR turn IS NOT NULL)",
            *(offset + 1, id, owner),
        ):
            is_dead = not is_answered and alive < time.time() - DEAD_SECONDS
            error = error or (INTERRUPTED if is_dead else None)
            return RunState(bool(is_answered), seen_as, error, events or "")
        raise missing("answer")

    async def follow(self, owner: str, id: str, seen_as: str) -> AsyncGenerator[Event, None]:
        """The events from the first on, until there is an answer. Raises ChatError if none comes.

        Under another view they might quote what the owner can no longer read, so none are given.
        """
        offset = 0
        while not (state := await self.state(owner, id, offset)).is_answered:
            if state.error:
                raise ChatError(state.error)
            offset += len(state.events)
            for line in state.events.splitlines() if state.seen_as == seen_as else ():
                name, data = json.loads(line)
                yield name, data
            await asyncio.sleep(POLL_SECONDS)

    async def aclose(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _make(self, id: str, work: Work, listener: Listener) -> None:
        unsaved: list[str] = []

        def emit(name: str, data: Mapping[str, object]) -> None:
            unsaved.append(json.dumps([name, data]) + "\n")
            listener(name, data)

        ending: Event = "error", {"detail": INTERRUPTED}
        working = asyncio.create_task(ending_of(work(emit)))
        try:
            is_wanted = await self._save_while(working, id, unsaved)
            ending = working.result() if is_wanted else ("stopped", {})
        except asyncio.CancelledError as cancelled:
            ending = ("stopped", {}) if cancelled.args == ("stopped",) else ending
        finally:
            working.cancel()
            listener(*ending)
            await asyncio.wait([working])
            await self._end(id, ending)

    async def _save_while(self, working: asyncio.Task[Event], id: str, unsaved: list[str]) -> bool:
        """False as soon as the turn has been deleted."""
        sql = "UPDATE docshell_runs SET alive = ?, events = events || ? WHERE turn = ?"
        saved = time.monotonic()
        while not (await asyncio.wait([working], timeout=POLL_SECONDS))[0]:
            if unsaved or time.monotonic() - saved > ALIVE_SECONDS:
                with suppress(ChatError):  # The database may be back before the answer is whole.
                    count, lines = len(unsaved), "".join(unsaved)
                    if not await self._run(f"{sql} RETURNING turn", time.time(), lines, id):
                        return False
                    del unsaved[:count]
                saved = time.monotonic()
        return True

    async def _end(self, id: str, ending: Event) -> None:
        with suppress(ChatError):  # A run that is left behind counts as dead before long.
            if ending[0] == "error":
                sql = "UPDATE docshell_runs SET error = ?, events = '' WHERE turn = ?"
                await self._run(sql, ending[1]["detail"], id)
            else:
                await self._run("DELETE FROM docshell_runs WHERE turn = ?", id)

    async def _run(self, sql: str, *values: Any) -> list[Any]:
        return await asyncio.to_thread(self._database.run, sql, values)
