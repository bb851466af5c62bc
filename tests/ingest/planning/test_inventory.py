"""Something other than a sync has touched the store."""

import shutil

import chromadb
import numpy as np
import pytest

from store.backends.records import Record
from store.errors import StoreError
from store.format import blobs
from tests.support.syncing import page, pages


def test_chunk_deleted_with_chromas_own_client_is_restored_and_a_stray_removed(on_chroma):
    revision = on_chroma.sync(pages("a", "b")).revision
    on_chroma.sync()
    tree, counts = on_chroma.tree(), on_chroma.record_counts()
    settings = chromadb.Settings(anonymized_telemetry=False)
    with chromadb.PersistentClient(on_chroma.data / "chroma", settings) as client:
        collection = client.get_collection(f"docshell.{tree.chunk_set.collections[0]}")
        collection.delete(ids=list(tree.pages["/a.md"].chunks))
        collection.add(ids=["stray"], embeddings=np.ones((1, 384)))
    with pytest.raises(StoreError, match="missing"):
        on_chroma.served()
    report = on_chroma.sync()
    assert (report.revision, report.chunks_embedded) == (revision, 1)
    assert on_chroma.served() == pages("a", "b")
    assert on_chroma.record_counts() == counts
    assert on_chroma.notices == [revision, revision]


@pytest.mark.parametrize("damage", ["truncated", "deleted"])
def test_verify_repairs_a_vector_index(on_chroma, damage):
    texts = {"/a.md": page("a", 240)}
    on_chroma.sync(texts)
    [pickle] = on_chroma.data.glob("chroma/*/index_metadata.pickle")
    pickle.write_bytes(b"") if damage == "truncated" else shutil.rmtree(pickle.parent)
    on_chroma.sync(verify=True)
    assert on_chroma.served() == texts
    assert on_chroma.sync(pages("b")).chunks_embedded == 1


@pytest.mark.parametrize("what", ["text", "vector"])
def test_verify_finds_changed_content(project, what):
    project.sync(pages("a", "b"))
    tree, records = project.tree(), project.records
    [collection], [id] = tree.chunk_set.collections, tree.pages["/a.md"].chunks
    record, vector = records.get(collection, [id])[id], records.vectors(collection, [id])[id]
    spoilt = Record(id, "tampered", record.note) if what == "text" else record
    records.put(collection, [spoilt], 0, [vector * (what == "text")])
    assert project.sync().chunks_embedded == 0
    assert project.sync(verify=True).chunks_embedded == 1
    assert project.served() == pages("a", "b")
    assert (records.vectors(collection, [id])[id] == vector).all()


@pytest.mark.parametrize("running", [True, False], ids=["running worker", "new process"])
def test_each_lost_record_of_the_tree_is_written_again(project, running):
    project.sync(pages("a", "b"))
    for n in range(len(project.records.ids(blobs.COLLECTION))):
        id = sorted(project.records.ids(blobs.COLLECTION))[n]
        project.records.delete(blobs.COLLECTION, [id], 2**62)
        assert (project.syncer if running else project.new_syncer()).run().chunks_embedded == 0
        assert project.served() == pages("a", "b")
        assert project.open().status()["pages"] == 2


def test_verify_repairs_a_spoilt_tree(project):
    project.sync(pages("a"))
    ids = project.records.ids(blobs.COLLECTION)
    project.records.put(blobs.COLLECTION, [Record(id, note="AAAA") for id in ids], 0)
    with pytest.raises(StoreError, match="damaged"):
        project.served()
    project.sync(verify=True)
    assert project.served() == pages("a")


@pytest.mark.parametrize("lost", ["head", "tree", "chunks"])
def test_dropped_collection_is_made_again(project, lost):
    project.sync(pages("a", "b"))
    [name] = [name for name in project.record_counts() if name.startswith(lost)]
    project.records.drop(name)
    project.sync()
    assert project.served() == pages("a", "b")
