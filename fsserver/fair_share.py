"""Keeps one caller from using up the server: a rate for each, and turns on a pool of threads."""

import asyncio
import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from store.errors import DocshellError

T = TypeVar("T")
MOST_WAITING = 256
"""Of one caller's jobs."""
LONGEST_WAIT = 10.0
CHECK_SECONDS = 0.1


class RateSettings(BaseModel, extra="forbid", frozen=True):
    """The `[rate]` table."""

    per_minute: int = Field(default=3000, ge=0)
    """Requests to /exec, /search, /mcp and /llms-full.txt by one caller on each server. More is
    429, and 0 lifts the limit."""


class TooBusy(DocshellError):
    def __init__(self, reason: str, seconds: float = 2) -> None:
        self.retry_after = max(math.ceil(seconds), 1)
        super().__init__(f"{reason} Try again in {self.retry_after} s.")


class CallerRate:
    """A caller may spend a minute's worth at once, and earns it back evenly."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.per_minute = per_minute
        self._clock = clock
        self._repaid_at: dict[str, float] = {}
        """When each caller will have earned back all that they spent. The latest caller is last."""
        self._lock = threading.Lock()

    def spend(self, caller: str, cost: int = 1) -> None:
        """Raises TooBusy if nothing is left. The last spending may overdraw."""
        if not self.per_minute:
            return
        with self._lock:
            now, repaid_at = self._clock(), self._repaid_at
            owed = max(repaid_at.get(caller, now) - now, 0)
            if owed >= 60:
                reason = f"Over the limit of {self.per_minute:,} a minute ([rate] per_minute)."
                raise TooBusy(reason, owed - 60 + 60 * cost / self.per_minute)
            repaid_at.pop(caller, None)
            repaid_at[caller] = now + owed + 60 * cost / self.per_minute
            while repaid_at[oldest := next(iter(repaid_at))] < now:
                del repaid_at[oldest]


@dataclass(eq=False)
class _Job:
    caller: str
    work: Callable[[threading.Event], Any]
    result: Future[Any] = field(default_factory=Future)
    stop: threading.Event = field(default_factory=threading.Event)
    since: float = field(default_factory=time.monotonic)
    """When it began to wait, and later when it began to run."""

    @property
    def age(self) -> float:
        return time.monotonic() - self.since


class FairPool:
    """Threads, of which one caller gets at most `each`.

    A job that has run for `slow` seconds is stopped if another is waiting for its thread.
    """

    def __init__(self, name: str, threads: int, each: int, slow: float = math.inf) -> None:
        self._threads, self._each, self._slow = threads, each, slow
        self._executor = ThreadPoolExecutor(threads, name)
        self._waiting: list[_Job] = []
        self._running: list[_Job] = []
        self._lock = threading.Lock()

    async def run(self, caller: str, work: Callable[[threading.Event], T]) -> T:
        """`work` should end soon after its event is set, as it is when this call is cancelled.

        Raises:
            TooBusy: the job got no thread, or had to give it up.
        """
        job = _Job(caller, work)
        with self._lock:
            if sum(other.caller == caller for other in self._waiting) >= MOST_WAITING:
                raise TooBusy("Too many of your requests are waiting.")
            self._waiting.append(job)
            self._start_next()
        result = asyncio.wrap_future(job.result)
        try:
            while self._is_waiting(job):
                await asyncio.wait([result], timeout=CHECK_SECONDS)
            value: T = await result
            if job.stop.is_set():
                raise TooBusy("The server is busy, and stopped this slow command.")
            return value
        finally:
            job.stop.set()
            with self._lock:
                if job in self._waiting:
                    self._waiting.remove(job)
            result.cancel()

    def _is_waiting(self, job: _Job) -> bool:
        """Also makes room for the job, or refuses it."""
        with self._lock:
            if job not in self._waiting:
                return False
            own = [other for other in self._running if other.caller == job.caller]
            if len(own) >= self._each and all(other.age > self._slow for other in own):
                raise TooBusy(f"You have {len(own)} slow commands running.")
            if job.age > LONGEST_WAIT:
                raise TooBusy("The server is busy.")
            if len(own) < self._each:
                self._stop_slowest()
            return True

    def _stop_slowest(self) -> None:
        # One at a time: every waiting job asks, and one free thread may serve them all.
        slowest = self._running[0]
        if slowest.age > self._slow:
            slowest.stop.set()

    def _start_next(self) -> None:
        """The caller with the fewest running jobs goes first. Among equals the newest job does,
        so that a flood from many callers does not stand in front of whoever comes after it.
        """
        running = Counter(job.caller for job in self._running)
        ready = [job for job in reversed(self._waiting) if running[job.caller] < self._each]
        if ready and len(self._running) < self._threads:
            job = min(ready, key=lambda job: running[job.caller])
            self._waiting.remove(job)
            self._running.append(job)
            job.since = time.monotonic()
            job.result.set_running_or_notify_cancel()
            self._executor.submit(self._work, job)

    def _work(self, job: _Job) -> None:
        try:
            job.result.set_result(job.work(job.stop))
        except BaseException as error:
            job.result.set_exception(error)
        finally:
            with self._lock:
                self._running.remove(job)
                self._start_next()
