import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fsserver.http.admin import StoredStatus
from store.errors import StoreError
from store.settings import StoreSettings
from store.store import Store
from tests.support.records import MemoryRecords


def test_only_one_request_waits_for_a_store_that_a_sync_holds(monkeypatch):
    for name in ("PATIENCE", "SYNC_PATIENCE"):
        monkeypatch.setattr(f"fsserver.http.admin.{name}", 0)
    store = Store(MemoryRecords(), StoreSettings())
    stored, waiting, freed = StoredStatus(store), threading.Event(), threading.Event()
    before = stored.read(is_syncing=False)
    monkeypatch.setattr(store, "log", lambda: waiting.set() or (freed.wait() and ["new"]))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(stored.read, True)
        try:
            waiting.wait()
            assert stored.read(is_syncing=True) == before
            with pytest.raises(StoreError, match="does not answer"):
                stored.read(is_syncing=False)
        finally:
            freed.set()
    assert first.result()["log"] == ["new"]
