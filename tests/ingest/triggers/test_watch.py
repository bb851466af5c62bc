import os
import shutil
import sys
import threading
from contextlib import contextmanager

import pytest

from ingest.triggers.watch import watch


@contextmanager
def watching(*paths, ignore=()):
    """Yields a function that waits for the watcher's next call."""
    called, stop = threading.Event(), threading.Event()
    thread = threading.Thread(target=watch, args=(paths, called.set, stop, ignore))
    thread.start()

    def noticed(within=60):
        seen = called.wait(within)
        while called.wait(0.25):
            called.clear()
        return seen

    try:
        assert noticed()
        yield noticed
    finally:
        stop.set()
        thread.join()


def test_saves_moves_and_removals_are_noticed(tmp_path):
    with watching(tmp_path) as noticed:
        (tmp_path / "new/deep").mkdir(parents=True)
        assert noticed()
        (tmp_path / "new/deep/a.md").write_text("A")
        assert noticed()
        (tmp_path / "new").rename(tmp_path / "moved")
        assert noticed()
        (tmp_path / "moved/deep/a.md").unlink()
        assert noticed()


def test_the_data_folder_reading_and_scratch_files_are_not(tmp_path):
    docs = tmp_path / ".hidden/docs"
    for name in ("data", ".docshell", "node_modules"):
        (docs / name).mkdir(parents=True)
    (docs / "a.md").write_text("A")
    (tmp_path / "outside").mkdir()
    (docs / "link").symlink_to(tmp_path / "outside")
    with watching(docs, ignore=[docs / "data"]) as noticed:
        for name in ("data/x", ".docshell/x", "node_modules/x.md", ".a.md.swp", "serve.log"):
            (docs / name).write_text("x")
        (tmp_path / "outside/x.md").write_text("x")
        (docs / "a.md").read_text()
        assert not noticed(within=0.4)
        (docs / ".gitignore").write_text("a.md")
        assert noticed()


def test_a_single_file_may_appear_and_be_replaced(tmp_path):
    config = tmp_path / "docshell.toml"
    with watching(config) as noticed:
        for text in ("one", "two"):
            (tmp_path / "new").write_text(text)
            (tmp_path / "new").replace(config)
            assert noticed()


def test_a_folder_that_is_made_anew_is_still_watched(tmp_path):
    docs = tmp_path / "docs"
    with watching(docs) as noticed:
        for _ in range(2):
            shutil.rmtree(docs, ignore_errors=True)
            docs.mkdir()
            assert noticed()
            (docs / "a.md").write_text("A")
            assert noticed()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_does_not_end_the_watch(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    with watching(tmp_path) as noticed:
        (tmp_path / os.fsdecode(b"caf\xe9.md")).touch()
        assert noticed()
        (tmp_path / "a.md").touch()
        assert noticed()
