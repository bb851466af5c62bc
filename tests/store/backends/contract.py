"""What every database under the store must do. Subclass it, and give it a `settings` fixture."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from store.backends.records import MAX_NOTE, MAX_TEXT, Record
from store.locking.versioned_value import VersionedValue
from store.store import open_store
from tests.support.embeddings import embedding_server
from tests.support.syncing import Project, page, pages

EPOCH = 1_800_000_000_000


class Contract:
    """`settings` gives a StoreSettings whose prefix no other test uses."""

    @pytest.fixture
    def connect(self, settings, tmp_path):
        def connect(suffix=""):
            renamed = settings.model_copy(update={"prefix": settings.prefix + suffix})
            return open_store(renamed, tmp_path / "data").records

        return connect

    @pytest.fixture
    def records(self, connect):
        return connect()

    def test_missing_collection_reads_as_empty(self, records):
        records.delete("things", ["a"], EPOCH)
        records.drop("things")
        assert records.ids("things") == set()
        assert records.get("things", ["a"]) == records.vectors("things", ["a"]) == {}
        assert records.collections() == []

    def test_text_comes_back_exactly_and_to_another_client(self, records, connect):
        written = [
            Record("empty"),
            Record("odd", ' \r\n\0\t\u2028 日本語 😀 "quoted" \\ \n\n', " e\u0301 > '%_' "),
            Record("largest", "x" * MAX_TEXT, "y" * MAX_NOTE),
        ]
        records.put("things", written, EPOCH)
        found = connect().get("things", ["odd", "absent", "empty", "largest", "odd"])
        assert found == {record.id: record for record in written}
        assert records.get("things", []) == {}

    def test_more_records_than_one_request_takes(self, records):
        ids = [f"id{n}" for n in range(650)]
        vectors = np.random.default_rng(0).normal(size=(len(ids), 5)).astype(np.float32)
        records.put("things", [Record(id, id) for id in ids], EPOCH, vectors)
        assert records.ids("things") == set(ids)
        assert [records.get("things", ids)[id].text for id in ids[-1:]] == ids[-1:]
        found = records.vectors("things", [*ids, "absent"])
        assert {vector.dtype for vector in found.values()} == {np.dtype(np.float32)}
        np.testing.assert_allclose([found[id] for id in ids], vectors, rtol=1e-6)
        records.delete("things", ids[1:], EPOCH)
        assert records.ids("things") == {"id0"}

    def test_put_replaces_and_add_does_not(self, records):
        records.add("things", Record("a", "first", "note"), EPOCH)
        records.add("things", Record("a", "second"), EPOCH + 1)
        assert records.get("things", ["a"]) == {"a": Record("a", "first", "note")}
        records.put("things", [Record("a", "third")], EPOCH)
        assert records.get("things", ["a"]) == {"a": Record("a", "third")}

    def test_delete_spares_later_epochs_and_other_ids(self, records):
        records.put("things", [Record("old"), Record("rewritten"), Record("other")], EPOCH)
        records.put("things", [Record("rewritten")], EPOCH + 1)
        records.delete("things", ["rewritten"], EPOCH)
        records.delete("things", [], EPOCH)
        records.delete("things", ["old", "rewritten", "absent"], EPOCH)
        assert records.ids("things") == {"rewritten", "other"}

    def test_prefixes_keep_sites_apart(self, records, connect):
        other = connect("-b")
        records.put("things", [Record("mine")], EPOCH)
        other.put("things", [Record("theirs")], EPOCH)
        assert records.collections() == ["things"]
        records.drop("things")
        assert records.collections() == []
        assert other.ids("things") == {"theirs"}

    def test_collection_that_another_client_made_anew_is_read_anew(self, records, connect):
        records.put("things", [Record("old")], EPOCH)
        other = connect()
        other.drop("things")
        other.put("things", [Record("new")], EPOCH)
        assert records.ids("things") == {"new"}
        assert set(records.get("things", ["old", "new"])) == {"new"}

    def test_one_of_several_rivals_wins_a_swap_and_a_late_one_loses(self, connect):
        registers = [VersionedValue(connect(), "head") for _ in range(4)]
        with ThreadPoolExecutor(4) as pool:
            won = list(pool.map(lambda n: registers[n].swap(0, f"rival {n}"), range(4)))
        assert sorted(won) == [0, 0, 0, 1]
        assert registers[0].read() == (1, f"rival {won.index(1)}")
        assert registers[0].swap(1, "second") and registers[0].swap(2, "third")
        assert not registers[1].swap(1, "late")
        assert registers[2].read() == (3, "third")

    def test_syncs_commit_and_sweep(self, settings, connect, tmp_path):
        with embedding_server() as embedder:
            project = Project(tmp_path, embedder, connect(), store=settings)
            project.sync(pages("a", "b"))
            project.sync({"/a.md": page("second")})
            counts = project.record_counts()
            report = project.sync({"/a.md": page("third")})
        assert project.served() == {**pages("b"), "/a.md": page("third")}
        assert project.record_counts() == counts
        status = project.open().status()
        assert (status["revision"], status["pages"]) == (report.revision, 2)
        assert status["last_success"]
        assert [entry["changed"] for entry in project.open().log()] == [["/a.md"], ["/a.md"], []]
