import pytest

from store.errors import DocshellError
from tests.support.syncing import page, pages

GOOD = pages("a", "b", "c")


@pytest.fixture(autouse=True)
def synced(project):
    project.sync(GOOD)


def test_rollback_holds_until_the_source_changes(project):
    project.sync({"/a.md": page("bad"), **pages("d")})
    assert str(project.roll_back()) == "0 added, 1 changed, 1 removed"
    (project.docs / "a.md").touch()
    for syncer in project.syncer, project.new_syncer():
        assert "rollback holds" in syncer.run().warnings[0]
        assert project.served() == GOOD
    assert project.open().status()["rolled_back"]
    assert project.sync({"/a.md": page("fixed")}).chunks_embedded == 1
    assert project.served() == {**GOOD, "/a.md": page("fixed"), **pages("d")}
    assert not project.open().status()["rolled_back"]


@pytest.mark.parametrize("how", ["force", "rollback"])
def test_rollback_can_be_undone(project, how):
    project.sync({"/a.md": page("bad")})
    project.roll_back()
    project.sync(force=True) if how == "force" else project.roll_back()
    assert project.sync().warnings == []
    assert project.served()["/a.md"] == page("bad")


@pytest.mark.parametrize("how", ["rule", "unsynced rule", "later rule", "groups", "draft", "move"])
def test_rollback_never_widens_access(project, how):
    project.tables["sync"] = {"keep": 5, "upcoming": ["/internal"]}
    first, rule = project.open().head(), {"/b.md": ["staff"]}
    project.tables["access"] = rule if how == "rule" else {"/internal": ["staff"]}
    if how in ("groups", "draft"):
        line = "groups: [staff]" if how == "groups" else "draft: true"
        project.write({"/b.md": f"---\n{line}\n---\n{page('b')}"})
    if how == "move":
        project.move("/b.md", "/internal/b.md")
    project.sync({"/a.md": page("bad")})
    if how == "unsynced rule":
        project.tables["access"] = rule
    project.roll_back(first)
    if how == "later rule":
        project.tables["access"] = rule
        project.sync()
    assert project.served() == pages("a", "c")


def test_rule_that_was_removed_by_mistake_can_be_rolled_back(project):
    for rules in {"/b.md": ["staff"]}, {}:
        project.tables["access"] = rules
        project.sync()
    project.roll_back()
    project.sync()
    assert project.served() == pages("a", "c")


def test_new_model_can_be_rolled_back(project):
    old = project.tree().embedding
    project.tables["embedding"] = old.model_copy(update={"model": "worse"})
    project.sync()
    project.roll_back()
    project.sync()
    assert project.tree().embedding == old


def test_nothing_to_roll_back_to(project):
    with pytest.raises(DocshellError, match="no earlier revision"):
        project.roll_back()
    with pytest.raises(DocshellError, match=f"retains: {project.open().head()}"):
        project.roll_back("abc")


def test_revision_that_has_lost_a_chunk_is_not_served_again(project):
    tree = project.tree()
    project.sync({"/a.md": page("bad")})
    project.records.delete(tree.chunk_set.collections[0], tree.pages["/a.md"].chunks, 2**62)
    with pytest.raises(DocshellError, match="lost chunks"):
        project.roll_back()
