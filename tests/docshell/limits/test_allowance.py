import asyncio
import random

import pytest

from agent.answer import Usage
from agent.chat.database import Sqlite
from docshell.limits.allowance import Allowance
from docshell.limits.ledger import SCHEMA, DatabaseLedger, StoreLedger
from store.settings import StoreSettings
from store.store import open_store
from tests.support.chroma import chroma_server


def in_file(folder):
    return DatabaseLedger(Sqlite(folder / "usage.sqlite", SCHEMA, "usage"))


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr("docshell.limits.allowance.PATIENCE", 60)


@pytest.mark.parametrize("seed", range(3))
def test_questions_on_several_servers_overshoot_by_less_than_one(tmp_path, seed):
    chance, servers = random.Random(seed), [Allowance(1000, in_file(tmp_path)) for _ in range(3)]

    async def ask(server, used):
        if not await server.reserve(False, 100, seconds=60):
            return 0
        await asyncio.sleep(chance.random() / 100)
        server.count(False, Usage(1, used), is_first=True)
        server.release(False, 100)
        return used

    async def flood():
        questions = (ask(chance.choice(servers), chance.randint(60, 100)) for _ in range(40))
        return sum(await asyncio.gather(*questions))

    assert 1000 <= asyncio.run(flood()) < 1100
    for server in servers:
        server.close()


def test_a_new_day_has_new_tokens_and_the_old_one_keeps_its_cost(tmp_path):
    day = "2030-01-01"
    allowance = Allowance(100, in_file(tmp_path), lambda: day)
    allowance.count(False, Usage(1, 90, 10, 0.25), is_first=True)
    allowance.count(False, Usage(1, 5, 5, None), is_first=False)
    assert not asyncio.run(allowance.reserve(False, 1))
    day = "2030-01-02"
    assert asyncio.run(allowance.reserve(False, 1))
    [kept] = allowance.ledger.read("2030-01-01").values()
    assert (kept.questions, kept.tokens, kept.cost, kept.unpriced_calls) == (1, 110, 0.25, 1)
    allowance.close()


def test_the_limit_holds_while_the_ledger_is_damaged_and_is_written_after(tmp_path):
    (tmp_path / "usage.sqlite").write_text("not a database, though long enough to have a header")
    allowance = Allowance(100, in_file(tmp_path))
    assert allowance.pay_for_embedding("ann", "x" * 300)
    assert not allowance.pay_for_embedding("ann", "x")
    assert "usage.sqlite" in allowance.failure
    (tmp_path / "usage.sqlite").unlink()
    allowance.count(False, Usage(), is_first=False)
    allowance.close()
    again = Allowance(100, in_file(tmp_path))
    assert again.today().embedding_tokens == 101
    again.close()


def test_servers_that_share_only_a_store_share_the_limit(tmp_path):
    with chroma_server(tmp_path) as chroma:
        stores = (open_store(StoreSettings(url=chroma.url), tmp_path) for _ in range(2))
        one, two = (Allowance(100, StoreLedger(store.records)) for store in stores)
        one.count(False, Usage(1, 100), is_first=True)
        one.close()
        assert not asyncio.run(two.reserve(False, 1)) and two.failure is None
        two.close()
