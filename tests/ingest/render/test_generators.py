import json
from dataclasses import replace

import pytest

from ingest.render.generators.detect import find_root
from ingest.render.generators.javascript import Script
from ingest.render.renderer import Renderer
from tests.ingest.render.support import body, everything, public, render, rules, source, text

VITEPRESS = ".vitepress/config.ts"
BOOK = {"book.toml": "[book]\n", "src/SUMMARY.md": "- [Boil](a.md)\n<!-- - [Plan](plan.md) -->"}
ASTRO = "export default defineConfig({site: 'https://x.example', base: '/k'})"
DOCFX = json.dumps(
    {"build": {"content": [{"files": ["**.md"], "exclude": ["wip/**"], "dest": "docs"}]}}
)


def jekyll(config=""):
    return {"_config.yml": f"url: https://x.example\nbaseurl: /k\n{config}"}


def vitepress(settings=""):
    return {VITEPRESS: f"export default {{sitemap: {{hostname: 'https://x.example'}}, {settings}}}"}


@pytest.mark.parametrize(
    ("config", "name"),
    [
        (vitepress("srcExclude: ['**/{wip,old}/**']"), "a/wip/plan.md"),
        ({VITEPRESS: "const srcExclude = ['plan.md']\nexport default {srcExclude}"}, "plan.md"),
        (vitepress("srcExclude: isPublic ? ['plan.md'] : []"), "plan.md"),
        (vitepress("srcExclude: ['a.md', ...more]"), "plan.md"),
        (
            {
                VITEPRESS: "import {shared} from './shared'",
                ".vitepress/shared.ts": "export const shared = {srcExclude: ['plan.md']}",
            },
            "plan.md",
        ),
        ({VITEPRESS: "config.srcExclude = ['plan.md']"}, "plan.md"),
        (BOOK, "src/plan.md"),
        ({"book.toml": "[book]"}, "src/plan.md"),
        (BOOK, "notes/plan.md"),
        ({"astro.config.mjs": ASTRO}, "src/content/docs/_plan.md"),
        ({"docfx.json": DOCFX}, "wip/plan.md"),
        (jekyll(), "_drafts/plan.md"),
        (jekyll(), "_posts/2999-01-01-plan.md"),
        (jekyll(), "_posts/plan.md"),
        (jekyll("exclude: [notes/]"), "notes/plan.md"),
        (jekyll("exclude: [notes"), "notes/plan.md"),
        (jekyll("collections: {staff: {output: false}}"), "_staff/plan.md"),
        (jekyll("defaults: [{scope: {path: wip}, values: {published: false}}]"), "wip/plan.md"),
        ({"mkdocs.yml": "theme: {custom_dir: docs/overrides}"}, "docs/overrides/main.html"),
    ],
)
def test_what_a_generator_leaves_out_is_not_published(config, name):
    assert "SECRET" in public({name.replace("_", ""): "# Plan\n\nSECRET"})
    assert "SECRET" not in public({**config, name: "# Plan\n\nSECRET"})


@pytest.mark.parametrize(
    ("config", "name", "front", "address"),
    [
        (vitepress(), "a/index.md", "", "/a/"),
        (vitepress("base: '/k/', cleanUrls: true"), "a/b.md", "", "/k/a/b"),
        (vitepress("rewrites: {'p/:pkg/:rest*': ':pkg/:rest*'}"), "p/a/b/c.md", "", "/a/b/c.html"),
        ({"astro.config.mjs": ASTRO}, "src/content/docs/My Guide/a.md", "", "/k/my-guide/a/"),
        ({"astro.config.mjs": ASTRO}, "src/content/docs/a.md", "slug: b/c", "/k/b/c/"),
        (jekyll(), "a/b.md", "", "/k/a/b.html"),
        (jekyll("permalink: pretty"), "a/b.md", "", "/k/a/b/"),
        (jekyll(), "_posts/2020-01-02-hi.md", "category: News", "/k/news/2020/01/02/hi.html"),
        (jekyll("collections: {d: {output: true}}"), "_d/a/b.md", "", "/k/d/a/b.html"),
    ],
)
def test_addresses(config, name, front, address):
    pages = render({**config, name: f"---\ntitle: T\n{front}\n---\nWords."}).pages
    assert pages[f"/{name}"].url == f"https://x.example{address}"


def test_docfx_and_mdbook_addresses():
    for files, path, address in (
        (
            {"docfx.json": DOCFX[:-1] + ", // lenient\n}", "a/b.md": "B"},
            "/a/b.md",
            "/docs/a/b.html",
        ),
        ({**BOOK, "src/a.md": "A"}, "/src/a.md", "/a.html"),
    ):
        page = render(files, site_url="https://x.example").pages[path]
        assert page.url == f"https://x.example{address}"


def test_vitepress_anchor_leaves_out_a_badge():
    files = {**vitepress(), "a.md": '# A\n\n## 3 kettle.maxTemp <Badge text="beta" />'}
    rendering = render(files)
    assert rendering.pages["/a.md"].headings[1].anchor == "_3-kettle-maxtemp"
    assert "kettle.maxTemp beta" in text(rendering, "/a.md")


INCLUDES = [
    (vitepress(), "a.md", "<!--@include: ./part.md-->"),
    (vitepress(), "a.md", "<<< @/part.md"),
    (BOOK, "src/a.md", "{{#include ../part.md}}"),
    (BOOK, "src/a.md", "```\n{{#rustdoc_include ../part.md}}\n```"),
    ({"docfx.json": DOCFX}, "a.md", "[!INCLUDE [x](~/part.md)]"),
    ({"docfx.json": DOCFX}, "a.md", "[!code-md[](part.md)]"),
    ({"docfx.json": DOCFX}, "a.md", ':::code language="md" source="part.md":::'),
    (jekyll(), "a.md", "{% include_relative part.md %}"),
]


@pytest.mark.parametrize(("config", "name", "include"), INCLUDES)
def test_include_is_inlined_guarded_and_reported(config, name, include):
    files = {**config, name: f"# A\n\n{include}\n"}
    assert "WORDS" in text(render({**files, "part.md": "WORDS"}), f"/{name}")
    assert "WORDS" not in public({**files, "part.md": "---\ndraft: true\n---\nWORDS"})
    assert "WORDS" not in public({**files, "part.md": "WORDS"}, {"/part.md": ["staff"]})
    assert "Cannot include" in render(files).problems[0].message


@pytest.mark.parametrize(
    ("include", "marks"),
    [
        ("{{#include k.rs:NAME}}", ("// ANCHOR: one", "// ANCHOR_END: one")),
        ("<<< ./k.rs#NAME", ("// #region one", "// #endregion one")),
        ("[!code-csharp[](k.rs?name=NAME)]", ("#region one", "#endregion")),
        (':::code source="k.rs" id="NAME":::', ("// <one>", "// </one>")),
    ],
)
def test_region_shows_only_its_lines(include, marks):
    code = {"k.rs": f"SECRET\n{marks[0]}\nboil()\n{marks[1]}\nSECRET\n"}
    shown = body(include.replace("NAME", "one"), others=code)
    assert "boil()" in shown and "SECRET" not in shown and "one" not in shown
    gone = render({"a.md": include.replace("NAME", "two"), **code})
    assert "SECRET" not in everything(gone) and "no part named two" in gone.problems[0].message


def test_of_dot_folders_only_gitbooks_includes_are_read():
    files = {".gitbook/includes/a.md": "WORDS", ".gitbook/b.md": "SECRET"}
    page = '{% include ".gitbook/includes/a.md" %}\n\n{% include ".gitbook/b.md" %}'
    assert body(page, others=files) == "WORDS"


@pytest.mark.parametrize(
    ("config", "name", "written", "shown"),
    [
        (BOOK, "src/a.md", "```rust\n# fn x() {}\n#[test]\n```", "```rust\n#[test]\n```"),
        (
            jekyll("v: '2'"),
            "a.md",
            "`{{ site.v }} {% raw %}{{ site.v }}{% endraw %}`",
            "`2 {{ site.v }}`",
        ),
        (jekyll(), "a.md", "[x]({{ site.baseurl }}{% link a.md %})", "[x](/a.md)"),
        ({}, "a.md", "---\nv: 2\n---\n```\nk:{{% param v %}}\n```", "```\nk:2\n```"),
        ({}, "a.md", "```js twoslash\nx\n// ---cut---\ny\n```", "```js twoslash\ny\n```"),
        ({"_b.md": "WORDS"}, "a.mdx", "import B from './\\_b.md'\n\n<B />", "WORDS"),
        ({}, "a.mdx", '<Since v="4.2" />', "(Since 4.2)"),
        ({}, "a.md", 'Use it <Experimental token="SECRET" />.', "Use it (Experimental)."),
        ({}, "a.rst", "A [#]_ B [#]_\n\n.. [#] x\n.. [#] y", "[^note-1] x\n\n[^note-2] y"),
    ],
)
def test_page_says_what_the_site_shows(config, name, written, shown):
    assert text(render({**config, name: written}), f"/{name}").endswith(f"\n{shown}\n")


def test_short_footnote_stays_in_its_passage():
    (chunk,) = render({"a.md": "Hot.[^1]\n\n[^1]: Optional."}).chunks.values()
    assert "Optional." in chunk.passage


def test_heading_in_a_quote_has_its_anchor():
    rendering = render({"a.md": "# A\n\n> ### Aside\n> Words."})
    assert rendering.pages["/a.md"].headings[1].anchor == "aside"
    assert text(rendering, "/a.md") == "# A\n\n> ### Aside\n> Words.\n"


def test_braces_in_a_cascade_hide_only_what_they_name():
    config = "cascade: [{build: {render: never}, target: {path: '{,/**}/_bits{,/**}'}}]"
    files = {"hugo.yaml": config, "content/a.md": "A", "content/x/_bits/b.md": "B"}
    assert list(render(files).pages) == ["/content/a.md"]


def test_nav_title_names_a_page_that_has_none():
    files = {"mkdocs.yml": "nav: [{Guide: [{TLS and SSL: ssl.md}]}]", "docs/ssl.md": "Words."}
    assert render(files).pages["/docs/ssl.md"].title == "TLS and SSL"


def test_unread_generator_is_reported():
    (problem,) = render({"antora.yml": "name: k", "README.md": "Notes."}).problems
    assert "Antora" in problem.message and "built site" in problem.message


def test_source_file_links_to_its_repository_without_credentials():
    location = "https://me:token@github.com/acme/kettle.git"
    page = render({"k.py": "x = 1"}, include=["*.py"], location=location).pages["/k.py"]
    assert page.url == "https://github.com/acme/kettle/blob/HEAD/k.py"


def test_script_reads_only_literals_at_their_own_depth():
    config = Script(
        "const host = 'h'\n// base: 'no'\n"
        "export default f({a: [{base: 'no'}], r: /['{]/, base: '/k/', site: host, sum: 'a' + b})"
    )
    assert [config.text(key) for key in ("base", "site", "sum")] == ["/k/", "h", ""]


@pytest.mark.parametrize(
    ("name", "written", "shown"),
    [
        ("a.md", "[[Hot water#How long|wait]]", "[wait](</x/Hot water.md#how-long>)"),
        ("a.md", "[[No page]], [[1, 2]] and `[[x]]`", "No page, [[1, 2]] and `[[x]]`"),
        ("a.md", "[x][a.b], m[i][a.b] and [y][c.d]\n\n[c.d]: #c", "x, m[i][a.b] and [y][c.d]"),
        ("a.md", "[list](inv:python#list)", "list"),
        ("a.rst", ":ref:`lists <python:lists>` :doc:`Flask <flask:index>`", "lists Flask"),
        ("a.rst", "See nowhere_.", "See nowhere."),
    ],
)
def test_named_link_is_resolved_or_becomes_text(name, written, shown):
    rendering = render({name: written, "x/Hot water.md": "## How long"})
    assert shown in text(rendering, f"/{name}")
    assert not rendering.pages[f"/{name}"].broken_links


def test_wiki_link_does_not_betray_a_restricted_page():
    files = {"a.md": "[[plan]]", "staff/plan.md": "# Plan"}
    assert public(files, {"/staff": ["staff"]}) == public({"a.md": "[[plan]]"})


def from_repository(files, cache, access=None, **settings):
    chosen, listed = source(files, **settings)
    listed = replace(listed, root=find_root(listed))
    return Renderer(cache).render([(chosen, listed)], rules(access), {}).pages


def test_versions_outside_the_root_are_pages_under_the_same_rules(tmp_path):
    files = {
        "website/docusaurus.config.js": "module.exports = {docs: {path: '../docs'}}",
        "website/versions.json": '["1.0"]',
    }
    for folder in ("docs", "website/versioned_docs/version-1.0"):
        files |= {f"{folder}/{name}.md": "Words." for name in ("a", "staff/b", "wip/c")}
    pages = from_repository(files, tmp_path, {"/staff": ["staff"]}, exclude=["/wip/c.md"])
    old = "/website/versioned_docs/version-1.0"
    assert sorted(pages) == ["/a.md", "/staff/b.md", f"{old}/a.md", f"{old}/staff/b.md"]
    assert pages[f"{old}/staff/b.md"].access and not pages[f"{old}/a.md"].access


def test_site_that_starts_above_the_root_is_whole_and_moves_no_path(tmp_path):
    files = {**jekyll(), "docs/a.md": "A", "news.md": "News"}
    assert list(from_repository(files, tmp_path)) == ["/a.md"]
    pages = from_repository({**files, "index.md": "Home"}, tmp_path)
    assert sorted(pages) == ["/a.md", "/index.md", "/news.md"]


def test_changed_lines_are_named_after_the_fence_from_the_source_and_the_build():
    source = "```js\na // [!code --]\nb // [!code ++]\nc\n```"
    lines = '<span class="line diff remove">a</span>\n<span class="line diff add">b</span>\nc'
    expected = "```js removed-lines={1} added-lines={2}\na\nb\nc\n```"
    assert body(source, others={".vitepress/config.js": ""}) == expected
    assert body(f'<pre class="language-js">{lines}</pre>', "page.html") == expected


@pytest.mark.parametrize("config", [{".gitbook.yaml": "root: ./docs/"}, {}])
def test_gitbook_serves_what_its_summary_lists_with_its_operations(config):
    spec = {"openapi": "3.1.0", "paths": {"/pots": {"get": {"description": "Lists the pots."}}}}
    block = '{% openapi src=".gitbook/assets/api.json" path="/pots" method="get" %}'
    files = {
        "docs/SUMMARY.md": "* [Pots](my\\_pots.md)",
        "docs/README.md": "# Home",
        "docs/my_pots.md": f"# Pots\n\n{block}\n[api.json](api.json)\n{{% endopenapi %}}",
        "docs/stale.md": "secret",
        "docs/.gitbook/assets/api.json": json.dumps(spec),
    }
    rendering = render(files | config, root="docs")
    assert list(rendering.pages) == ["/README.md", "/my_pots.md"]
    assert "Lists the pots." in text(rendering, "/my_pots.md")


@pytest.mark.parametrize(("exclude", "served"), [("['old/**']", ["/a.md"]), ("hidden()", [])])
def test_docusaurus_exclude(exclude, served):
    config = f"export default {{presets: [['classic', {{docs: {{exclude: {exclude}}}}}]]}}"
    files = {"docusaurus.config.js": config, "docs/a.md": "A", "docs/old/b.md": "secret"}
    assert list(render(files, root="docs").pages) == served
