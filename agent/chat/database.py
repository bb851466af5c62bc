"""SQLite or Postgres behind one call, for SQL that both accept.

Each connects when it is first used, and again after a failure, so a database that is damaged or
down stops only what needs it, and only until it is put right.
"""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Protocol

from agent.errors import ChatError

Write = tuple[str, Sequence[Sequence[Any]]]
"""A statement, and the values for each time that it runs."""


class Database(Protocol):
    failure: str | None
    """Why the last statement failed, if it did."""

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Blocks. Commits one statement, with `?` for each value, and returns its rows."""

    def write(self, *writes: Write) -> None:
        """Blocks. Commits all of them or none."""

    def erase_deleted(self) -> None:
        """Blocks. Wipes deleted text from the files, where that is in our hands."""

    def close(self) -> None: ...


class Sqlite:
    def __init__(self, file: Path, schema: str, contents: str = "conversations") -> None:
        self.failure: str | None = None
        self._file, self._schema, self._contents = file, schema, contents
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._connected() as connection:
            return connection.execute(sql, _storable(values)).fetchall()

    def write(self, *writes: Write) -> None:
        with self._connected() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            for sql, rows in writes:
                connection.executemany(sql, map(_storable, rows))

    def erase_deleted(self) -> None:
        # The log of writes keeps the old pages until it is emptied.
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                yield self._connection
            except (OSError, sqlite3.Error) as error:
                self.close()
                self.failure = self._explain(error)
                raise ChatError(self.failure) from error
            self.failure = None

    def _connect(self) -> sqlite3.Connection:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.touch(mode=0o600)
        with ExitStack() as on_failure:
            connection = sqlite3.connect(
                self._file, timeout=10, isolation_level=None, check_same_thread=False
            )
            on_failure.callback(connection.close)
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                f"PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; {self._schema}"
            )
            on_failure.pop_all()
        return connection

    def _explain(self, error: Exception) -> str:
        # An OSError's own text has the file's path, and this message reaches visitors.
        cause = error.strerror if isinstance(error, OSError) else error
        fix = (
            "Move the damaged file out of the data folder, and a new one is made."
            if type(error) is sqlite3.DatabaseError
            else "Check that the data folder is writable, and that its disk has room."
        )
        return f"Cannot keep {self._contents} in {self._file.name} ({cause}). {fix}"


class Postgres:
    def __init__(self, url: str, schema: str, contents: str = "conversations") -> None:
        self.failure: str | None = None
        self._url, self._schema, self._contents = url, schema, contents
        self._pool: Any = None

    def run(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._connected() as connection:
            cursor = connection.execute(sql.replace("?", "%s"), _storable(values))
            return cursor.fetchall() if cursor.description else []

    def write(self, *writes: Write) -> None:
        with self._connected() as connection, connection.transaction():
            for sql, rows in writes:
                connection.cursor().executemany(sql.replace("?", "%s"), map(_storable, rows))

    def erase_deleted(self) -> None:
        """Postgres does so when it vacuums."""

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        try:
            import psycopg
            import psycopg_pool  # noqa: F401
        except ImportError:
            self.failure = "[chat] database_url needs the extra docshell[postgres]."
            raise ChatError(self.failure) from None
        try:
            with (self._pool or self._connect()).connection() as connection:
                yield connection
        except psycopg.Error as error:
            # The driver's own message names hosts and users, and this one reaches visitors.
            self.failure = (
                f"Cannot keep {self._contents} in Postgres ({type(error).__name__}). "
                "Check that it runs, and the address and password in [chat] database_url."
            )
            raise ChatError(self.failure) from error
        self.failure = None

    def _connect(self) -> Any:
        import psycopg
        from psycopg_pool import ConnectionPool

        with psycopg.connect(self._url, connect_timeout=5) as connection:
            # Servers that start together would race to create the tables, and threads the pool.
            connection.execute("SELECT pg_advisory_xact_lock(hashtext('docshell'))")
            connection.execute(self._schema)
            self._pool = self._pool or ConnectionPool(
                self._url,
                min_size=1,
                max_size=8,
                timeout=5,
                kwargs={"autocommit": True},
                check=ConnectionPool.check_connection,
                open=True,
            )
        return self._pool


def missing(what: str) -> ChatError:
    return ChatError(f"No such {what}. It may have expired or been deleted; start a new one.", 404)


def _storable(values: Sequence[Any]) -> list[Any]:
    """Postgres holds no NUL in text, and neither database holds half a surrogate pair."""
    return [
        v.replace("\0", "\N{REPLACEMENT CHARACTER}").encode(errors="replace").decode()
        if isinstance(v, str)
        else v
        for v in values
    ]
