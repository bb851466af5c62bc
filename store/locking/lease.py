"""The writer's lock: a file lock on one machine, a lease with expiry on a shared store."""

import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from store.errors import StoreError
from store.locking.versioned_value import VersionedValue

Waiting = Callable[[str], None]
"""Called with the holder's name before each pause. It may raise to give up."""


class Lease(msgspec.Struct, frozen=True):
    holder: str = ""
    token: str = ""
    expires: float = 0
    since: float = 0


@contextmanager
def lock_file(path: Path, waiting: Waiting) -> Iterator[None]:
    """The system frees it when its process dies."""
    lock, holder = FileLock(path), path.with_suffix(".holder")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.2, poll_interval=0.02)
            except Timeout:
                waiting((holder.read_text() if holder.exists() else "") or "another process")
    except OSError as error:
        raise StoreError(f"Cannot write to {path.parent}: {error.strerror}.") from error
    try:
        with suppress(OSError):  # It only tells others whom they wait for, and since when.
            holder.write_text(_me())
        yield
    finally:
        with suppress(OSError):
            holder.write_text("")
        lock.release()


def locked_since(path: Path) -> float | None:
    """When the holder of the file lock took it. None if it is free."""
    try:
        note = path.with_suffix(".holder").stat()
        if note.st_size:  # A holder that was killed has left its name behind.
            with FileLock(path, timeout=0.1):
                pass
    except Timeout:
        return note.st_mtime
    except OSError:
        pass
    return None


def leased_since(versioned: VersionedValue) -> float | None:
    """When the holder of the lease took it. None if it is free."""
    current = msgspec.json.decode(versioned.read()[1] or "{}", type=Lease)
    # An earlier version does not say when it began.
    return (current.since or time.time()) if current.expires > time.time() else None


@contextmanager
def lease(versioned: VersionedValue, seconds: float, waiting: Waiting) -> Iterator[str]:
    """Renewed until the block ends. It only spares work: the store is safe without it."""
    token, done = secrets.token_hex(8), threading.Event()

    def take(duration: float, *, free_too: bool = False) -> Lease:
        number, value = versioned.read()
        current = msgspec.json.decode(value or "{}", type=Lease)
        if current.token == token or (free_too and current.expires < time.time()):
            since = current.since if current.token == token else time.time()
            mine = Lease(_me(), token, time.time() + duration if duration else 0, since)
            if versioned.swap(number, msgspec.json.encode(mine).decode()):
                return mine
        return current

    def renew() -> None:
        while not done.wait(seconds / 3):
            with suppress(StoreError):  # The sync's own next call reports it.
                take(seconds)

    while (current := take(seconds, free_too=True)).token != token:
        waiting(current.holder or "another process")
        time.sleep(0.5)
    renewing = threading.Thread(target=renew, name="lease", daemon=True)
    renewing.start()
    try:
        yield token
    finally:
        done.set()
        renewing.join()
        with suppress(StoreError):  # It expires by itself.
            take(0)


def _me() -> str:
    return f"pid {os.getpid()} on {socket.gethostname()}"
