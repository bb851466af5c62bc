import asyncio
import threading

import pytest

from fsserver import fair_share
from fsserver.fair_share import CallerRate, FairPool, TooBusy


def test_a_caller_past_the_rate_waits_as_long_as_told_and_others_do_not():
    now = 0.0
    rate = CallerRate(6, lambda: now)
    for _ in range(6):
        rate.spend("a")
    with pytest.raises(TooBusy) as refusal:
        rate.spend("a")
    rate.spend("b")
    now += refusal.value.retry_after
    rate.spend("a")
    with pytest.raises(TooBusy):
        rate.spend("a")


def test_callers_who_have_left_are_forgotten():
    now = 0.0
    rate = CallerRate(60, lambda: now)
    for n in range(1000):
        now += 0.1
        rate.spend(str(n))
    assert len(rate._repaid_at) <= 11


def test_a_rate_of_zero_is_no_limit():
    rate = CallerRate(0)
    for _ in range(10_000):
        rate.spend("a", 100)
    assert not rate._repaid_at


def until_stopped(stop):
    return stop.wait(200)


async def started(pool, callers):
    tasks = [asyncio.create_task(pool.run(caller, until_stopped)) for caller in callers]
    await asyncio.sleep(0)
    return tasks


def test_a_flood_from_one_caller_is_refused_and_leaves_threads_for_others():
    async def scenario():
        pool = FairPool("test", threads=3, each=2, slow=0)
        flood = await started(pool, ["a"] * 20)
        assert await pool.run("b", lambda stop: "served") == "served"
        refusals = await asyncio.gather(*flood[2:], return_exceptions=True)
        assert {type(each) for each in refusals} == {TooBusy}
        assert not any(task.done() for task in flood[:2])

    asyncio.run(scenario())


def test_a_slow_job_gives_up_its_thread_to_one_that_waits():
    async def scenario():
        pool = FairPool("test", threads=2, each=1, slow=0)
        first, _ = await started(pool, "ab")
        later = asyncio.create_task(pool.run("c", lambda stop: "served"))
        with pytest.raises(TooBusy, match="stopped"):
            await first
        assert await later == "served"

    asyncio.run(scenario())


def test_a_burst_of_quick_jobs_from_one_caller_is_served_whole(monkeypatch):
    monkeypatch.setattr(fair_share, "LONGEST_WAIT", 200)

    async def scenario():
        pool = FairPool("test", threads=4, each=2)
        jobs = [pool.run("a", lambda stop, n=n: n) for n in range(200)]
        assert await asyncio.gather(*jobs) == list(range(200))

    asyncio.run(scenario())


def test_a_cancelled_job_is_stopped_or_never_started():
    ran = threading.Event()

    async def scenario():
        pool = FairPool("test", threads=1, each=1)
        [running] = await started(pool, "a")
        waiting = asyncio.create_task(pool.run("b", lambda stop: ran.set()))
        await asyncio.sleep(0)
        for task in (waiting, running):
            task.cancel()
            await asyncio.wait([task])
        assert await pool.run("c", lambda stop: "served") == "served"

    asyncio.run(scenario())
    assert not ran.is_set()
