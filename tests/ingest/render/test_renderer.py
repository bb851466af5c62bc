# ruff: noqa: E501
# A page or a case reads best on one line.

import pytest

from ingest.render.renderer import Renderer
from store.errors import DocshellError
from tests.ingest.render.support import render, rules, source, text

FILES = {
    "mkdocs.yml": "site_url: https://a.example",
    "docs/a.md": '# A\n\n[b](b.md) [c](c.md) {doc}`b`\n\n--8<-- "parts/p.txt"\n--8<-- "parts/q.txt"',
    "docs/b.md": "# B",
    "docs/z.md": "# Z",
    "parts/p.txt": "Part.",
}


@pytest.mark.parametrize("restart", [False, True])
def test_only_an_edited_file_is_read_again(tmp_path, restart):
    renderer = Renderer(tmp_path)
    known = renderer.render([source(FILES, root="docs")], rules(), {}).pages
    reads = []
    edited = source(FILES | {"docs/z.md": "# Z\n\nNew."}, reads, root="docs")
    second = (Renderer(tmp_path) if restart else renderer).render([edited], rules(), known)
    assert [name for name in reads if name != "mkdocs.yml"] == ["docs/z.md"]
    assert second.pages["/a.md"] is known["/a.md"]
    assert set(second.chunks) == set(second.pages["/z.md"].chunks)
    assert [problem.path for problem in second.problems] == ["/a.md"]


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    ("change", "access", "settings"),
    [
        ({"parts/p.txt": "Other."}, None, {}),
        ({"parts/q.txt": "Now there."}, None, {}),
        ({"docs/c.md": "# C"}, None, {}),
        ({"docs/b.md": "# Renamed"}, None, {}),
        ({"docs/b.md": "---\ngroups: a\n---\n# B"}, None, {}),
        ({"docs/fr/a.md": "Le site est pour vous et les autres."}, None, {}),
        ({"mkdocs.yml": "site_url: https://b.example"}, None, {}),
        ({".mintignore": "parts/"}, None, {}),
        ({}, {"/b.md": ["staff"]}, {}),
        ({}, {"/parts": ["staff"]}, {}),
        ({}, {"/a.md": ["staff"]}, {}),
        ({}, None, {"site_url": "https://b.example"}),
        ({}, None, {"exclude": ("b.md",)}),
    ],
)
def test_all_that_shapes_a_page_changes_it_as_a_fresh_run_would(
    tmp_path, restart, change, access, settings
):
    renderer = Renderer(tmp_path)
    known = renderer.render([source(FILES, root="docs")], rules(), {}).pages
    changed = source(FILES | change, root="docs", **settings)
    pages = (
        (Renderer(tmp_path) if restart else renderer).render([changed], rules(access), known).pages
    )
    assert pages["/a.md"].fingerprint != known["/a.md"].fingerprint
    assert pages == render(FILES | change, access, root="docs", **settings).pages


def test_pages_that_the_store_lost_are_made_again_also_with_a_ruined_cache(tmp_path):
    first = Renderer(tmp_path).render([source(FILES)], rules(), {})
    assert Renderer(tmp_path).render([source(FILES)], rules(), {}) == first
    (tmp_path / "render.msgpack").write_bytes(b"\x93junk")
    assert Renderer(tmp_path).render([source(FILES)], rules(), {}) == first


def test_moved_pages_keep_their_passages():
    page = (
        "# A\n\n"
        + "Read [this page](b.md) and [that one][r] before you go on.\n\n" * 90
        + "[r]: b.md"
    )
    before, after = (
        render({f"{folder}/a.md": page, f"{folder}/b.md": "# B"})
        for folder in ("a", "a b/" * 20 + "c")
    )
    assert "(/a/b.md)" in text(before, "/a/a.md")
    assert [c.passage for c in before.chunks.values()] == [c.passage for c in after.chunks.values()]


def test_unreadable_files_and_folders_fail_alone():
    known = render({"a.md": "A", "sub/b.md": "B"}).pages
    rendering = render({"c.md": "C"}, known=known, unreadable={"a.md": "Denied", "sub": "Denied"})
    assert (list(rendering.pages), rendering.failed) == (["/c.md"], {"/a.md", "/sub/b.md"})
    assert [problem.path for problem in rendering.problems] == ["/a.md", "/sub"]
    assert rendering.counts == [3]


def test_two_pages_at_one_path_are_refused(tmp_path):
    sources = [source({"a.md": ""}, location=name) for name in ("one", "two")]
    with pytest.raises(DocshellError, match=r"/a\.md.*one.*two"):
        Renderer(tmp_path).render(sources, rules(), {})


def test_include_respects_the_rule_of_another_source_of_the_same_repository(tmp_path):
    files = {"docs/a.md": '--8<-- "../private/b.md"', "private/b.md": "secret"}
    sources = [source(files, root="docs"), source(files, root="private", mount="/staff")]
    rendering = Renderer(tmp_path).render(sources, rules({"/staff": ["staff"]}), {})
    assert text(rendering, "/a.md") == "# A\n"


@pytest.mark.parametrize("fault", [{"unreadable": {"s": "Denied"}}, {}])
def test_page_that_fails_changes_no_other(tmp_path, fault):
    files = {"a.md": "[b](s/b.md)", "s/b.md": '--8<-- "part.md"', "part.md": "Part."}
    renderer = Renderer(tmp_path)
    known = renderer.render([source(files)], rules(), {}).pages
    del files["s/b.md"]
    broken = source(files if fault else files | {"s/b.md": b"\xff"}, **fault)
    rendering = renderer.render([broken], rules(), known)
    assert (rendering.pages, rendering.failed) == ({"/a.md": known["/a.md"]}, {"/s/b.md"})


def test_twin_pages_keep_their_own_groups():
    pages = render({"a.md": "# T", "b.md": "---\ngroups: x\n---\n# T"}).pages
    assert [page.access for page in pages.values()] == [(), (("x",),)]
