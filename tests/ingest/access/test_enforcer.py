from concurrent.futures import ThreadPoolExecutor

import pytest

from ingest.access import enforcer
from ingest.settings import IngestSettings
from ingest.sync import Syncer
from store.errors import DocshellError
from tests.support.site import eventually
from tests.support.syncing import page, pages

SITE = pages("a", "b", "internal/c", "internals")
OPEN = {"/a.md", "/b.md", "/internals.md"}
STAFF = {"/internal": ["staff"]}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(enforcer, "RECHECK_SECONDS", 0.01)


def test_longest_rule_wins_and_a_page_must_meet_its_own_groups_too(project):
    project.tables["access"] = {"/": ["customer"], "/a.md": ["public"], "/b.md": [], **STAFF}
    project.sync({**SITE, "/internal/pay.md": f"---\ngroups: [hr]\n---\n{page('pay')}"})
    assert set(project.served()) == {"/a.md"}
    assert set(project.served("customer", "hr")) == {"/a.md", "/internals.md"}
    assert set(project.served("staff")) == {"/a.md", "/internal/c.md"}
    assert "/internal/pay.md" in project.served("staff", "hr")


@pytest.mark.parametrize("trouble", ["source", "embedder", "refusal"])
def test_rule_takes_effect_although_the_sync_fails(project, trouble):
    project.sync(SITE)
    project.write({"/a.md": page("new")})
    if trouble == "source":
        project.docs.rename(project.docs.with_name("away"))
    elif trouble == "embedder":
        project.embedder.status = 401
    else:
        project.remove("/b.md", "/internal", "/internals.md")
    project.tables["access"] = STAFF
    with pytest.raises(DocshellError):
        project.sync()
    assert set(project.served()) == OPEN
    assert project.served("staff").keys() == SITE.keys()
    assert project.notices[-1] == project.open().head()


@pytest.mark.parametrize("how", ["groups: [staff]", "draft: true", "move"])
def test_page_that_the_source_restricts_is_hidden_although_the_embedder_is_down(project, how):
    project.tables["access"] = STAFF
    project.sync(SITE)
    project.embedder.status = 401
    if how == "move":
        project.move("/b.md", "/internal/b.md")
    else:
        project.write({"/b.md": f"---\n{how}\n---\n{SITE['/b.md']}"})
    with pytest.raises(DocshellError):
        project.sync({"/a.md": page("new")})
    assert set(project.served()) == OPEN - {"/b.md"}


def test_page_that_includes_a_newly_restricted_file_is_hidden_with_it(project):
    including = 'import Secret from "/internal/secret.mdx";\n\n# Open\n\n<Secret />\n'
    project.sync({**SITE, "/open.mdx": including, "/internal/secret.mdx": "Swordfish.\n"})
    assert "Swordfish" in project.served()["/open.mdx"]
    project.tables["access"] = STAFF
    project.docs.rename(project.docs.with_name("away"))
    with pytest.raises(DocshellError):
        project.sync()
    assert "Swordfish" not in str(project.served())


def test_changed_rule_is_reported_logged_once_and_can_be_undone(project):
    project.sync(SITE)
    project.tables["access"] = STAFF
    assert project.sync().changed == ["/internal/c.md"]
    assert [entry["reason"] for entry in project.open().log()] == ["hide", "sync"]
    project.tables["access"] = {"/internal": ["hr"]}
    project.sync()
    assert (set(project.served("staff")), project.served("hr")) == (OPEN, SITE)
    project.tables["access"] = {}
    project.sync()
    assert project.served() == SITE


def test_rule_does_not_wait_for_a_sync_that_is_embedding(project):
    project.sync(SITE)
    project.write(pages("internal/new"))
    with project.stuck_sync():
        project.tables["access"] = STAFF
        eventually(lambda: set(project.served()) == OPEN)
    assert set(project.served()) == OPEN
    assert "/internal/new.md" in project.served("staff")


def test_rule_does_not_wait_for_the_lock_and_its_holder_does_not_undo_it(project):
    project.sync(SITE)
    project.write(pages("internal/new"))
    strict = IngestSettings(**project.tables, access=STAFF)
    other = Syncer(project.data, lambda: strict, opener=project.open)
    other.stop()
    with project.stuck_sync(), ThreadPoolExecutor() as pool:
        assert "stopped" in str(pool.submit(other.run).exception())
        assert set(project.served()) == OPEN
    assert set(project.served()) == OPEN
    assert "/internal/new.md" in project.served("staff")


def test_rule_reaches_the_preview_of_the_first_sync(project):
    project.write(SITE)
    public = []
    syncer = project.new_syncer(
        preview=lambda shown, _: public.append({each.path for each in shown if not each.access})
    )
    with project.stuck_sync(syncer):
        project.tables["access"] = STAFF
        eventually(lambda: public == [set(SITE), OPEN])
    assert set(project.served()) == OPEN
