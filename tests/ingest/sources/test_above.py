"""A docs folder is read as it is when the source is the whole repository."""

import json

import pytest
from git import Repo

from ingest.render.renderer import Renderer
from ingest.settings import SourceSettings
from ingest.sources.folder import read_folder
from tests.ingest.render.support import everything, rules

HIDDEN = {"navigation": {"groups": [{"hidden": True, "pages": ["docs/b"]}]}}
CASCADE = '[[cascade]]\ndraft = true\n[cascade.target]\npath = "/b"'


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "repo/.git").mkdir(parents=True)
    return tmp_path / "repo"


@pytest.fixture
def render(cache):
    renderer = Renderer(cache)

    def render_folder(folder, root="", access=None, known=None):
        source = SourceSettings(location=str(folder)), read_folder(str(folder), root)
        return renderer.render([source], rules(access), known or {})

    return render_folder


@pytest.mark.parametrize(
    ("folder", "hidden", "configs"),
    [
        ("docs", "b.md", {"mkdocs.yml": "site_url: https://x.test\nexclude_docs: /b.md"}),
        ("docs/sub", "b.md", {"mkdocs.yml": "draft_docs: sub/b.md"}),
        ("docs", "b.md", {"mkdocs.yml": "INHERIT: a/b/c.yml", "a/b/c.yml": "draft_docs: b.md"}),
        ("docs", "b.md", {"site/mkdocs.yml": "docs_dir: ../docs\nexclude_docs: b.md"}),
        ("docs", "b.md", {".mintignore": "docs/b.md"}),
        ("docs", "b.md", {"docs.json": '{"$ref": "a/b/c.json"}', "a/b/c.json": json.dumps(HIDDEN)}),
        ("content", "b.md", {"hugo.toml": CASCADE}),
        ("content", "b.md", {"config/_default/hugo.toml": CASCADE}),
        (
            "content/sub",
            "b.md",
            {
                "hugo.toml": "",
                "content/_index.md": "---\ncascade: {draft: true, target: {path: /sub/b}}\n---",
            },
        ),
        ("docs", "_b.md", {"website/docusaurus.config.js": "url: 'https://x.test'"}),
        ("docs", "b.md", {"docs/.vitepress/config.ts": "export default {srcExclude: ['b.md']}"}),
        ("docs/sub", "b.md", {"docs/.vitepress/config.js": "x({srcExclude: ['sub/b.md']})"}),
        ("docs/sub", "b.md", {"docs/conf.py": "exclude_patterns = ['sub/b.md']"}),
    ],
)
def test_config_outside_the_folder_applies(repo, write, render, folder, hidden, configs):
    write(repo, {f"{folder}/a.md": "A", f"{folder}/{hidden}": "secret", **configs})
    alone, whole = render(repo / folder), render(repo, folder)
    assert list(alone.pages) == ["/a.md"]
    assert (alone.pages["/a.md"].url, alone.left_out) == (whole.pages["/a.md"].url, whole.left_out)
    assert not alone.problems


def test_edit_to_the_config_is_seen_and_a_broken_one_holds_pages_back(tmp_path, write, render):
    docs = write(tmp_path / "no-git", {"mkdocs.yml": "", "docs/a.md": "", "docs/b.md": ""}) / "docs"
    known = render(docs).pages
    write(docs.parent, {"mkdocs.yml": "exclude_docs: b.md"})
    assert list(render(docs, known=known).pages) == ["/a.md"]
    write(docs.parent, {"mkdocs.yml": "exclude_docs: [b.md"})
    assert render(docs).pages == {}


def test_includes_stay_inside_the_folder(repo, write, render):
    names = ["../mkdocs.yml", "mkdocs.yml", "/mkdocs.yml", "../x.md", "x.md", "in.md"]
    page = "\n".join(f'--8<-- "{name}"' for name in names)
    write(repo, {"mkdocs.yml": "a: secret", "x.md": "secret", "docs/a.md": page})
    write(repo, {"docs/in.md": "inside"})
    text = everything(render(repo / "docs"))
    assert "inside" in text
    assert "secret" not in text


def test_config_of_other_folders_is_passed_over(repo, write, render):
    write(repo.parent, {".mintignore": "*"})
    write(repo, {"mkdocs.yml": "docs_dir: src", "docs/_a.html": "A", "web/docs/b.md": ""})
    write(repo, {"web/docusaurus.config.js": ""})
    assert list(render(repo / "docs").pages) == ["/_a.html"]


def test_site_built_under_its_sources_is_read(repo, write, render):
    write(repo, {"conf.py": "exclude_patterns = ['_build']", "_build/html/a.html": "A"})
    assert list(render(repo / "_build/html").pages) == ["/a.html"]


def test_link_is_no_more_open_than_its_target(repo, write, render):
    write(repo, {"staff/a.md": "A", ".env": "B", "c.md": "C", ".mintignore": "/c.md"})
    write(repo, {"page.md": '--8<-- "1.md"'})
    for link, target in {"1.md": "staff/a.md", "2.md": ".env", "3.md": "c.md"}.items():
        (repo / link).symlink_to(target)
    pages = render(repo, access={"/staff": ["staff"]}).pages
    assert [path for path, page in pages.items() if not page.access] == ["/page.md"]
    assert (pages["/1.md"].includes, pages["/page.md"].includes) == (("/staff/a.md",), ())


@pytest.mark.parametrize("ref", [None, "HEAD"])
def test_generators_dot_folders_are_read_but_hold_no_pages(repo, write, opened, cache, ref):
    unread = [".vitepress/dist/c.md", ".vitepress/cache/c.md", ".vitepress/.env", ".gitbook/c.md"]
    parts = [".gitbook/includes/c.md", ".vitepress/c.md", ".snippets/c.md"]
    files = dict.fromkeys([*unread, "b.md", ".snippets/unused.md"], "secret")
    files |= {name: f"# Part {n}" for n, name in enumerate(parts)}
    files |= {".vitepress/config.mts": "export default {srcExclude: ['b.md']}"}
    files |= {"a.md": "\n\n".join(f'{{% include "{name}" %}}' for name in parts + unread)}
    write(repo, files | {".snippets/mkdocs.yml": "docs_dir: .."})
    (repo / "link.md").symlink_to(".snippets/unused.md")
    git = Repo.init(repo)
    git.index.add([*files, ".snippets/mkdocs.yml", "link.md"])
    git.index.commit("Add the docs")
    with opened(repo, ref=ref) as found:
        sources = [(SourceSettings(location=str(repo)), found)]
        rendering = Renderer(cache).render(sources, rules(), {})
    assert (list(rendering.pages), rendering.survey.generators) == (["/a.md"], {"/": "VitePress"})
    assert all(f"Part {n}" in everything(rendering) for n in range(3))
    assert "secret" not in everything(rendering)
