"""Which conversation a Slack thread is, kept so that follow-ups outlast a restart."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

SCHEMA = """
CREATE TABLE IF NOT EXISTS conversations (
    thread TEXT, outside INTEGER, owner TEXT, session TEXT, at REAL, PRIMARY KEY (thread, outside)
);
CREATE TABLE IF NOT EXISTS askers (thread TEXT PRIMARY KEY, user TEXT, at REAL);
CREATE TABLE IF NOT EXISTS taken (message TEXT PRIMARY KEY, at REAL);
CREATE INDEX IF NOT EXISTS conversations_at ON conversations (at);
CREATE INDEX IF NOT EXISTS askers_at ON askers (at);
CREATE INDEX IF NOT EXISTS taken_at ON taken (at);
"""
RETRY_SECONDS = 2 * 86_400
"""Longer than Slack goes on sending an event again."""


class SlackThreads:
    """Holds ids only, and no text."""

    def __init__(self, file: Path, seconds: float) -> None:
        self._file = file
        self._kept = {"conversations": seconds, "askers": seconds, "taken": RETRY_SECONDS}
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file)) as database:
            database.executescript(SCHEMA)

    def take(self, message: str, thread: str, user: str) -> bool:
        """False for a message that was taken before, as a mention or as an earlier attempt."""
        now = time.time()
        if not self._run("INSERT OR IGNORE INTO taken VALUES (?, ?) RETURNING 1", message, now):
            return False
        self._run("REPLACE INTO askers VALUES (?, ?, ?)", thread, user, now)
        for table, seconds in self._kept.items():
            self._run(f"DELETE FROM {table} WHERE at < ?", now - seconds)
        return True

    def asker(self, thread: str) -> str | None:
        """Who asked last, unless people have talked to each other since."""
        return next(
            (u for (u,) in self._run("SELECT user FROM askers WHERE thread = ?", thread)), None
        )

    def forget_asker(self, thread: str) -> None:
        self._run("DELETE FROM askers WHERE thread = ?", thread)

    def conversation(self, thread: str, outside: bool) -> tuple[str, str] | None:
        """Its owner and its id. Outsiders have one of their own, which draws on no other."""
        sql = "SELECT owner, session FROM conversations WHERE thread = ? AND outside = ?"
        return next(iter(self._run(sql, thread, outside)), None)

    def note(self, thread: str, outside: bool, owner: str, session: str) -> None:
        sql = "REPLACE INTO conversations VALUES (?, ?, ?, ?, ?)"
        self._run(sql, thread, outside, owner, session, time.time())

    def _run(self, sql: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self._file, timeout=30)) as database, database:
            return database.execute(sql, values).fetchall()
