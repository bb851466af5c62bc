"""SQLite or Postgres behind one call, for SQL that both accept."""

import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from agent.errors import ChatError


class Database(Protocol):
    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Blocks. Commits one statement, with `?` for each value, and returns its rows."""

    def close(self) -> None: ...


class Sqlite:
    def __init__(self, file: Path, schema: str) -> None:
        self._file = file
        self._lock = threading.Lock()
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600)
            self._connection = sqlite3.connect(
                file, timeout=10, isolation_level=None, check_same_thread=False
            )
            self._connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                f"PRAGMA secure_delete = ON; {schema}"
            )
        except (OSError, sqlite3.Error) as error:
            raise self._failure(error) from error

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _failure(self, error: Exception) -> ChatError:
        return ChatError(
            f"Cannot keep conversations in {self._file.name} ({error}). "
            "Make the data folder writable, or move a damaged file out of it."
        )


class Postgres:
    def __init__(self, url: str, schema: str) -> None:
        try:
            import psycopg
            from psycopg_pool import ConnectionPool
        except ImportError:
            raise ChatError("[chat] database_url needs the extra docshell[postgres].") from None
        self._error = psycopg.Error
        try:
            with psycopg.connect(url, connect_timeout=5) as connection:
                # Servers that start together would race to create the table.
                connection.execute("SELECT pg_advisory_xact_lock(hashtext('docshell'))")
                connection.execute(schema)
        except psycopg.Error as error:
            raise self._failure(error) from error
        self._pool = ConnectionPool(
            url,
            min_size=1,
            max_size=8,
            timeout=5,
            kwargs={"autocommit": True},
            check=ConnectionPool.check_connection,
            open=True,
        )

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            with self._pool.connection() as connection:
                cursor = connection.execute(sql.replace("?", "%s"), values)
                return cursor.fetchall() if cursor.description else []
        except self._error as error:
            raise self._failure(error) from error

    def close(self) -> None:
        self._pool.close()

    def _failure(self, error: Exception) -> ChatError:
        # The driver's own message names hosts and users, and this one reaches visitors.
        return ChatError(
            f"Cannot keep conversations in Postgres ({type(error).__name__}). "
            "Check that it runs, and the address and password in [chat] database_url."
        )
