"""A slip in `exclude` publishes nothing."""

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
    "typed", ["olld", "odl/", "Old/**", "./old", "docs/old", "old/plan", "old\\plan.md", "/**/olld"]
)
def test_slip_is_refused_on_a_first_sync_too(project, typed):
    exclude(project, typed)
    with pytest.raises(DocshellError, match='Did you mean "old'):
        project.sync(SITE)
    assert project.served() == {}


def test_renamed_folder_stays_out(project):
    exclude(project, "old")
    project.sync(SITE)
    project.move("/old", "/archive")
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


def test_pattern_may_name_what_is_only_sometimes_there(project):
    exclude(project, "node_modules", "*.draft.md", "version-1.1", "guide/x.md", "vendor/guide")
    project.sync(pages("version-1.2/a", "guide/y", "b.draft"))
    project.move("/b.draft.md", "/b.md")
    assert project.sync().added == ["/b.md"]


def test_pattern_need_only_match_in_one_source_of_a_mount(project, tmp_path):
    write_pages(tmp_path / "more", pages("d"))
    exclude(project, "old")
    project.tables["sources"].append({"location": str(tmp_path / "more"), "exclude": ["old"]})
    project.sync(SITE)
    assert project.sync(pages("e")).added == ["/e.md"]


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
