import pytest

from store.errors import DocshellError
from store.format import blobs
from tests.support.records import MemoryRecords
from tests.support.syncing import page, pages

OPEN = {"/a.md", "/b.md", "/guide/c.md"}


@pytest.fixture(autouse=True)
def synced(project):
    project.tables["access"] = {"/internal": ["staff"], "/internal/hr": ["hr"]}
    project.sync(pages("a", "b", "guide/c", "internal/plan", "internal/hr/pay"))


@pytest.mark.parametrize("how", ["rename", "rewrite", "mount"])
def test_renamed_folder_stays_closed_even_in_a_new_store(project, how):
    if how == "mount":
        project.tables["sources"][0]["mount"] = "/manual"
    else:
        project.move("/internal", "/team")
        project.write({"/team/plan.md": page("other")} if how == "rewrite" else {})
    with pytest.raises(DocshellError, match=r'Did you mean "/(team|manual/internal)"'):
        project.sync()
    assert set(project.served()) == OPEN
    assert "/internal/hr/pay.md" in project.served("hr")
    project.records = MemoryRecords()
    with pytest.raises(DocshellError, match="matches no page"):
        project.new_syncer().run()
    assert project.served() == {}


def test_held_page_keeps_its_rule_through_edits_and_further_moves(project):
    project.move("/internal/plan.md", "/team/plan.md")
    assert [problem.path for problem in project.sync().problems] == ["/team/plan.md"]
    project.tables["access"] |= {"/": ["public"]}
    project.sync({"/team/plan.md": page("rewritten")}, rebuild=True)
    project.move("/team", "/crew")
    project.sync()
    assert set(project.served()) == OPEN
    assert set(project.served("staff")) - OPEN == {"/crew/plan.md"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/guide/plan.md", page("internal plan")),
        ("/guide/other.md", page("internal plan", 2)),
        ("/guide/other.md", "# About internal plan\n\nAll new words.\n"),
        ("/a.md", page("internal plan")),
    ],
    ids=["unchanged", "extended", "same title", "over another page"],
)
def test_page_moved_into_an_open_folder_is_held_alone(project, path, text):
    project.remove("/internal/plan.md")
    project.sync({path: text, **pages("guide/new")})
    assert set(project.served()) == {*OPEN, "/guide/new.md"} - {path}
    assert project.served("staff")[path] == text


def test_page_that_comes_back_elsewhere_a_sync_later_is_held(project):
    project.remove("/internal/plan.md")
    project.sync()
    project.sync({"/found.md": page("internal plan")})
    assert set(project.served()) == OPEN


@pytest.mark.parametrize("how", ["force", "rule for it", "rule above", "no rules"])
def test_hold_ends_when_the_owner_says_so(project, how):
    project.move("/internal/plan.md", "/guide/plan.md")
    project.sync()
    project.tables["access"] = {
        "force": project.tables["access"],
        "rule for it": {**project.tables["access"], "/guide/plan.md": ["public"]},
        "rule above": {**project.tables["access"], "/guide": ["public"]},
        "no rules": {},
    }[how]
    project.sync(force=how == "force")
    assert project.sync().problems == []
    assert "/guide/plan.md" in project.served()
    project.move("/guide/plan.md", "/plan.md")
    project.sync()
    assert "/plan.md" in project.served()


def test_stricter_rule_above_does_not_open_a_held_page_to_its_group(project):
    project.move("/internal/plan.md", "/guide/plan.md")
    project.sync()
    project.tables["access"]["/guide"] = ["customer"]
    project.sync()
    assert "/guide/plan.md" not in project.served("customer")


def test_rename_together_with_its_rule_needs_no_hold(project):
    project.move("/internal", "/team")
    project.tables["access"] = {"/team": ["crew"]}
    assert project.sync().problems == []
    assert len(project.served("crew")) == 5


def test_store_that_has_lost_its_holds_does_not_open_the_pages(project):
    project.move("/internal/plan.md", "/plan.md")
    project.sync()
    project.records.delete("tree", blobs.ids([project.open().read_head()[1].carryover]), 2**62)
    with pytest.raises(DocshellError, match="lost its note"):
        project.new_syncer().run()
    assert set(project.served()) == OPEN


def test_rule_meets_a_name_whose_accents_are_written_apart(project):
    project.move("/internal", "/e\u0301quipe")
    project.tables["access"] = {"/\u00e9quipe": ["crew"]}
    assert project.sync().warnings == []
    assert (set(project.served()), len(project.served("crew"))) == (OPEN, 5)
