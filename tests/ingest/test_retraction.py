"""What takes text away needs no embedder."""

import pytest

from ingest import retraction
from ingest.access import enforcer
from store.errors import DocshellError, EmbeddingError, StoreError
from store.page import allows
from tests.support.site import eventually
from tests.support.syncing import page, pages

LEAKY = page("keys", 3) + "\nThe password is swordfish.\n"
SCRUBBED = LEAKY.replace("swordfish", "secret")
SITE = {**pages("a", "b", "c", "d"), "/keys.md": LEAKY}
LEFT = {**pages("a", "d"), "/keys.md": SCRUBBED}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(enforcer, "RECHECK_SECONDS", 0.01)
    monkeypatch.setattr(retraction, "READING_SHARE", 1)
    monkeypatch.setattr(retraction, "PATIENCE_SECONDS", 3600)


def take_away(project):
    project.remove("/b.md")
    project.tables["sources"][0]["exclude"] = ["c.md"]
    project.write({"/keys.md": SCRUBBED})


def test_deleted_excluded_and_scrubbed_text_goes_while_the_embedder_fails(on_chroma):
    project = on_chroma
    project.sync(SITE)
    take_away(project)
    project.embedder.status, heads = 401, set()
    for _ in range(2):
        with pytest.raises(EmbeddingError):
            project.sync(pages("new"))
        assert project.served() == LEFT
        heads.add(project.open().head())
    assert heads == {project.notices[-1]}

    project.embedder.status = 200
    assert project.sync().chunks_embedded == 2
    assert project.served() == {**LEFT, **pages("new")}
    assert project.sync(rebuild=True).changed == []


def test_slow_sync_takes_text_away_first_and_can_still_be_rolled_back(project, monkeypatch):
    monkeypatch.setattr(retraction, "PATIENCE_SECONDS", 0)
    project.sync(SITE)
    project.remove("/b.md", "/c.md")
    project.write({"/keys.md": SCRUBBED, **pages("new")})
    with project.stuck_sync():
        eventually(lambda: project.served() == LEFT)
    assert project.served() == {**LEFT, **pages("new")}
    project.roll_back()
    assert project.served() == SITE


def test_failed_sync_keeps_a_moved_page_and_the_hold_that_it_needs(project):
    project.tables["access"] = {"/hr": ["hr"]}
    project.sync({**SITE, **pages("hr/pay", "hr/leave")})
    project.move("/a.md", "/moved.md")
    project.remove("/hr/pay.md")
    project.embedder.status = 401
    with pytest.raises(EmbeddingError):
        project.sync({"/salaries.md": "# About hr pay\n\nAll new words.\n"})
    assert project.served() == SITE
    project.embedder.status = 200
    project.sync()
    assert project.served("hr").keys() - project.served() == {"/salaries.md", "/hr/leave.md"}


def test_refused_mass_removal_keeps_the_pages_but_not_those_that_are_excluded(project):
    project.sync(SITE)
    project.remove("/a.md", "/b.md")
    project.tables["sources"][0]["exclude"] = ["keys.md"]
    with pytest.raises(DocshellError, match="would remove 3"):
        project.sync()
    assert project.served() == pages("a", "b", "c", "d")


def test_groups_added_during_embedding_hide_the_page_at_once_and_for_good(project):
    project.sync(SITE)
    project.write(pages("new"))
    with project.stuck_sync():
        project.write(
            {path: f"---\ngroups: [hr]\n---\n{page('a')}" for path in ("/a.md", "/new.md")}
        )
        eventually(lambda: "/a.md" not in project.served())
    assert project.served().keys() == SITE.keys() - {"/a.md"}


def test_commit_does_not_bring_back_what_went_during_embedding(project):
    project.write(SITE)
    previews = []
    syncer = project.new_syncer(preview=lambda shown, _: previews.append({p.path for p in shown}))
    with project.stuck_sync(syncer):
        take_away(project)
        eventually(lambda: previews[-1] == LEFT.keys())
    assert project.served() == LEFT
    assert project.sync().chunks_embedded == 1


def test_store_that_takes_no_writes_leaves_the_hiding_to_the_server(project, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    project.sync(SITE)
    take_away(project)
    project.tables["access"], asked = {"/a.md": ["staff"]}, {}
    monkeypatch.setattr(project.records, "put", full)
    with pytest.raises(StoreError):
        project.new_syncer(hide=asked.update).run()
    assert asked.keys() == SITE.keys() - {"/d.md"}
    assert {path for path in asked if allows(asked[path], {"staff"})} == {"/a.md"}
    assert project.open().status()["last_error"]["message"] == "The disk is full."
