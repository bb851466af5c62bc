"""How the last sync went. It is no part of a revision, and losing it loses no docs."""

from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from store.backends.records import MAX_TEXT, Record, Records
from store.errors import StoreError
from store.files import replace_file


class Status(Struct, frozen=True):
    sources: list[dict[str, str]] = []
    """Each one's `location`, `mount` and `version`."""
    last_success: str | None = None
    last_error: dict[str, str] | None = None
    """Its `time` and `message`. A success clears it."""
    problems: list[dict[str, str]] = []
    """The `path` and `message` of as many as fit in one record."""
    problem_count: int = 0
    warnings: list[str] = []
    """About the site as a whole."""


class StatusBoard:
    """A record in a shared store. Beside the embedded one it is a file, which needs no client."""

    def __init__(self, records: Records, file: Path | None) -> None:
        self._records = records
        self._file = file

    def read(self) -> Status:
        if self._file:
            text = self._file.read_bytes() if self._file.exists() else b""
        else:
            text = self._records.get("status", ["status"]).get("status", Record("")).text.encode()
        try:
            return msgspec.json.decode(text, type=Status)
        except msgspec.MsgspecError:
            return Status()

    def write(self, status: Status) -> None:
        while len(text := msgspec.json.encode(status)) > MAX_TEXT:
            longest = next(
                key for key in ("problems", "warnings", "sources") if getattr(status, key)
            )
            items = getattr(status, longest)
            status = msgspec.structs.replace(status, **{longest: items[: len(items) * 3 // 4]})
        if not self._file:
            self._records.put("status", [Record("status", text.decode())], 0)
            return
        try:
            _write_file(self._file, text.ljust(MAX_TEXT))
        except OSError as error:
            raise StoreError(f"Cannot write {self._file}: {error.strerror}.") from error


def _write_file(file: Path, padded: bytes) -> None:
    try:
        replace_file(file, padded)
    except OSError:
        # A full disk must be reported too. The padding has kept the room for that in the old file.
        with file.open("r+b") as stream:
            stream.write(padded)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
