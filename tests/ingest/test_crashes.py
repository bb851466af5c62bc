"""A sync may be cut off anywhere."""

from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingest.planning.fill import SMALLEST_BATCH
from store.errors import EmbeddingError
from tests.support.records import Crash, MemoryRecords
from tests.support.syncing import Project, page, pages

PATHS = st.sampled_from([f"/{folder}{name}.md" for folder in ("", "x/", "x/y/") for name in "abc"])
TEXTS = st.builds(page, st.sampled_from("pqrs"), st.integers(1, 3))
STEPS = st.lists(
    st.tuples(
        st.lists(
            st.tuples(st.just("write"), PATHS, TEXTS)
            | st.tuples(st.sampled_from(["move", "remove"]), PATHS, PATHS),
            min_size=1,
            max_size=4,
        ),
        st.sampled_from([{}, {}, {"rebuild": True}]),
        st.none() | st.integers(0, 9),
    ),
    min_size=2,
    max_size=8,
)


def chunk_count(project):
    return sum(n for name, n in project.record_counts().items() if name.startswith("chunks-"))


def test_crash_at_each_write_leaves_a_whole_revision_and_loses_no_stored_chunk(tmp_path, embedder):
    before, after = pages("a", "b"), {"/a.md": page("new", 40), **pages("b")}
    outcomes = []
    for writes in count():
        project = Project(tmp_path / str(writes), embedder, MemoryRecords())
        project.sync({**before, "/a.md": page("oldest")})
        project.sync(before)
        project.write(after)
        try:
            project.mortal_syncer(writes).run()
            break
        except Crash:
            outcomes.append([before, after].index(project.served()))
        records, [collection] = project.records, project.tree().chunk_set.collections
        stored = records.ids(collection)
        embedded = project.new_syncer().run().chunks_embedded
        assert embedded == len(project.tree().chunk_ids - stored)
        assert project.served() == after
        assert chunk_count(project) == 42
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}


@settings(
    max_examples=20,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(STEPS)
def test_any_history_with_crashes_ends_equal_to_a_fresh_sync(tmp_path_factory, embedder, steps):
    folder = tmp_path_factory.mktemp("history")
    project, files = Project(folder, embedder, MemoryRecords()), pages("always")
    project.write(files)
    for edits, flags, writes in steps:
        for kind, path, argument in edits:
            if kind == "write":
                files[path] = argument
                project.write({path: argument})
            elif path in files and kind == "move":
                files[argument] = files.pop(path)
                project.move(path, argument)
            elif path in files:
                del files[path]
                project.remove(path)
        before = project.served()
        try:
            syncer = project.syncer if writes is None else project.mortal_syncer(writes)
            syncer.run(force=True, **flags)
            assert project.served() == files
        except Crash:
            assert project.served() in (before, files)
    project.sync(force=True)

    fresh = Project(folder, embedder, MemoryRecords())
    fresh.sync()
    assert project.tree().pages == fresh.tree().pages
    assert project.served() == files
    store, ids = project.open(), sorted(fresh.tree().chunk_ids)
    assert (store.vectors(project.tree(), ids) == fresh.open().vectors(fresh.tree(), ids)).all()
    trees = map(store.tree, store.status()["retained"])
    assert chunk_count(project) == len({(t.chunk_set, id) for t in trees for id in t.chunk_ids})


def test_rebuild_resumes(project):
    project.sync({"/a.md": page("a", 40)})
    project.embedder.failures = [200, 401]
    with pytest.raises(EmbeddingError):
        project.sync(rebuild=True)
    assert project.sync(rebuild=True).chunks_embedded == 40 - SMALLEST_BATCH


def test_half_built_collection_of_the_wrong_length_is_given_up(project):
    project.embedder.failures = [200, 401]
    for dimensions in 8, 384:
        project.embedder.dimensions = dimensions
        with pytest.raises(EmbeddingError):
            project.sync({"/a.md": page("a", 40)})
    assert project.sync().chunks_embedded == 40
