import base64
import json
import secrets
import socket

import httpx
import numpy as np
import pytest

from store.backends.opensearch import OpenSearch
from store.backends.records import Record
from store.errors import StoreError
from store.settings import StoreSettings
from tests.store.backends.contract import Contract
from tests.support.opensearch import opensearch_node
from tests.support.websites import Reply, website


@pytest.fixture(scope="module")
def node():
    with opensearch_node() as url:
        yield url


@pytest.fixture
def settings(node):
    return StoreSettings(engine="opensearch", url=node, prefix=f"t{secrets.token_hex(4)}")


class TestOpenSearch(Contract):
    pass


def test_ids_are_listed_past_the_limit_of_one_search(settings):
    records, ids = OpenSearch(settings), [str(number) for number in range(10_050)]
    records.put("many", [Record(id) for id in ids], 1)
    assert records.ids("many") == set(ids)


def test_a_record_rewritten_during_a_delete_stays(settings, monkeypatch):
    records, rival = OpenSearch(settings), OpenSearch(settings)
    records.put("chunks", [Record("a"), Record("b")], 1)
    bulk = records._bulk

    def late(*args, **options):
        rival.put("chunks", [Record("a", "newer")], 2)
        bulk(*args, **options)

    monkeypatch.setattr(records, "_bulk", late)
    records.delete("chunks", ["a", "b"], 1)
    assert rival.get("chunks", ["a", "b"]) == {"a": Record("a", "newer")}


def test_an_index_that_is_down_does_not_read_as_empty(settings):
    records, index = OpenSearch(settings), f"{settings.url}/{settings.prefix}.chunks"
    records.put("chunks", [Record("a")], 1, np.ones((1, 3)))
    httpx.put(f"{index}/_settings", json={"index.blocks.write": True}).raise_for_status()
    with pytest.raises(StoreError, match="blocked"):
        records.put("chunks", [Record("b")], 1)
    httpx.post(f"{index}/_close", timeout=60).raise_for_status()
    with pytest.raises(StoreError, match="closed"):
        records.get("chunks", ["a"])
    with pytest.raises(StoreError, match="closed"):
        records.ids("chunks")


@pytest.mark.parametrize(
    ("key", "header"),
    [("me:s3cret", f"Basic {base64.b64encode(b'me:s3cret').decode()}"), ("abc", "Bearer abc")],
)
def test_the_key_is_sent_and_never_shown(monkeypatch, key, header):
    def guard(request):
        if request.headers["Authorization"] != header:
            return Reply(status=401)
        return Reply(
            json.dumps({"docshell.head": {}}), headers={"Content-Type": "application/json"}
        )

    monkeypatch.setenv("LOGIN", key)
    with website({"*": guard}) as proxy:
        settings = StoreSettings(engine="opensearch", url=proxy.url, api_key_env="LOGIN")
        assert OpenSearch(settings).collections() == ["head"]
        wrong = StoreSettings(engine="opensearch", url=proxy.url.replace("//", "//me:wr0ng@"))
        with pytest.raises(StoreError, match=r"401.*api_key_env") as error:
            OpenSearch(wrong).collections()
    assert "wr0ng" not in str(error.value)


def test_a_url_with_no_cluster_behind_it_does_not_read_as_empty():
    with socket.socket() as closed, website() as other:
        closed.bind(("127.0.0.1", 0))
        for url in (f"http://127.0.0.1:{closed.getsockname()[1]}", other.url):
            with pytest.raises(StoreError, match=r"Check \[store\] url"):
                OpenSearch(StoreSettings(engine="opensearch", url=url)).ids("head")
