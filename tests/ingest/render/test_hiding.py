# ruff: noqa: E501
# A page or a case reads best on one line.

import json

import pytest

from tests.ingest.render.support import body, everything, render, text

STAFF = {"/internal": ["staff"]}
MKDOCS = {"mkdocs.yml": "site_name: A\n"}


@pytest.mark.parametrize(
    ("front", "reason"),
    [
        ("---\ndraft: true\n---", "draft"),
        ("---\nextra:\n  publised: false\n---", "draft"),
        ("---\nisDraft: true\n---", "draft"),
        ("---\nHidden: 'yes'\n---", "hidden"),
        ("+++\nunlisted = true\n+++", "unlisted"),
        ("\ufeff\n---  \r\nnoindex: true # later\r\n---", "noindex"),
        ("---\nrobots: noindex, nofollow\n---", "noindex"),
        ('{\n  "draft": true\n}', "draft"),
        ("<!-- Licence -->\n---\ndraft: true\n---", "draft"),
        ("---\n{draft: true}\n---", "draft"),
    ],
)
def test_marked_page_is_left_out_and_counted(front, reason):
    rendering = render({"a.md": f"{front}\nsecret"})
    assert (rendering.pages, rendering.left_out, rendering.withdrawn) == (
        {},
        {reason: 1},
        {"/a.md"},
    )


def test_misspelt_marker_is_read_as_it_was_meant():
    [page] = render({"a.md": "---\ngruops: [staff]\n---\nsecret"}).pages.values()
    assert page.access == (("staff",),)


def test_marker_that_is_false_hides_nothing():
    assert body("---\ndraft: false\ngroups: []\n---\nShown.") == "Shown."
    assert body("---\ngroup: Basics\npublisher: Us\n---\nShown.") == "Shown."


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: a: b\ngroups: [staff]\n---",
        "---\ngroups: [staff\n---",
        "---\ntitle: A\ndraft: true\n",
        "---\ndraft:true\n---",
        "---\ndraft: ture\n---",
        "---\ngroups: {a: b}\n---",
        "---\n\tdraft: true\n---",
        "+++\ndraft = yes\n+++",
    ],
)
def test_unreadable_marker_takes_the_page_out_with_its_last_version(front):
    known = render({"a.md": "Public."}).pages
    rendering = render({"a.md": f"{front}\nsecret"}, known=known)
    assert (rendering.pages, rendering.failed) == ({}, set())
    assert "left out" in rendering.problems[0].message


@pytest.mark.parametrize(
    ("front", "kept"), [("title: A", True), ("draft: true", False), ("groups: a", False)]
)
@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_file_in_another_encoding_keeps_its_last_version_unless_it_hides(front, kept, encoding):
    known = render({"a.md": "Public."}).pages
    rendering = render(
        {"a.md": f"---\n{front}\n---\ncafé".encode(encoding), "b.md": "B"}, known=known
    )
    assert list(rendering.pages) == ["/b.md"]
    assert ("/a.md" in rendering.failed) == kept
    assert not kept or rendering.problems == [("/a.md", rendering.problems[0].message)]
    assert not kept or "UTF-8" in rendering.problems[0].message


def test_groups_add_to_the_access_rule():
    rendering = render({"internal/a.md": "---\ngroups: [hr, legal]\n---\n"}, STAFF)
    assert rendering.pages["/internal/a.md"].access == (("staff",), ("hr", "legal"))


def test_generators_lists_leave_pages_out():
    navigation = {
        "groups": [
            {"hidden": True, "pages": ["b"]},
            {"hidden": True, "searchable": True, "pages": ["c"]},
        ]
    }
    mintlify = render({
        "docs.json": json.dumps({"navigation": navigation}),
        ".mintignore": "drafts/\n!drafts/keep.mdx\n",
        **dict.fromkeys(["a.mdx", "b.mdx", "c.mdx", "drafts/d.mdx", "snippets/e.mdx", "README.md"], "A"),
    })  # fmt: skip
    assert list(mintlify.pages) == ["/a.mdx", "/c.mdx"]
    assert mintlify.left_out == {
        "hidden": 1,
        ".mintignore": 1,
        "snippet": 1,
        "ignored by Mintlify": 1,
    }
    config = "exclude_docs: |\n  /b.md  # why\ndraft_docs: |\n  c*\nx: !!python/name:os.system\n"
    pages = dict.fromkeys(["docs/a.md", "docs/b.md", "docs/c.md", "docs/.d.md"], "A")
    assert list(render({"mkdocs.yml": config, **pages}, root="docs").pages) == ["/a.md"]


def test_unreadable_config_that_may_hide_pages_adds_none():
    rendering = render({"mkdocs.yml": "a: [\nexclude_docs: b.md", "docs/b.md": "secret"})
    assert (rendering.pages, rendering.failed) == ({}, {"/docs/b.md"})
    assert rendering.problems[0].path == "/mkdocs.yml"


def test_hugo_builds_no_page_of_these():
    rendering = render({
        "hugo.toml": "",
        "content/_index.md": "A",
        "content/parts/_index.md": "---\ncascade:\n  build: {render: never}\n---",
        "content/parts/a.md": "A",
        "content/bundle/index.md": "A",
        "content/bundle/notes.md": "A",
        "content/old.md": "---\nexpiryDate: 2001-01-01\n---",
        "content/new.md": "---\npublishDate: 2999-01-01\n---",
    }, root="content")  # fmt: skip
    assert list(rendering.pages) == ["/_index.md", "/bundle/index.md"]


def test_snippets_are_inlined_with_props_and_are_no_pages():
    rendering = render({
        "docs.json": '{"variables": {"v": "2"}}',
        "a.mdx": 'import S from "/parts/s.mdx"\nimport {n} from "./parts/n.mdx"\n\n<S toolName={n}>Child.</S>',
        "parts/s.mdx": "import T from './t.md'\n\nGet {toolName} {{v}}. {props.children}\n\n```\nget {toolName} {x}\n```\n<T/>",
        "parts/t.md": "Nested.",
        "parts/n.mdx": 'export const n = "saw";',
    })  # fmt: skip
    assert list(rendering.pages) == ["/a.mdx"]
    assert (
        text(rendering, "/a.mdx")
        == "# A\n\nGet saw 2. Child.\n\n```\nget saw {x}\n```\n\nNested.\n"
    )


def test_includes_of_code_take_sections_and_lines():
    files = {"src/a.py": "one\n# --8<-- [start:b]\n\ttwo\n# --8<-- [end:b]\nfive\n", **MKDOCS}
    page = '```py\n--8<-- "src/a.py:b"\n```\n\n{* ../src/a.py ln[1,5] hl[1] *}'
    assert body(page, "docs/page.md", files) == "```py\n\ttwo\n```\n\n```py\none\nfive\n```"


INCLUDES = {
    "a.mdx": "import S from './{}'\n\n<S />",
    "b.md": '--8<-- "{}"',
    "c.md": "```\n{{!{}!}}\n```",
    "d.md": '{{{{% include "{}" %}}}}',
    "e.rst": ".. include:: {}",
    "f.rst": ".. literalinclude:: {}",
    "g.md": "```{{include}} {}\n```",
}


@pytest.mark.parametrize(("name", "template"), INCLUDES.items())
@pytest.mark.parametrize(
    "target",
    [
        "open.md",
        "../../out.md",
        ".env.md",
        ".git/x.md",
        "internal/x.md",
        "own.md",
        "draft.md",
        "ignored.md",
    ],
)
def test_include_reads_only_what_the_pages_readers_may(name, template, target):
    files = {
        name: template.format(target),
        "own.md": "---\ngroups: [hr]\n---\npayload",
        "draft.md": "---\ndraft: true\n---\npayload",
        **dict.fromkeys(["open.md", "out.md", ".env.md", ".git/x.md", "internal/x.md"], "payload"),
    }
    if target == "ignored.md":
        files |= {".mintignore": "ignored.md", "ignored.md": "payload"}
    rendering = render(files, STAFF)
    assert ("payload" in text(rendering, f"/{name}")) == (target == "open.md")


def test_snippet_of_a_hidden_or_restricted_page_is_no_public_page():
    use = "import S from '/parts/{}.mdx'\n\n<S />"
    files = {
        "a.mdx": "---\ndraft: true\n---\n" + use.format("a"),
        "internal/b.mdx": use.format("b"),
    }
    rendering = render({**files, "parts/a.mdx": "A", "parts/b.mdx": "B"}, STAFF)
    assert list(rendering.pages) == ["/internal/b.mdx"]


def test_cycle_ends_and_is_reported():
    rendering = render({"a.md": 'A\n\n--8<-- "b.md"', "b.md": 'B\n\n--8<-- "a.md"'})
    assert text(rendering, "/a.md") == "# A\n\nA\n\nB\n"
    assert "includes itself" in rendering.problems[0].message


def test_expansion_is_refused_and_other_pages_go_on():
    files = {f"parts/{n}.txt": f'--8<-- "{n + 1}.txt"\n' * 10 for n in range(12)}
    rendering = render({**files, "a.md": '--8<-- "parts/0.txt"', "b.md": "B"}, include=("*.md",))
    assert (list(rendering.pages), rendering.failed) == (["/b.md"], {"/a.md"})
    assert "1,000 includes" in rendering.problems[0].message


def test_nothing_is_run(tmp_path):
    call = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    rendering = render({
        "conf.py": f"project = 'a'\nexclude_patterns = ['b.rst']\n{call}",
        "a.rst": f".. raw:: html\n   :file: {__file__}\n\n.. csv-table::\n   :file: {__file__}",
        "b.rst": "secret",
        "c.md": f"---\nx: !!python/object/apply:eval [{call!r}]\n---",
    })  # fmt: skip
    assert not (tmp_path / "ran").exists()
    assert everything(rendering) == "A# A\nC# C\n"


def test_included_page_with_a_title_of_its_own_stays_a_page():
    assert list(render({"a.md": '--8<-- "b.md"', "b.md": "# B"}).pages) == ["/a.md", "/b.md"]
