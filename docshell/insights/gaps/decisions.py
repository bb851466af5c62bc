"""Proposed changes, the owner's decisions and what is known of each gap, in SQLite or Postgres."""

import time
from collections.abc import Set

import msgspec
from msgspec import structs

from agent.chat.database import Database
from agent.errors import ChatError
from docshell.insights.gaps.changes import Change, Mark, Memory, State

SCHEMA = """
CREATE TABLE IF NOT EXISTS docshell_changes (
    id TEXT PRIMARY KEY,
    at DOUBLE PRECISION NOT NULL,
    state TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS docshell_gap_marks (question TEXT PRIMARY KEY, mark TEXT NOT NULL);
"""
LOOKED = ""
"""In place of a question's id, for the row that has the time of the last report."""
SET_MARK = (
    "INSERT INTO docshell_gap_marks VALUES (?, ?)"
    " ON CONFLICT (question) DO UPDATE SET mark = excluded.mark"
)
NO_SUCH = "No such change is waiting. It may have been replaced or applied; reload the page."


class Decisions:
    """Every method blocks."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def memory(self) -> Memory:
        marks = dict(self._database.run("SELECT question, mark FROM docshell_gap_marks"))
        looked = marks.pop(LOOKED, "")
        rows = self._database.run("SELECT record, state FROM docshell_changes ORDER BY at")
        changes = [
            structs.replace(msgspec.json.decode(record, type=Change), state=state)
            for record, state in rows
        ]
        return Memory(changes, marks, looked)

    def learn(self, learned: Memory, gone: Set[str]) -> None:
        """`gone` are the marked questions that are no longer in any gap."""
        applied = [(_record(change), change.id) for change in learned.changes]
        self._database.write(
            ("UPDATE docshell_changes SET state = 'applied', record = ? WHERE id = ?", applied),
            (
                "INSERT INTO docshell_gap_marks VALUES (?, ?) ON CONFLICT DO NOTHING",
                sorted(learned.marks.items()),
            ),
            ("DELETE FROM docshell_gap_marks WHERE question = ?", [(id,) for id in sorted(gone)]),
            (SET_MARK, [(LOOKED, learned.looked)]),
        )

    def add(self, change: Change, replaces: str) -> None:
        row = change.id, time.time(), change.state, _record(change)
        self._database.write(
            ("DELETE FROM docshell_changes WHERE id = ? AND state <> 'applied'", [(replaces,)]),
            ("INSERT INTO docshell_changes VALUES (?, ?, ?, ?)", [row]),
        )

    def decide(self, id: str, state: State) -> None:
        sql = "UPDATE docshell_changes SET state = ? WHERE id = ? AND state <> 'applied'"
        if not self._database.run(f"{sql} RETURNING id", [state, id]):
            raise ChatError(NO_SUCH, 404)

    def mark(self, question: str, mark: Mark) -> None:
        self._database.run(SET_MARK, [question, mark])


def _record(change: Change) -> str:
    return msgspec.json.encode(change).decode()
