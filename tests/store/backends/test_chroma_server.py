import secrets
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from store.errors import StoreError
from store.settings import StoreSettings
from store.store import open_store
from tests.store.backends.contract import Contract
from tests.support.chroma import chroma_server, proxy
from tests.support.embeddings import embedding_server
from tests.support.readers import generation, hammering
from tests.support.site import configure, eventually, serving
from tests.support.syncing import Project, page, pages


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with chroma_server(tmp_path_factory.mktemp("chroma")) as server:
        yield server


@pytest.fixture
def settings(server):
    return StoreSettings(url=server.url, prefix=secrets.token_hex(4), lease_seconds=1)


@pytest.fixture
def embedder():
    with embedding_server() as embedder:
        yield embedder


class TestServer(Contract):
    pass


@contextmanager
def stalled_worker(server, project, stalls_at):
    """Another machine's sync. From one request on, all of them hang until the block ends."""
    stalled, go = threading.Event(), threading.Event()

    def seen(operation, body, _):
        if stalls_at(operation, body):
            stalled.set()
        if stalled.is_set():
            go.wait(60)

    with proxy(server, seen) as url, ThreadPoolExecutor() as pool:
        store = project.settings().store.model_copy(update={"url": url})
        worker = Project(project.docs.parent, project.embedder, store=store)
        future = pool.submit(worker.new_syncer(notify=lambda: None).run)
        try:
            assert stalled.wait(60)
            yield future
        finally:
            go.set()


def test_worker_that_stalls_past_its_lease_commits_nothing(server, settings, embedder, tmp_path):
    project = Project(tmp_path, embedder, store=settings)
    project.sync(pages("a", "b"))
    project.write({"/a.md": page("stale")})
    first = project.open().read_head()[1].revisions[0].manifest

    def commit(operation, body):
        text = body["documents"][0] if operation == "add" else ""
        return text.count('"manifest"') == 2 and first in text

    with stalled_worker(server, project, commit) as stalled:
        project.sync({"/a.md": page("fresh")})
    with pytest.raises(StoreError, match="stalled past its lease"):
        stalled.result()
    assert project.said[0].startswith("Waiting for the sync of pid ")
    assert project.served()["/a.md"] == page("fresh")
    assert project.open().status()["last_error"] is None


def test_late_sweep_spares_chunks_that_are_in_use_again(server, settings, embedder, tmp_path):
    project = Project(tmp_path, embedder, store=settings)
    project.sync(pages("a", "b"))
    [leftover] = project.tree().pages["/a.md"].chunks
    project.sync({"/a.md": page("second")})
    project.write({"/a.md": page("third")})

    def sweep(operation, body):
        return operation == "delete" and leftover in body["ids"]

    with stalled_worker(server, project, sweep):
        assert project.sync(pages("a")).chunks_embedded == 0
    assert project.served() == pages("a", "b")


def test_no_request_exceeds_the_quotas_of_chroma_cloud(
    server, settings, embedder, tmp_path, monkeypatch
):
    monkeypatch.setenv("STORE_KEY", "sesame")
    requests = []
    with proxy(server, lambda *request: requests.append(request)) as url:
        store = settings.model_copy(update={"url": url, "api_key_env": "STORE_KEY"})
        project = Project(tmp_path, embedder, store=store, sync={"keep": 1})
        heading = f"# {'長' * 6000}\n\n{'😀' * 9000}\n"
        project.sync({"/a.md": page("a", 640), "/b.md": heading, "/c.md": page("c")})
        assert "😀" * 9000 in project.served()["/b.md"]
        project.sync({"/a.md": page("a")}, verify=True)

    largest = dict.fromkeys(["get", "upsert", "delete"], 0)
    for operation, body, headers in requests:
        assert headers["X-Chroma-Token"] == "sesame"
        ids = body.get("ids") or []
        largest[operation] = max(largest.get(operation, 0), len(ids))
        assert all(len(id.encode()) <= 128 for id in ids)
        assert all(len(text.encode()) <= 16_384 for text in body.get("documents") or [])
        for metadata in body.get("metadatas") or []:
            assert all(len(str(value).encode()) <= 4096 for value in metadata.values())
        assert len((body.get("where") or {"write": {"$in": []}})["write"]["$in"]) <= 8
        assert operation != "get" or body["limit"] <= 300
    assert largest["get"] == largest["delete"] == max(largest.values()) == 300


def test_two_servers_converge_and_outlive_the_store(embedder, tmp_path):
    with ExitStack() as stack:
        server = stack.enter_context(chroma_server(tmp_path / "chroma"))
        during = {}

        def seen(operation, body, _):
            if "embeddings" in body.get("include", ()) and during.pop("reload", None):
                server.kill()

        url, sites = stack.enter_context(proxy(server, seen)), []
        project = Project(tmp_path, embedder, store={"url": server.url, "lease_seconds": 1})
        project.syncer = project.new_syncer(notify=lambda: None)
        project.sync(generation(0))
        for name in "one", "two":
            configure(tmp_path / name, {"x.md": ""}, embedder, f'[store]\nurl = "{url}"')
            env = {"DOCSHELL_SECRET": "s" * 40, "DOCSHELL_SERVER_POLL": "0.2"}
            sites.append(stack.enter_context(serving(tmp_path / name, "--no-sync", env=env)))
        read = stack.enter_context(hammering(*sites))

        def converge(number):
            revision = project.sync(generation(number)).revision
            eventually(lambda: all(site.sh("true")["revision"] == revision for site in sites))
            eventually(lambda: number in read)

        converge(1)

        embedder.before = lambda _: server.kill()
        with pytest.raises(StoreError, match="The Chroma server at"):
            project.sync(generation(2))
        embedder.before = lambda _: None
        server.start()
        converge(2)

        during["reload"] = True
        with pytest.raises(StoreError):
            project.sync(generation(3))
            eventually(lambda: server.process.poll() is not None)
            project.open().head()
        read.clear()
        eventually(lambda: read)
        server.start()
        converge(3)


def test_server_that_never_answers_is_given_up_on_without_showing_a_password(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://me:sesame@127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(StoreError, match="timed out") as raised:
            open_store(StoreSettings(url=url, timeout_seconds=0.05), tmp_path).head()
    assert "sesame" not in str(raised.value)
