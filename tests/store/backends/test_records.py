from collections import defaultdict

import pytest

from store.settings import StoreSettings
from tests.store.backends.contract import Contract
from tests.support.records import MemoryRecords


class TestMemory(Contract):
    """The stand-in that other tests rely on."""

    @pytest.fixture
    def settings(self):
        return StoreSettings()

    @pytest.fixture
    def connect(self):
        by_suffix = defaultdict(MemoryRecords)
        return lambda suffix="": by_suffix[suffix]


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://host", "http://", "http://host:port"])
def test_url_that_is_no_http_address_is_refused(url):
    with pytest.raises(ValueError):
        StoreSettings(url=url)
