"""A slip in [access] publishes nothing."""

import pytest

from ingest.access.narrowing import under_policy
from ingest.access.policy import Policy
from store.errors import DocshellError
from store.page import Page
from tests.support.syncing import page, pages

SITE = pages("a", "b", "Team/plan", "Team")
OPEN = {"/a.md", "/b.md"}


@pytest.mark.parametrize("synced_before", [False, True])
@pytest.mark.parametrize(
    "key",
    [
        "/team",
        "TEAM/",
        "docs/Team",
        "./docs/team",
        "{docs}/Team",
        "https://example.com/manual/Team/",
        "http://localhost:8000/Team/index.html",
    ],
)
def test_rule_is_read_as_it_was_plainly_meant(project, key, synced_before):
    project.tables["sources"][0]["site_url"] = "https://example.com/manual"
    project.sync(SITE) if synced_before else project.write(SITE)
    project.tables["access"] = {key.format(docs=project.docs): ["staff"]}
    assert project.sync().warnings == []
    assert set(project.served()) == OPEN
    assert project.served("staff") == SITE
    assert project.sync().changed == []


def test_folder_named_like_the_source_is_taken_as_written(project):
    project.tables["access"] = {"/docs": ["staff"]}
    project.sync(pages("a", "docs/b"))
    assert set(project.served()) == {"/a.md"}


def test_loose_reading_opens_nothing(project):
    project.tables["access"] = {"/": ["staff"], "/team": ["public"], "/a": ["public"]}
    project.sync(SITE)
    assert project.served() == {}


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize(("key", "nearest"), [("/Taem", "/Team"), ("/plan.md", "/Team/plan.md")])
def test_rule_that_matches_nothing_refuses_the_first_sync_and_its_preview(
    project, key, nearest, force
):
    project.tables["access"], previews = {key: ["staff"]}, []
    project.write(SITE)
    with pytest.raises(DocshellError, match=f'Did you mean "{nearest}".*upcoming'):
        project.new_syncer(preview=lambda *shown: previews.append(shown)).run(force=force)
    assert (project.served("staff"), previews) == ({}, [])
    assert key in project.open().status()["last_error"]["message"]


def test_misspelt_rule_adds_and_opens_nothing_but_deletions_go_on(project):
    project.tables["access"] = {"/Team": ["staff"]}
    project.sync(SITE)
    project.tables["access"] = {"/Taem": ["staff"]}
    project.remove("/b.md")
    with pytest.raises(DocshellError, match="matches no page"):
        project.sync(pages("Team/new"))
    assert set(project.served()) == {"/a.md"}
    assert "/Team/new.md" not in project.served("staff")


@pytest.mark.parametrize("slip", ["typo", "rename", "no table"])
def test_slip_does_not_let_an_open_page_inline_a_restricted_file(project, slip):
    including = 'import Secret from "/internal/secret.mdx";\n\n# Open\n\n<Secret />\n'
    project.tables["access"] = {"/internal": ["staff"]}
    project.sync({**SITE, "/open.mdx": including, "/internal/secret.mdx": "Swordfish.\n"})
    if slip == "rename":
        project.move("/internal", "/crew")
        project.write({"/open.mdx": including.replace("internal", "crew")})
    elif slip == "typo":
        project.tables["access"] = {"/intrenal": ["staff"]}
    else:
        del project.tables["access"]
    with pytest.raises(DocshellError, match="no page is added"):
        project.sync()
    assert "Swordfish" not in str(project.served())


def test_rule_may_wait_for_its_folder(project):
    project.tables |= {"access": {"/roadmap": ["staff"]}, "sync": {"upcoming": ["roadmap/"]}}
    assert project.sync(SITE).warnings == []
    project.sync(pages("roadmap/q3"))
    assert project.served() == SITE


def test_rule_for_an_excluded_folder_and_a_public_one_only_warn(project):
    project.tables["sources"][0]["exclude"] = ["Team/"]
    project.tables["access"] = {"/Team/other.md": ["staff"], "/gone": ["public"]}
    assert len(project.sync(SITE).warnings) == len(project.open().status()["warnings"]) == 2


@pytest.mark.parametrize("how", ["empty table", "force"])
def test_rules_go_only_when_the_owner_says_so(project, how):
    project.tables["access"] = {"/Team": ["staff"]}
    project.sync(SITE)
    del project.tables["access"]
    for _ in range(2):
        with pytest.raises(DocshellError, match=r"no \[access\] table"):
            project.sync()
    assert set(project.served()) == OPEN
    project.tables |= {"access": {}} if how == "empty table" else {}
    project.sync(force=how == "force")
    assert project.served() == SITE


@pytest.mark.parametrize(
    ("key", "hidden"),
    [
        ("/hr", {"/hr/pay.md", "/hr/pay.de.md", "/fr/hr/pay.md", "/v1/hr/pay.md"}),
        ("/fr", {"/fr/hr/pay.md"}),
        ("/v1/hr", {"/v1/hr/pay.md"}),
    ],
)
def test_rule_for_a_stored_page_covers_its_translations_and_old_versions(key, hidden):
    paths = "/hr/pay.md", "/hr/pay.de.md", "/fr/hr/pay.md", "/v1/hr/pay.md"
    stored = {path: Page(path, "", (), family="pay", archived="v1" in path) for path in paths}
    applied = under_policy(stored, Policy({key: ("hr",)}), stored.values())
    assert {path for path in paths if applied[path].access} == hidden


def test_old_version_is_hidden_although_the_source_is_down(project):
    project.sync({"/v2/pay.md": page("new pay"), "/v1/pay.md": page("old pay"), **pages("a")})
    project.tables["access"] = {"/v2/pay.md": ["hr"]}
    project.docs.rename(project.docs.with_name("away"))
    with pytest.raises(DocshellError):
        project.sync()
    assert set(project.served()) == {"/a.md"}


def test_nearest_path_is_never_an_excluded_or_a_ruled_one(project):
    project.tables["sources"][0]["exclude"] = ["internals-old/"]
    project.tables["access"] = {"/internal": ["staff"], "/internet": ["it"]}
    project.write(pages("a", "crew/a", "internals-old/b", "internet/c"))
    with pytest.raises(DocshellError, match='Did you mean "/crew"'):
        project.sync()
