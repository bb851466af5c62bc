import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from store.backends.chroma import FLUSH_EVERY
from store.backends.chroma_embedded import EmbeddedChroma
from store.backends.chroma_files import ChromaFiles
from store.backends.records import Record
from store.errors import StoreError
from store.settings import StoreSettings
from store.store import open_store
from tests.store.backends.contract import Contract
from tests.support.records import Crash


class TestEmbedded(Contract):
    @pytest.fixture
    def settings(self):
        return StoreSettings()


def fill(records, name):
    ids = [f"{name}{n}" for n in range(FLUSH_EVERY)]
    records.put("things", [Record(id) for id in ids], 1, np.ones((len(ids), 3), np.float32))
    return ids


def test_index_cut_off_while_it_was_being_saved_is_put_back(tmp_path):
    records, files = EmbeddedChroma(tmp_path, "site"), ChromaFiles(tmp_path)
    ids = fill(records, "first")
    [pickle] = tmp_path.glob("*/index_metadata.pickle")
    with pytest.raises(Crash), files.guard("site.things", FLUSH_EVERY):
        pickle.write_bytes(pickle.read_bytes()[:100])
        raise Crash
    assert len(records.vectors("things", ids, verify=True)) == len(ids)

    # The same damage without a copy is fatal, which is why there is a guard.
    pickle.write_bytes(pickle.read_bytes()[:100])
    with pytest.raises(StoreError):
        records.vectors("things", ids)


def test_index_that_was_saved_whole_before_a_kill_is_kept(tmp_path):
    records = EmbeddedChroma(tmp_path / "store", "site")
    ids = fill(records, "first")
    with ChromaFiles(tmp_path / "store").guard("site.things", FLUSH_EVERY):
        shutil.copytree(tmp_path / "store/before-write", tmp_path / "copies")
    ids += fill(records, "second")
    shutil.copytree(tmp_path / "copies", tmp_path / "store/before-write")
    assert len(records.vectors("things", ids)) == len(ids)


def test_write_that_was_logged_just_before_a_kill_is_applied_before_any_read(tmp_path):
    records = EmbeddedChroma(tmp_path, "site")
    records.put("things", [Record("kept"), Record("doomed")], 1)
    with closing(sqlite3.connect(tmp_path / "chroma.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO embeddings_queue (operation, topic, id) "
            "SELECT 3, topic, id FROM embeddings_queue WHERE id = 'doomed'"
        )
    assert records.ids("things") == {"kept"}
    assert set(records.get("things", ["kept", "doomed"])) == {"kept"}


def test_store_whose_full_text_table_was_replaced_takes_writes(tmp_path):
    zipfile.ZipFile(Path(__file__).parents[2] / "docshell/format-1.zip").extractall(tmp_path)
    folder = tmp_path / ".docshell/site/chroma"
    with closing(sqlite3.connect(folder / "chroma.sqlite3")) as database:
        assert database.execute("SELECT 1 FROM sqlite_master WHERE name = 'unused'").fetchall()
    records = EmbeddedChroma(folder, "docshell")
    records.put("head", [Record("a", "first"), Record("b", "second")], 1)
    records.put("head", [Record("a", "again")], 1)
    records.delete("head", ["b"], 1)
    assert records.get("head", ["a", "b"]) == {"a": Record("a", "again")}


def test_dropped_collection_leaves_no_files(tmp_path):
    records = EmbeddedChroma(tmp_path, "site")
    fill(records, "first")
    records.drop("things")
    assert not list(tmp_path.glob("*/*"))


def test_client_that_failed_to_start_is_tried_again(tmp_path):
    records, database = EmbeddedChroma(tmp_path, "site"), tmp_path / "chroma.sqlite3"
    database.mkdir()
    with pytest.raises(StoreError):
        records.put("things", [Record("a")], 1)
    database.rmdir()
    records.put("things", [Record("a")], 1)
    assert records.ids("things") == {"a"}


def test_file_that_is_no_database_is_one_line_with_the_fix(tmp_path):
    (tmp_path / "chroma").mkdir()
    (tmp_path / "chroma/chroma.sqlite3").write_text("not a database " * 100)
    with pytest.raises(StoreError, match=r"^The store in .* delete that folder and sync again\.$"):
        open_store(StoreSettings(), tmp_path).head()


def test_vectors_in_the_files_are_those_that_the_client_gives(tmp_path):
    records, random = EmbeddedChroma(tmp_path, "site"), np.random.default_rng(0)
    files, every = ChromaFiles(tmp_path), [str(n) for n in range(2 * FLUSH_EVERY)]
    with records.session():
        for size in (5, FLUSH_EVERY + 50, 20, FLUSH_EVERY, 3):
            ids = random.permutation(every).tolist()
            records.put("things", list(map(Record, ids[:size])), 1, random.random((size, 3), "f"))
            records.add("others", Record(ids[0]), 1)
            records.delete("things", ids[-30:], 1)
            ours, theirs = (
                files.vectors("site.things", every),
                records.vectors("things", every, True),
            )
            assert ours.keys() == theirs.keys() >= set(ids[:size])
            assert all((ours[id] == theirs[id]).all() for id in ours)
