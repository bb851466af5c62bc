"""Which pages and which store a command ends up with, when the config or its place changes."""

import shutil
import zipfile
from pathlib import Path

import pytest

from docshell.config.loading import load_config
from ingest.sync import Syncer
from store.errors import DocshellError
from store.store import open_store
from tests.support.embeddings import embedding_server
from tests.support.site import write_pages
from tests.support.syncing import page, pages

FILES = pages("docs/a", "docs/b", "docs/secret", "docs/hr/pay", "docs/hr/leave", "docs/notes/x")
RULE = '[access]\n"/hr" = ["hr"]\n'
DOCS = '[[sources]]\nlocation = "docs"\n'


@pytest.fixture(scope="module")
def embedder():
    with embedding_server() as server:
        yield server


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, embedder):
    monkeypatch.setenv("DOCSHELL_EMBEDDING", embedder.settings.model_dump_json())
    write_pages(tmp_path / "project", FILES)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def write(text):
    Path("docshell.toml").write_text(text)


def sync(source=None, config=None):
    config = config or load_config(source=source, lenient=True)
    report = Syncer(config.data, config.readable).run()
    config.remember()
    return report


def public(source=None, config=None):
    """The names of the pages that anyone may read."""
    config = config or load_config(source=source, lenient=True)
    store = open_store(config.store, config.data)
    stored = store.tree(store.head()).pages if store.head() else {}
    return {Path(path).stem for path, each in stored.items() if not each.access}


@pytest.mark.parametrize("source", ["docs", ".", "docs/hr", "docs/notes"])
@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize(
    "toml",
    [
        'location = "."\nexclude = ["docs/secret.md", "notes/"]\n[access]\n"/docs/hr" = ["hr"]',
        f'location = "."\nroot = "docs"\nexclude = ["/secret.md", "/notes"]\n{RULE}',
        'location = "docs"\nmount = "/m"\ninclude = ["/?.md", "hr"]\n[access]\n"/m/HR" = ["hr"]',
    ],
    ids=["from above", "root", "mount and include"],
)
def test_source_keeps_the_restrictions_of_a_config_that_covers_it(
    home, monkeypatch, toml, elsewhere, source
):
    write(f"[[sources]]\n{toml}")
    if elsewhere:
        (home.parent / "elsewhere").mkdir()
        monkeypatch.chdir(home.parent / "elsewhere")
    location = str(home / source)
    if source == "docs/notes":
        with pytest.raises(DocshellError, match="No pages"):
            sync(location)
    else:
        sync(location)
    assert public(location) == (set() if "/" in source else {"a", "b"})


def test_another_projects_config_gives_restrictions_only_and_its_slips_count(home, monkeypatch):
    write(f'{DOCS}{RULE}[[models]]\nname = "theirs"\n[store]\nurl = "http://localhost:1"')
    monkeypatch.chdir(home.parent)
    config = load_config(source="project")
    assert (config.models, config.store.url) == ((), None)
    (home / "docshell.toml").write_text(DOCS + RULE.replace("/hr", "/rh"))
    for source in "project", "project/docs/hr":
        with pytest.raises(DocshellError, match="matches no page"):
            sync(source)


@pytest.mark.parametrize("source", [".", "docs", "docs/archive"])
@pytest.mark.parametrize("pattern", ["notes", "docs/notes/**"])
def test_source_does_not_get_around_an_exclusion_whose_folder_was_renamed(home, source, pattern):
    write(f'[[sources]]\nlocation = "."\nexclude = ["{pattern}"]')
    (home / "docs/notes").rename(home / "docs/archive")
    with pytest.raises(DocshellError, match="matches no file"):
        sync(source)


def test_a_folder_of_projects_keeps_the_restrictions_of_each(home, monkeypatch):
    write(f'{DOCS}exclude = ["secret.md", "notes"]\n{RULE}')
    (home.parent / "link").symlink_to(home / "docs")
    monkeypatch.chdir(home.parent)
    sync(".")
    assert public(".") == {"a", "b"}


def test_rules_for_the_configured_source_do_not_stop_a_trial(home):
    write(DOCS + RULE)
    write_pages(home, pages("other/z"))
    assert sync("other").added == ["/z.md"]


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize("toml", [RULE, f'{DOCS}exclude = ["hr"]'])
@pytest.mark.parametrize("left", ["", "# [access]\n[ui]\n", None])
def test_emptied_config_opens_nothing(toml, left, running):
    write(toml)
    config = load_config(source="docs")
    sync(config=config)
    Path("docshell.toml").unlink() if left is None else write(left)
    config = config if running else load_config(source="docs")
    with pytest.raises(DocshellError):
        sync(config=config)
    assert "pay" not in public(config=config)
    write("[access]")
    sync("docs")
    assert "pay" in public("docs")


@pytest.mark.parametrize("running", [False, True])
@pytest.mark.parametrize(
    "typo", ["[server]\nprot = 1\n", "[ui\n", '[ui]\nname = "open\n', '"/x/*" = ["a"]\n', "oops\n"]
)
def test_mistake_in_the_config_is_reported_and_hiding_goes_on(home, typo, running):
    write(DOCS + RULE)
    config = load_config()
    sync(config=config)
    write(f'{DOCS}exclude = ["notes"]\n{RULE}"/secret.md" = [\n  "staff",\n]\n{typo}')
    write_pages(home / "docs", {"a.md": f"---\ngroups: [x]\n---\n{page('a')}", **pages("new")})
    with pytest.raises(DocshellError, match=r"docshell\.toml"):
        sync(config=config if running else None)
    assert public(config=config) == {"b"}
    assert (
        "docshell.toml" in open_store(config.store, config.data).status()["last_error"]["message"]
    )


@pytest.mark.parametrize("how", [shutil.move, shutil.copytree])
@pytest.mark.parametrize(("source", "named"), [("docs", True), ("docs", False), (".", True)])
def test_moved_project_keeps_its_store_and_conversations(home, monkeypatch, how, source, named):
    sync(source)
    (load_config().data / "conversations.sqlite").write_text("mine")
    monkeypatch.chdir(how(home, home.with_name("renamed")))
    assert sync(source if named else None).added == []
    assert load_config().sources[0].location == str(Path(source).resolve())
    assert (load_config().data / "conversations.sqlite").read_text() == "mine"


def test_site_of_a_deleted_folder_is_not_given_to_other_docs(home):
    sync("docs")
    shutil.rmtree("docs")
    write_pages(home, pages("other/docs/z"))
    assert sync("other/docs").removed == []


def test_pages_that_version_0_1_held_stay_closed_also_after_a_move(home):
    """It synced `docs` in another place, then held /internal -> /team and /hr/pay.md -> /pay.md."""
    shutil.rmtree("docs")
    zipfile.ZipFile(Path(__file__).parents[1] / "format-1-holds.zip").extractall(home)
    rules = f'{RULE}"/internal" = ["staff"]\n'
    write(rules)
    write_pages(home / "docs", pages("team/later"))
    with pytest.raises(DocshellError, match='Did you mean "/team"'):
        sync()
    assert public() == {"a", "b", "c"}
    for fixed in f'{rules}[sync]\nupcoming = ["/internal"]', rules.replace("internal", "team"):
        write(fixed)
        assert sync().pages == 7
        assert public() == {"a", "b", "c"}
