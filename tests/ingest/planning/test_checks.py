from contextlib import contextmanager
from dataclasses import replace

import pytest

from ingest.planning import draft
from store.errors import DocshellError
from tests.support.syncing import page, pages
from tests.support.websites import website

FOUR = pages("a", "b", "guide/c", "guide/d")


@pytest.fixture(autouse=True)
def synced(project):
    project.sync(FOUR)


@pytest.fixture
def unreadable(monkeypatch):
    """Names of files that fail to read. Permissions would not stop root."""
    names, fetch = set(), draft.fetch

    @contextmanager
    def failing(*args, **options):
        def read(name):
            if name in names:
                raise PermissionError(13, "Permission denied")
            return files.read(name)

        with fetch(*args, **options) as files:
            yield replace(files, read=read)

    monkeypatch.setattr(draft, "fetch", failing)
    return names


def second_source(project, texts, mount):
    folder = project.docs.parent / "other"
    folder.mkdir()
    for path, text in texts.items():
        (folder / path[1:]).write_text(text)
    project.tables["sources"].append({"location": str(folder), "mount": mount})
    project.sync()
    return folder


def test_removing_over_half_needs_force_and_half_does_not(project):
    project.remove("/guide", "/b.md")
    for flags in {}, {"dry_run": True}, {"rebuild": True}:
        with pytest.raises(DocshellError, match=r"remove 3 of 4 pages.*--force"):
            project.sync(**flags)
    assert project.served() == FOUR
    assert len(project.sync(pages("b")).removed) == 2
    project.remove("/a.md", "/b.md")
    assert len(project.sync(pages("z"), force=True).removed) == 2


def test_moves_do_not_count_even_with_edits(project):
    project.sync({"/a.md": page("a", 4)})
    project.remove("/a.md", "/b.md", "/guide")
    edited = {f"/new{path}": f"{text}\nEdited.\n" for path, text in FOUR.items() if path != "/a.md"}
    project.sync({**edited, "/renamed.md": page("a", 5)})
    project.tables["sources"][0]["mount"] = "docs/"
    assert len(project.sync().removed) == 4
    assert "/docs/renamed.md" in project.served()


def test_one_copy_does_not_excuse_the_loss_of_many(project):
    project.sync({f"/copies/{n}.md": page("same") for n in range(8)})
    project.remove("/copies")
    with pytest.raises(DocshellError, match="remove 7 of 12"):
        project.sync({"/one.md": page("same")})


def test_empty_source_needs_force(project):
    project.remove("/a.md", "/b.md", "/guide")
    with pytest.raises(DocshellError, match=r"No pages in .*docs.*--force"):
        project.sync()
    assert project.served() == FOUR
    project.sync(force=True)
    assert project.served() == {}


@pytest.mark.parametrize("mount", ["/", "/other"])
def test_empty_source_is_noticed_beside_a_full_one(project, mount):
    (second_source(project, pages("x"), mount) / "x.md").unlink()
    with pytest.raises(DocshellError, match=r"No pages in .*other"):
        project.sync()


def test_source_that_loses_most_of_its_pages_is_noticed_beside_a_larger_one(project):
    project.write(pages(*(f"more{n}" for n in range(10))))
    folder = second_source(project, pages(*"0123456789"), "/other")
    for n in range(6):
        (folder / f"{n}.md").unlink()
    with pytest.raises(DocshellError, match="6 of 10 pages under /other"):
        project.sync()


def test_unreachable_source_stops_the_sync_and_force_keeps_its_pages(project):
    folder = second_source(project, pages("x"), "/other")
    folder.rename(folder.with_name("away"))
    with pytest.raises(DocshellError, match="No docs at"):
        project.sync(pages("e"))
    assert "/e.md" not in project.served()
    report = project.sync(force=True)
    assert (report.added, report.removed, report.problems[0].path) == (["/e.md"], [], "/other")


def test_force_does_not_take_the_only_source_being_down_for_a_deletion(project):
    project.docs.rename(project.docs.with_name("away"))
    with pytest.raises(DocshellError, match="No docs at"):
        project.sync(force=True)
    assert project.served() == FOUR


@pytest.mark.parametrize("flags", [{}, {"rebuild": True}])
def test_unreadable_page_is_named_and_keeps_its_last_version(project, unreadable, flags):
    unreadable.add("a.md")
    report = project.sync({"/a.md": page("lost"), "/b.md": page("new")}, **flags)
    assert [problem.path for problem in report.problems] == ["/a.md"]
    assert project.served() == {**FOUR, "/b.md": page("new")}
    assert project.open().status()["problems"][0]["path"] == "/a.md"
    unreadable.clear()
    assert project.sync().changed == ["/a.md"]


@pytest.mark.parametrize("rules", [{"/guide/*": ["a"]}, {"/guide": ["a"], "/guide/": ["b"]}])
def test_pattern_or_doubled_rule_is_refused(project, rules):
    project.tables["access"] = rules
    with pytest.raises(ValueError, match="/guide"):
        project.settings()


def test_sync_of_folders_alone_does_not_clear_the_error_of_a_remote_source(project):
    with website({"/llms.txt": "- [X](/x.md)\n", "/x.md": page("x")}) as site:
        project.tables["sources"].append({"location": f"{site.url}/llms.txt", "mount": "/web"})
        project.sync()
        site.pages.clear()
        with pytest.raises(DocshellError):
            project.sync()
        assert project.sync(pages("e"), local=True).added == ["/e.md"]
    assert "llms.txt" in project.open().status()["last_error"]["message"]
