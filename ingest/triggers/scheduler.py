"""Runs a job now, on a schedule and on demand, one run at a time."""

import logging
import threading
from collections.abc import Callable

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.interval import IntervalTrigger

from store.errors import DocshellError

logger = logging.getLogger(__name__)

_MAX_EVERY = 366 * 24 * 3600
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


class Scheduler:
    def __init__(
        self, job: Callable[[], None], *, every: float | None = None, cron: str | None = None
    ) -> None:
        self._job = job
        self._due = threading.Event()
        self._stopped = False
        # A daemon, because a sync may be cut off at any point and must not hold up an exit.
        self._worker = threading.Thread(target=self._work, name="sync", daemon=True)
        self._clock = BackgroundScheduler()
        triggers = [cron_trigger(cron)] if cron else []
        if every is not None:
            if not 0 < every <= _MAX_EVERY:
                raise DocshellError(f"Cannot sync every {every:g} s. Give seconds, up to a year.")
            triggers.append(IntervalTrigger(seconds=every))
        for trigger in triggers:
            # No grace limit: a machine that slept through a run makes it up once.
            self._clock.add_job(self.trigger, trigger, coalesce=True, misfire_grace_time=None)

    def start(self) -> None:
        """Run the job at once, on a thread, and then as scheduled."""
        self.trigger()
        self._worker.start()
        self._clock.start()

    def trigger(self) -> None:
        """Ask for a run. All requests made during a run are met by one more."""
        self._due.set()

    def stop(self, wait: float | None = 5) -> bool:
        """Start no more runs. Returns whether the one under way ended within `wait` seconds."""
        self._stopped = True
        self._due.set()
        if self._clock.running:
            self._clock.shutdown()
        if self._worker.is_alive():
            self._worker.join(wait)
        return not self._worker.is_alive()

    def _work(self) -> None:
        while self._due.wait():
            self._due.clear()
            if self._stopped:
                return
            try:
                self._job()
            except DocshellError as error:
                logger.error("%s", error)
            except BaseException:  # a panic in a Rust library is no Exception
                logger.exception("The sync failed. It runs again at its next turn.")


def cron_trigger(expression: str) -> BaseTrigger:
    """Read a line as cron does, in local time.

    APScheduler's own reader counts weekdays from Monday, and wants both day fields to match
    where cron wants either.
    """
    try:
        fields = _NICKNAMES.get(expression.strip(), expression).split()
        if len(fields) != 5:
            raise ValueError("it needs five fields")
        minute, hour, day, month, weekday = fields
        weekdays = _weekdays(weekday)
        either = not day.startswith("*") and not weekday.startswith("*")
        days = [(day, "*"), ("*", weekdays)] if either else [(day, weekdays)]
        return OrTrigger(
            [
                CronTrigger(minute=minute, hour=hour, day=d, month=month, day_of_week=w)
                for d, w in days
            ]
        )
    except ValueError as error:
        raise DocshellError(
            f"The schedule {expression!r} is not a cron line: {error}. "
            'Give minute, hour, day, month and weekday, as in "*/10 * * * *".'
        ) from error


def _weekdays(field: str) -> str:
    days: set[str] = set()
    for part in field.lower().split(","):
        span, slash, step = part.partition("/")
        ends = ["0", "6"] if span == "*" else span.split("-", 1)
        numbers = [_DAYS.index(end) if end in _DAYS else int(end) for end in ends]
        first, last = numbers[0], numbers[1] if len(numbers) > 1 else 7 if slash else numbers[0]
        if last == 0 < first:
            last = 7  # "fri-sun"
        if not 0 <= first <= last <= 7:
            raise ValueError(f"{part!r} is no range of weekdays")
        days.update(_DAYS[day % 7] for day in range(first, last + 1, int(step) if slash else 1))
    return ",".join(sorted(days))
