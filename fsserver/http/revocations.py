"""Tokens and sessions that were ended before they expired."""

import asyncio
import hashlib
import logging
import math
import time
from collections.abc import Set
from pathlib import Path
from typing import Annotated, Protocol

import jwt
from fastapi import APIRouter
from fastapi import Path as InPath

from store.backends.records import Record, Records
from store.errors import DocshellError, StoreError

log = logging.getLogger(__name__)

MAX_AGE = 1.0
"""Seconds for which a server goes by its copy of the list."""
PATIENCE = 1.0
"""Seconds that a request waits for a newer copy."""
KEPT_AFTER_EXPIRY = 3600
"""Machines' clocks differ, so an entry outlives its token."""
COLLECTION = "revoked"


class RevocationList(Protocol):
    """Where the entries are kept. Both methods block, and raise DocshellError."""

    def read(self) -> Set[str]: ...

    def add(self, entry: str) -> None: ...


class FolderRevocations:
    """An empty file for each entry, so that writers need no lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self) -> Set[str]:
        try:
            return {file.name for file in self._folder.iterdir()}
        except FileNotFoundError:
            return set()
        except OSError as error:
            raise StoreError(f"Cannot read the revoked tokens: {error.strerror}.") from error

    def add(self, entry: str) -> None:
        try:
            self._folder.mkdir(exist_ok=True)
            (self._folder / entry).touch()
            for name in _expired(self.read()):
                (self._folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"Cannot note the revoked token: {error.strerror}.") from error


class StoreRevocations:
    def __init__(self, records: Records) -> None:
        self._records = records

    def read(self) -> Set[str]:
        return self._records.ids(COLLECTION)

    def add(self, entry: str) -> None:
        self._records.put(COLLECTION, [Record(entry)], 0)
        self._records.delete(COLLECTION, _expired(self.read()), 0)


class Revocations:
    """A server's copy of the list. While the list cannot be read, the last copy stands."""

    def __init__(self, kept: RevocationList) -> None:
        self.kept = kept
        self._entries: Set[str] | None = None
        self._failure: str | None = None
        self._reading: asyncio.Task[None] | None = None
        self._started = -math.inf

    async def has(self, token: str) -> bool:
        """For a verified token. Raises DocshellError if the list has never been read."""
        now = time.monotonic()
        if not self._reading or (self._reading.done() and now - self._started >= MAX_AGE):
            self._reading, self._started = asyncio.create_task(self._read()), now
        if not self._reading.done():
            patience = None if self._entries is None else self._started + PATIENCE - now
            await asyncio.wait([self._reading], timeout=patience)
        if self._entries is None:
            raise DocshellError(f"Tokens cannot be checked. {self._failure}")
        return entry_for(token) in self._entries

    async def revoke(self, token: str) -> None:
        """For a verified token. Returns once no server goes by a copy that lacks it."""
        await asyncio.to_thread(self.kept.add, entry_for(token))
        await asyncio.sleep(MAX_AGE)

    async def _read(self) -> None:
        try:
            self._entries, self._failure = await asyncio.to_thread(self.kept.read), None
        except DocshellError as error:
            if str(error) != self._failure:
                log.warning("The list of revoked tokens cannot be read. %s", error)
            self._failure = str(error)


def routes(kept: RevocationList) -> APIRouter:
    """The list, for agents that run apart and have no store."""
    router = APIRouter(prefix="/admin/revoked", include_in_schema=False)

    @router.get("")
    def read() -> list[str]:
        return sorted(kept.read())

    @router.put("/{entry}", status_code=204)
    def add(entry: Annotated[str, InPath(pattern=r"^[0-9]+-[0-9a-f]{32}$")]) -> None:
        kept.add(entry)

    return router


def entry_for(token: str) -> str:
    """Its expiry and a hash. The signature is left out, since it can be written in several ways."""
    expiry = int(jwt.decode(token, options={"verify_signature": False})["exp"])
    signed_part = token.rpartition(".")[0]
    return f"{expiry}-{hashlib.sha256(signed_part.encode()).hexdigest()[:32]}"


def _expired(entries: Set[str]) -> list[str]:
    cutoff = time.time() - KEPT_AFTER_EXPIRY
    expiries = {entry: entry.partition("-")[0] for entry in entries}
    return [entry for entry, at in expiries.items() if at.isdecimal() and int(at) < cutoff]
