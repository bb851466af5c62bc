import time

import pytest

from store.settings import StoreSettings
from store.store import Store
from store.writer import Writer
from tests.support.records import MemoryRecords


@pytest.mark.parametrize("is_local", [True, False])
def test_a_reader_sees_since_when_a_writer_holds_the_store(tmp_path, is_local):
    records = MemoryRecords()
    mine, theirs = (Store(records, StoreSettings(), tmp_path if is_local else None) for _ in "12")
    assert mine.syncing_since() is None
    before = time.time() - 2  # A file's time can be coarse.
    with Writer(theirs, keep=2).locked():
        assert before <= mine.syncing_since() <= time.time()
    assert mine.syncing_since() is None


def test_a_writer_that_was_killed_is_not_syncing(tmp_path):
    store = Store(MemoryRecords(), StoreSettings(), tmp_path)
    store.lock.with_suffix(".holder").write_text("pid 7 on gone")
    assert store.syncing_since() is None
