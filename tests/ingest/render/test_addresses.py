"""URLs, anchors, links, languages and versions."""

import pytest

from ingest.render.generators.detect import find_root
from tests.ingest.render.support import body, render, source, text

SITE = "https://d.example"
CONFIGS = {
    "mintlify": {"docs/docs.json": "{}"},
    "mkdocs": {"mkdocs.yml": "site_name: A"},
    "docusaurus": {"docusaurus.config.ts": "export default {presets: [{docs: {}}]}"},
    "hugo": {"hugo.toml": "contentDir = 'docs'\n[permalinks]\nblog = '/:year/:slug/'"},
    "sphinx": {"docs/conf.py": "project = 'a'"},
    "none": {},
}


@pytest.mark.parametrize(
    ("generator", "name", "front", "route"),
    [
        ("mintlify", "a/index.mdx", "", "/a"),
        ("mintlify", "01-a b.mdx", "", "/01-a%20b"),
        ("mkdocs", "a/b.md", "", "/a/b/"),
        ("mkdocs", "README.md", "", "/"),
        ("docusaurus", "01-a/02-b.md", "", "/docs/a/b"),
        ("docusaurus", "a/2021-11-b.md", "", "/docs/a/2021-11-b"),
        ("docusaurus", "a/a.md", "", "/docs/a/"),
        ("docusaurus", "a/b.md", "id: c", "/docs/a/c"),
        ("docusaurus", "a/b.md", "slug: /c", "/docs/c"),
        ("docusaurus", "a/b.md", "slug: c", "/docs/a/c"),
        ("hugo", "A/My Page.md", "", "/a/my-page/"),
        ("hugo", "a/_index.md", "", "/a/"),
        ("hugo", "a/b/index.md", "slug: c", "/a/c/"),
        ("hugo", "a/b.md", "url: /c", "/c/"),
        ("hugo", "blog/b.md", "title: Hi there\ndate: 2020-01-02", "/2020/hi-there/"),
        ("sphinx", "a/index.md", "", "/a/index.html"),
        ("none", "a/README.md", "", "/a"),
    ],
)
def test_url(generator, name, front, route):
    files = {**CONFIGS[generator], f"docs/{name}": f"---\n{front}\n---\nText."}
    assert find_root(source(files)[1]) == "docs"
    rendering = render(files, root="docs", site_url=SITE + "/", mount="/m")
    assert rendering.pages[f"/m/{name}"].url == SITE + route


@pytest.mark.parametrize(
    ("generator", "anchors"),
    [
        ("none", ["whats-a_bjson--co", "whats-a_bjson--co-1", "快速开始", "own"]),
        ("mkdocs", ["whats-a_bjson-co", "whats-a_bjson-co_1", "_1", "own"]),
        ("mintlify", ["what’s-a_b-json-&-co", "what’s-a_b-json-&-co-2", "快速开始", "own"]),
        ("sphinx", ["what-s-a-b-json-co", "id1", "id2", "own"]),
    ],
)
def test_anchors(generator, anchors):
    page = "## What's `a_b.json` & [*co*](x)\n" * 2 + "## 快速开始\n## Named { #own }\n"
    rendering = render({**CONFIGS[generator], "docs/a.md": page})
    headings = rendering.pages["/docs/a.md"].headings[1:]
    assert [heading.anchor for heading in headings] == anchors
    assert (headings[0].text, headings[-1].text) == ("What's a_b.json & co", "Named")


@pytest.mark.parametrize(
    "heading", ['## A<a name="own"></a>', "## A {/* #own */}", '<div id="own">\n  ## A\n</div>']
)
def test_other_spellings_of_an_id(heading):
    assert render({"a.mdx": heading}).pages["/a.mdx"].headings[1] == (3, 2, "own", "A")


@pytest.mark.parametrize(
    ("generator", "written"),
    [
        ("none", "../b/c.md"),
        ("none", "/b/c"),
        ("none", "../b/c.html?x=1"),
        ("mkdocs", "../../b/c/"),
        ("mintlify", "/b/c"),
        ("docusaurus", "/docs/b/c"),
        ("hugo", "/B/C/"),
        ("hugo", '{{< relref "c.md" >}}'),
    ],
)
@pytest.mark.parametrize("root", ["", "docs"])
def test_link_becomes_a_path(generator, written, root):
    files = {**CONFIGS[generator], "docs/a/a2.md": f"[x]({written}#s)", "docs/b/c.md": ""}
    top = "" if root else "/docs"
    assert f"[x]({top}/b/c.md#s)" in text(render(files, root=root), f"{top}/a/a2.md")


def test_links_of_every_shape():
    page = '[a](b%20c.md "T") <a href="d">e</a> [f][g] `[h](d.md)` ![i](i.png)\n\n[g]: d.md'
    assert body(page, others={"b c.md": "", "d.md": ""}) == (
        '[a](</b c.md> "T") [e](/d.md) [f][g] `[h](d.md)` ![i](i.png)\n\n[g]: /d.md'
    )


def test_link_to_a_restricted_page_reads_as_a_link_to_none():
    pages = {"a.md": "[x](s/b.md) [y](/s/b) {doc}`s/b` {ref}`label`", "s/c.md": "[x](b.md)"}
    target = {"s/b.md": "(label)=\n# Secret title"}
    with_it, without = (render(files, {"/s": ["staff"]}) for files in (pages | target, pages))
    assert text(with_it, "/a.md") == text(without, "/a.md")
    assert "[x](/s/b.md)" in text(with_it, "/s/c.md")
    assert "[Secret title](/s/b.md#secret-title)" in text(render(pages | target), "/a.md")
    assert "s/b.md" in without.pages["/a.md"].broken_links


ENGLISH = "This is the page that you read, and it is for the people with your problem."


@pytest.mark.parametrize(
    ("content", "language"),
    [
        (ENGLISH, "en"),
        ("这个页面说明如何设置访问权限。", "zh-hans"),
        ("這個頁面說明如何設定存取權限。", "zh-hant"),
        ("このページでは設定の方法を説明します。", "ja"),
        ("이 페이지는 설정 방법을 설명합니다.", "ko"),
        ("Das ist der Text, und Sie werden ihn nicht lesen.", "de"),
        ("---\nlang: pt_BR\n---\nOlá", "pt-br"),
    ],
)
def test_language_from_the_text(content, language):
    assert render({"a.md": content}).pages["/a.md"].language == language


def test_translations_and_versions_share_a_family():
    pages = render({
        **dict.fromkeys(["a.md", "it/a.md", "b.md", "sdk/v9/c.md", "sdk/v10/c.md"], ENGLISH),
        **dict.fromkeys(["zh-TW/a.md", "a.fr.md"], "1"),
    }).pages  # fmt: skip
    family = {
        path: page.language for path, page in pages.items() if page.family == pages["/a.md"].family
    }
    assert family == {"/a.md": "en", "/zh-TW/a.md": "zh-hant", "/a.fr.md": "fr"}
    assert pages["/b.md"].family == ""
    assert pages["/sdk/v9/c.md"].family == pages["/sdk/v10/c.md"].family != ""
    assert [path for path, page in pages.items() if page.archived] == ["/sdk/v9/c.md"]


@pytest.mark.parametrize("folder", ["api/agent", "api-reference", "release-notes"])
def test_version_of_an_api_or_a_release_is_no_version_of_the_docs(folder):
    pages = render({f"{folder}/{name}.md": "" for name in ("a", "v1/a", "v2/a")}).pages
    assert {(page.family, page.archived) for page in pages.values()} == {("", False)}


def test_link_to_a_name_that_a_url_would_misread():
    pages = dict.fromkeys(["c#.md", "5%.md", "a%20b.md"], "")
    links = "[a](c%23.md#x) [b](5%25.md) [c](a%2520b.md)"
    assert body(links, others=pages) == links.replace("](", "](/")


def test_link_to_a_myst_label():
    pages = {"d/b.md": "# B\n\n(install-it)=\n## Setup"}
    assert body("[a](install-it)", others=pages) == "[a](/d/b.md#setup)"


def test_docusaurus_versions():
    old = [f"site/versioned_docs/version-{number}/a.md" for number in (1, 2)]
    files = {"site/versions.json": '["2", "1"]', **dict.fromkeys(["docs/a.md", *old], "A")}
    pages = render(files, site_url=SITE).pages.values()
    assert [(page.url.removeprefix(SITE), page.archived) for page in pages] == [
        ("/docs/next/a", False), ("/docs/1/a", True), ("/docs/a", True),
    ]  # fmt: skip
    assert len({page.family for page in pages}) == 1


def test_mkdocs_project_for_each_language():
    files = {"en/mkdocs.yml": f"site_url: {SITE}", "en/docs/a.md": "", "en/docs/b.md": ""}
    rendering = render(files | {"ja/docs/a.md": "[b](b.md)"})
    page = rendering.pages["/ja/docs/a.md"]
    assert (page.url, page.language) == (f"{SITE}/ja/a/", "ja")
    assert page.family == rendering.pages["/en/docs/a.md"].family != ""
    assert "[b](/en/docs/b.md)" in text(rendering, page.path)


def test_version_that_is_restricted_archives_no_public_page():
    pages = render({"v1/a.md": "", "v2/a.md": ""}, {"/v2": ["staff"]}).pages
    assert not pages["/v1/a.md"].archived
