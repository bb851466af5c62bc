"""`sync`, `status`, `log` and `rollback`, as processes."""

import json
import subprocess
import threading
from contextlib import contextmanager

import pytest

from ingest.planning.fill import SMALLEST_BATCH
from tests.support.embeddings import embedding_server
from tests.support.readers import generation, hammering
from tests.support.site import DOCSHELL, cli, configure, eventually, serve, write_pages
from tests.support.syncing import page, pages


@pytest.fixture
def embedder():
    with embedding_server() as server:
        yield server


@contextmanager
def started(folder, *args):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*DOCSHELL, *args], cwd=folder, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_waiting_sync_takes_over_from_a_killed_one_and_embeds_only_the_rest(tmp_path, embedder):
    configure(tmp_path, {"/a.md": page("a", 100)}, embedder)
    stuck, ended = threading.Event(), threading.Event()

    def hang_on_the_second_batch(_):
        if len(embedder.inputs) >= SMALLEST_BATCH and not stuck.is_set():
            stuck.set()
            ended.wait(60)
            return 500
        return None

    embedder.before = hang_on_the_second_batch
    with started(tmp_path, "sync") as first:
        assert stuck.wait(60)
        with started(tmp_path, "sync", "--json") as second:
            assert second.stderr.readline().startswith(f"Waiting for the sync of pid {first.pid} ")
            first.kill()
            report = json.loads(second.stdout.read())
    ended.set()
    assert (report["added"], report["chunks_embedded"]) == (["/a.md"], 100 - SMALLEST_BATCH)
    assert len(embedder.inputs) == len(set(embedder.inputs)) == 100


def test_worker_outlives_a_failure_and_ends_on_sigterm_then_a_rollback_holds(tmp_path, embedder):
    configure(tmp_path, pages("a", "b"), embedder)
    embedder.failures = [401]
    with started(tmp_path, "sync", "--every", "0.1", "--json") as worker:
        reports = map(json.loads, worker.stdout)
        assert "401" in worker.stderr.readline()
        first = next(reports)["revision"]
        write_pages(tmp_path, {"new.md": page("bad")})
        (tmp_path / "new.md").rename(tmp_path / "docs/a.md")
        assert next(report for report in reports if report["changed"])["changed"] == ["/a.md"]
        assert cli(tmp_path, "rollback").stdout.startswith(f"Rolled back to revision {first}:")
        assert next(report for report in reports if report["warnings"])["revision"] == first
        worker.terminate()
        assert "Traceback" not in worker.communicate()[1]
        assert worker.returncode == 0
    status = cli(tmp_path, "status").stdout
    assert f"{first}, 2 pages, rolled back" in status
    assert str(tmp_path / "docs") in status
    log = cli(tmp_path, "log", "-n", "1").stdout.split("\n")
    assert log[0].startswith(first)
    assert log[0].endswith("rollback: 0 added, 1 changed, 0 removed")
    assert log[1:] == ["  ~ /a.md", ""]


@pytest.mark.parametrize(
    ("args", "said"), [(["--cron", "soon"], "not a cron line"), (["missing"], "No docs at")]
)
def test_bad_argument_is_one_line(tmp_path, args, said):
    result = cli(tmp_path, "sync", *args)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert said in result.stderr


def test_readers_see_one_whole_revision_across_many_syncs(tmp_path):
    with serve(tmp_path, generation(0)) as site:
        # A link changes all pages at once, as a checkout does for a git source.
        site.docs.rename(tmp_path / "0")
        site.docs.symlink_to("0")
        with hammering(site, site) as read:
            for number in range(1, 7):
                write_pages(tmp_path / str(number), generation(number))
                (tmp_path / "next").symlink_to(str(number))
                (tmp_path / "next").replace(site.docs)
                site.client.post("/admin/sync", headers=site.headers(admin=True))
                eventually(lambda number=number: number in read)
    assert read >= set(range(1, 7))
