"""A slip in `exclude` publishes nothing."""

import re
import tomllib

import pytest

from store.errors import DocshellError
from tests.support.site import write_pages
from tests.support.syncing import pages
from tests.support.websites import website

SITE = pages("a", "b", "c", "old/plan")
OPEN = {"/a.md", "/b.md", "/c.md"}


def exclude(project, *patterns):
    project.tables["sources"][0]["exclude"] = patterns


@pytest.mark.parametrize("typed", ["olld", "something-else/**", "*.ol"])
def test_mistyped_pattern_adds_nothing_but_deletions_go_on(project, typed):
    exclude(project, "old")
    project.sync(SITE)
    exclude(project, typed)
    project.remove("/c.md")
    for force in False, True:
        with pytest.raises(DocshellError, match=r'matches no file.*Did you mean "old"'):
            project.sync(force=force)
    assert set(project.served()) == OPEN - {"/c.md"}


@pytest.mark.parametrize(
    "typed", ["olld", "odl/", "./old", "docs/old", "old/plan", "old\\plan.md", "/**/olld"]
)
def test_slip_is_refused_on_a_first_sync_too(project, typed):
    exclude(project, typed)
    with pytest.raises(DocshellError, match='Did you mean "old'):
        project.sync(SITE)
    assert project.served() == {}


@pytest.mark.parametrize("typed", ["*-darft.md", "**/*-drafts.*"])
def test_slip_in_a_pattern_for_a_kind_of_file_is_refused(project, typed):
    exclude(project, typed)
    with pytest.raises(DocshellError, match='Did you mean "b-draft'):
        project.sync(pages("a", "b-draft"))


@pytest.mark.parametrize(("pattern", "left"), [("old", ".DS_Store"), ("old/*.md", "a.png")])
def test_renamed_folder_stays_out(project, pattern, left):
    exclude(project, pattern)
    project.sync(SITE)
    project.move("/old", "/archive")
    project.write({f"/old/{left}": ""})
    with pytest.raises(DocshellError, match='Did you mean "archive"'):
        project.sync()
    assert set(project.served()) == OPEN


def test_slip_does_not_let_a_page_inline_an_excluded_file(project):
    exclude(project, "keys.py")
    project.sync({**SITE, "/d.md": "# D\n\n{* keys.py *}", "/keys.py": "swordfish"})
    exclude(project, "key.py")
    with pytest.raises(DocshellError, match="matches no file"):
        project.sync()
    assert "swordfish" not in str(project.served())


@pytest.mark.parametrize("how", ["removed", "upcoming"])
def test_owner_may_lift_an_exclusion(project, how):
    exclude(project, "old", "*.tmp")
    project.sync(SITE)
    exclude(project, "*.tmp", *["olld/"] * (how == "upcoming"))
    project.tables["sync"] = {"upcoming": ["olld"]}
    project.sync()
    assert project.served() == SITE


def test_pattern_may_name_a_kind_of_file_or_what_many_projects_have(project):
    usual = "**/node_modules", "_build/**", "CHANGELOG.md", ".cache/", "guide/dist", "vendor/guide"
    exclude(project, *usual, "*.draft.md", "guide/**/*.tmp", "_*", "*~", "test_*.py")
    assert project.sync(pages("guide/y", "b.draft")).warnings == []
    project.move("/b.draft.md", "/b.md")
    assert project.sync().added == ["/b.md"]


@pytest.mark.parametrize(
    "pattern", ["old", "/old/", "old/**", "**/old/**", "old/*.md", "ol*/", "old/plan.md"]
)
def test_renamed_folder_stays_out_without_a_store(project, pattern):
    exclude(project, pattern, "gone/")
    with pytest.raises(DocshellError, match="matches no file") as refusal:
        project.sync(pages("a", "archive/plan"))
    assert project.served() == {}
    project.tables["sync"] = tomllib.loads(re.search(r"upcoming = .*?\]", str(refusal.value))[0])
    assert project.sync().warnings == []


def test_pattern_that_misses_a_page_which_is_already_served_is_refused(project):
    project.sync(SITE)
    exclude(project, "archive")
    with pytest.raises(DocshellError, match=r'Did you mean "old"'):
        project.sync()


def test_pattern_that_a_working_site_always_had_idle_is_only_a_warning(project, monkeypatch):
    exclude(project, "drafts/**")
    with monkeypatch.context() as patch:  # A store of format 1 has no note of the patterns.
        patch.setattr("ingest.planning.draft.exclude_checks", lambda *_: [])
        project.sync(SITE)
    assert 'upcoming = ["drafts"]' in project.sync().warnings[0]
    assert project.sync(pages("d")).added == ["/d.md"]


def test_pattern_must_match_in_each_source_that_has_it(project, tmp_path):
    write_pages(tmp_path / "more", pages("d", "archive/plan"))
    exclude(project, "old")
    project.tables["sources"].append({"location": str(tmp_path / "more"), "exclude": ["old"]})
    with pytest.raises(DocshellError, match='Did you mean "archive"'):
        project.sync(SITE)


def test_website_has_the_same_refusal(project):
    site = {"/": '<h1>Home</h1><a href="old/a.html">a</a>', "/old/a.html": "<h1>A</h1>"}
    with website(site) as served:
        project.tables["sources"] = [{"location": served.url}]
        for pattern in "old", "old/a.html":
            exclude(project, pattern)
            project.sync()
        exclude(project, "olld")
        with pytest.raises(DocshellError, match="matches no file"):
            project.sync()
    assert set(project.served()) == {"/index.html"}


@pytest.mark.parametrize("pattern", ["old/", "Old/**", "OLD/*.md"])
def test_pattern_covers_any_letter_case(project, pattern):
    exclude(project, pattern, "CHANGELOG.md", "[A-Z]*.md")
    project.sync(SITE | pages("Old/b", "changelog", "CHANGELOG", "TODO"))
    assert set(project.served()) == OPEN | {"/changelog.md"}


def test_negated_include_covers_any_letter_case(project):
    project.tables["sources"][0]["include"] = ["*.md", "!old/", "old/kept.md"]
    project.sync(SITE | pages("Old/b", "old/kept"))
    assert set(project.served()) == OPEN | {"/old/kept.md"}


@pytest.mark.parametrize("pattern", ["old", "**/old/**", "**/old/*.md"])
@pytest.mark.parametrize("is_meant", [False, True])
def test_renaming_one_of_two_folders_publishes_nothing(project, pattern, is_meant):
    exclude(project, pattern)
    project.sync(SITE | pages("x/a", "x/old/b"))
    project.move("/x/old", "/x/new")
    for _ in range(2):
        with pytest.raises(DocshellError, match=r'hid "x/old".*now "x/new"') as refusal:
            project.sync()
        assert set(project.served()) == OPEN | {"/x/a.md"}
    if is_meant:
        fix = re.search(r"upcoming = .*?\]", str(refusal.value))[0]
        project.tables["sync"] = tomllib.loads(fix)
    else:
        exclude(project, pattern, "x/new")
    assert project.sync(pages("d")).added == ["/d.md", *["/x/new/b.md"] * is_meant]


def test_one_of_two_folders_may_be_deleted_or_move_with_its_parent(project):
    exclude(project, "old")
    project.sync(SITE | pages("x/a", "x/old/b"))
    project.move("/x", "/y")
    assert project.sync().added == ["/y/a.md"]
    project.remove("/y/old/b.md")
    project.sync()
    assert project.sync(pages("d")).added == ["/d.md"]
