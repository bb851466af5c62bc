import queue
import threading
from datetime import datetime, timedelta

import pytest

from ingest.triggers.scheduler import Scheduler, cron_trigger
from store.errors import DocshellError


def test_triggers_during_a_run_make_one_more_run():
    started, finish = queue.Queue(), threading.Semaphore(0)
    scheduler = Scheduler(lambda: (started.put(1), finish.acquire()))
    scheduler.start()
    started.get(timeout=60)
    for _ in range(5):
        scheduler.trigger()
    assert started.empty()
    finish.release(10)
    started.get(timeout=60)
    assert scheduler.stop(wait=60)
    assert started.empty()


def test_the_schedule_outlives_failures(caplog):
    failures = [DocshellError("The source is down."), ValueError("a bug"), SystemExit(1)]
    succeeded = threading.Event()

    def job():
        if failures:
            raise failures.pop()
        succeeded.set()

    scheduler = Scheduler(job, every=0.01)
    scheduler.start()
    assert succeeded.wait(60)
    scheduler.stop()
    assert "The source is down." in caplog.text
    assert caplog.text.count("Traceback") == 2


def test_stop_tells_whether_the_run_has_ended():
    started, finish = threading.Event(), threading.Event()
    scheduler = Scheduler(lambda: (started.set(), finish.wait()))
    scheduler.start()
    started.wait(60)
    assert not scheduler.stop(wait=0)
    finish.set()
    assert scheduler.stop(wait=60)


@pytest.mark.parametrize(
    ("line", "days"),
    [
        ("0 3 * * 0", [4, 11, 18]),
        ("0 3 * * 7", [4, 11, 18]),
        ("@weekly", [4, 11, 18]),
        ("0 3 * * 1-5", [2, 5, 6]),
        ("0 3 * * FRI-sun", [2, 3, 4]),
        ("0 3 * * */3", [3, 4, 7]),
        ("0 3 6 * mon", [5, 6, 12]),
        ("0 3 */10 jan *", [11, 21, 31]),
    ],
)
def test_days_mean_what_they_mean_to_cron(line, days):
    trigger, now = cron_trigger(line), datetime(2026, 1, 2).astimezone()  # a Friday
    for day in days:
        now = trigger.get_next_fire_time(None, now + timedelta(seconds=1))
        assert now.day == day


@pytest.mark.parametrize(
    "schedule",
    [
        *({"cron": line} for line in ("hourly", "61 * * * *", "* * * * 8", "* * * * */0")),
        *({"every": seconds} for seconds in (0, -1, float("nan"), float("inf"))),
    ],
)
def test_a_bad_schedule_is_refused_at_once(schedule):
    with pytest.raises(DocshellError, match="Give "):
        Scheduler(print, **schedule)
