import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ingest.status import Stopped
from store import chunk_set
from store.errors import DocshellError, EmbeddingError
from tests.support.site import eventually
from tests.support.syncing import page, pages


def test_first_sync_adds_all_and_the_second_does_nothing(project):
    first = project.sync(pages("a", "guide/b"))
    assert (first.added, first.chunks_embedded) == (["/a.md", "/guide/b.md"], 2)
    assert project.served() == pages("a", "guide/b")
    head = project.open().read_head()
    for syncer in project.syncer, project.new_syncer():
        again = syncer.run()
        assert again.summary() == f"Revision {first.revision} is up to date: 2 pages."
    assert project.open().read_head() == head
    assert project.notices == [first.revision]


def test_edit_embeds_its_paragraph_alone(project):
    text = page("long", 20)
    project.sync({"/a.md": text})
    project.embedder.inputs.clear()
    report = project.sync({"/a.md": text.replace("part7 word3 ", "part7 edited ")})
    assert (report.changed, report.chunks_embedded) == (["/a.md"], 1)
    [embedded] = project.embedder.inputs
    assert "edited" in embedded


def test_move_copy_access_and_link_targets_embed_nothing(project):
    linking = "# Links\n\nSee [the site](https://example.com/v1).\n"
    project.sync({**pages("v1/a", "v1/b"), "/v1/links.md": linking})
    project.embedder.inputs.clear()
    shutil.copytree(project.docs / "v1", project.docs / "v2")
    project.move("/v1", "/old")
    project.tables["access"] = {"/old": ["staff"]}
    project.sync({"/v2/links.md": linking.replace("v1", "v2")})
    assert "example.com/v2" in project.served()["/v2/links.md"]
    assert len(project.served("staff")) == 6
    assert project.embedder.inputs == []


def test_dry_run_tells_what_would_happen_and_writes_nothing(project):
    project.sync(pages("a", "b", "c"))
    head = project.open().read_head()
    project.remove("/c.md")
    project.embedder.status = 401
    report = project.sync({"/a.md": page("new"), **pages("d")}, dry_run=True)
    assert report.summary() == "Dry run: 1 added, 1 changed, 1 removed, 2 chunks to embed."
    assert project.open().read_head() == head


def test_pages_are_previewed_before_the_first_embedding_only(project):
    previews = []
    syncer = project.new_syncer(
        preview=lambda shown, _: previews.append((len(shown), len(project.embedder.inputs)))
    )
    for name in "ab":
        project.write(pages(name))
        syncer.run()
    assert previews == [(1, 0)]


def test_second_sync_says_whom_it_waits_for_and_then_runs(project):
    project.write(pages("a"))
    with ThreadPoolExecutor() as pool, project.stuck_sync() as first:
        second = pool.submit(project.new_syncer().run)
        eventually(lambda: project.said)
        project.write(pages("b"))
        assert not second.done()
    assert project.said[0].startswith("Waiting for the sync of pid ")
    assert (first.result().added, second.result().added) == (["/a.md"], ["/b.md"])


def test_stopped_sync_is_resumed_and_is_no_failure(project):
    project.write({"/a.md": page("a", 80)})
    project.embedder.before = lambda _: project.syncer.stop()
    with pytest.raises(Stopped):
        project.sync()
    assert project.open().status()["last_error"] is None
    stored = len(project.embedder.inputs)
    assert project.new_syncer().run().chunks_embedded == 80 - stored < 80


@pytest.mark.parametrize("change", [{"model": "other"}, {"document_prefix": "passage: "}])
def test_new_model_is_built_beside_the_old_one(project, change):
    project.sync(pages("a", "b"))
    old = project.tree()
    project.tables["embedding"] = old.embedding.model_copy(update=change)
    project.embedder.dimensions = 8
    with project.stuck_sync() as rebuilding:
        assert project.tree() == old
        assert project.served() == pages("a", "b")
    assert rebuilding.result().chunks_embedded == 2
    tree = project.tree()
    assert tree.embedding == project.tables["embedding"]
    assert project.open().vectors(tree, list(tree.chunk_ids)).shape == (2, 8)
    project.sync(pages("c"))
    assert old.chunk_set.collections[0] not in project.record_counts()


def test_model_that_changed_behind_its_name_is_refused_until_a_rebuild(project):
    project.sync(pages("a"))
    project.embedder.dimensions = 8
    with pytest.raises(EmbeddingError, match=r"length 8.*length 384.*--rebuild"):
        project.sync(pages("b"))
    with pytest.raises(EmbeddingError):
        project.sync()
    assert project.served() == pages("a")
    assert project.sync(rebuild=True).chunks_embedded == 2
    assert project.served() == pages("a", "b")
    assert project.sync().chunks_embedded == 0


@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_useless_vectors_are_refused_and_the_failure_is_recorded(project, value):
    project.sync(pages("a"))
    project.embedder.after = lambda vectors: [np.full(384, value) for _ in vectors]
    with pytest.raises(EmbeddingError) as raised:
        project.sync(pages("b"))
    assert project.served() == pages("a")
    assert project.open().status()["last_error"]["message"] == str(raised.value)
    project.embedder.after = lambda vectors: vectors
    project.sync()
    assert project.open().status()["last_error"] is None


def test_rate_limit_is_retried(project):
    project.embedder.failures = [429]
    assert project.sync(pages("a")).added == ["/a.md"]


def test_config_that_shapes_pages_changes_them(project):
    project.sync(pages("a"))
    project.tables["sources"][0]["site_url"] = "https://docs.example.com"
    assert project.sync().changed == ["/a.md"]
    assert project.tree().pages["/a.md"].url.startswith("https://docs.example.com/")


def test_leftovers_go_after_200_rounds(project):
    project.sync(pages("a", "b"))
    for round in range(200):
        project.sync({"/a.md": page(f"round{round}")})
    # Two revisions of one part and a manifest each, the carryover and the log.
    assert project.record_counts() == {
        "head": 1,
        "tree": 6,
        project.tree().chunk_set.collections[0]: 3,
    }


def test_site_that_outgrows_its_collections_is_spread_without_embedding(project, monkeypatch):
    monkeypatch.setattr(chunk_set, "CHUNKS_PER_COLLECTION", 4)
    project.sync(pages("a"))
    project.sync({"/b.md": page("b", 11)})
    assert project.sync().chunks_embedded == 0
    assert project.tree().chunk_set.size == 3
    assert project.served() == {**pages("a"), "/b.md": page("b", 11)}
    assert len(project.embedder.inputs) == 12


def test_no_source_is_an_error(project):
    project.tables["sources"] = []
    with pytest.raises(DocshellError, match="no source"):
        project.sync()
