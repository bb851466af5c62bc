"""How the last sync went. It is no part of a revision, and losing it loses no docs."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from store.backends.records import MAX_TEXT, Record, Records
from store.errors import StoreError
from store.files import replace_file

Level = Literal["error", "warning", "note"]


class Place(Struct, frozen=True, order=True, gc=False):
    path: str
    """Empty for the site as a whole."""
    detail: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.path, self.detail]))


class Finding(Struct, frozen=True):
    """One kind of thing that a sync skips, loses or leaves unlinked, wherever it occurs."""

    kind: str
    level: Level
    title: str
    fix: str
    count: int
    places: list[Place]

    @classmethod
    def of(cls, kind: str, level: Level, title: str, fix: str, places: list[Place]) -> "Finding":
        return cls(kind, level, title, fix, len(places), sorted(places))

    def with_first(self, number: int) -> "Finding":
        return msgspec.structs.replace(self, places=self.places[:number])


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
    generators: dict[str, str] = {}
    """Each one's name, by its folder."""
    findings: list[Finding] = []
    """Each with as many of its places as fit."""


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
            status = _shortened(status)
        if not self._file:
            self._records.put("status", [Record("status", text.decode())], 0)
            return
        try:
            _write_file(self._file, text.ljust(MAX_TEXT))
        except OSError as error:
            fix = "Check the disk's free space and the folder's permissions."
            raise StoreError(f"Cannot write {self._file}: {error.strerror}. {fix}") from error


def _shortened(status: Status) -> Status:
    """The longest list of paths gives way first, and the rest only when no path is left."""
    most = max((len(finding.places) for finding in status.findings), default=0)
    if most > len(status.problems):
        findings = [finding.with_first(most * 3 // 4) for finding in status.findings]
        return msgspec.structs.replace(status, findings=findings)
    order = ("problems", "findings", "warnings", "sources")
    key = next(key for key in order if getattr(status, key))
    items = getattr(status, key)
    return msgspec.structs.replace(status, **{key: items[: len(items) * 3 // 4]})


def _write_file(file: Path, padded: bytes) -> None:
    try:
        replace_file(file, padded)
    except OSError:
        # A full disk must be reported too. The padding has kept the room for that in the old file.
        with file.open("r+b") as stream:
            stream.write(padded)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
