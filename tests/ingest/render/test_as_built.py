"""What real builds showed. Each expected value is what the generator made of such a page."""

import pytest

from tests.ingest.render.support import body, render, text

JEKYLL = {"_config.yml": "title: Kettle"}
DOCFX = {"docfx.json": '{"build": {"content": [{"files": ["**.md", "**.yml"]}]}}'}
SPHINX = {"conf.py": "project = 'Kettle'"}
STARLIGHT = "src/content/docs/page.md"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("```js\n// a.config.mjs\n\nboil()\n```", '```js title="a.config.mjs"\nboil()\n```'),
        ("```md\n---\n// src/a.md\n---\n\nHi\n```", '```md title="src/a.md"\nHi\n```'),
        ("```js\n// kettle.boil\n// TODO\n```", None),
        ('```js title="b.js"\n// a.js\n```', None),
        ("```sh\n#!/bin/sh\n```", None),
        ("```diff\n-a\n+b\n```", None),
        (
            '```diff lang="js"\n// a.js\nf(\n-  1,\n+  2,\n)\n```',
            '```js title="a.js" removed-lines={2} added-lines={3}\nf(\n  1,\n  2,\n)\n```',
        ),
    ],
)
def test_starlight_shows_file_names_and_changes_outside_the_code(written, expected):
    assert body(written, STARLIGHT, {"astro.config.mjs": ""}) == (expected or written)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("```py{% raw %}\n{{ a }}\n{% endraw %}```\n\nb", "```py\n{{ a }}\n```\n\nb"),
        ("a\n{% raw %}\n    {% include b %}\n{% endraw %}", "a\n\n    {% include b %}"),
        (
            "{% highlight a %}\n{% raw %}{% endhighlight %}{% endraw %}\n{% endhighlight %}",
            "```a\n{% endhighlight %}\n```",
        ),
        ("{% raw %}<code>{{ a }}</code> $${{b}}$${% endraw %}", "`{{ a }}` $${{b}}$$"),
        ("{: .warning }\n> Hot\n\na\nb\n{: .note}", "**Warning:**\n\n> Hot\n\n**Note:**\n\na\nb"),
        ("a {% comment %}{% raw %}b{% endraw %} c{% endcomment %}", "a"),
        (
            "## Here\n{: .no_toc }\n\n1. TOC\n{:toc}\n\n## [A](x)\n\n#### `b` {#c}",
            "## Here\n\n- A\n  - `b`\n\n## [A](x)\n\n#### `b`",
        ),
        ('{::options toc_levels="2..2" /}\n\n- x\n{:toc}\n\n## A\n\n### B', "- A\n\n## A\n\n### B"),
    ],
)
def test_jekyll_reads_raw_blocks_first_and_fills_in_its_contents(written, expected):
    assert body(written, others=JEKYLL).rstrip() == expected


@pytest.mark.parametrize(("config", "anchors"), [(JEKYLL, ["", "b", "a"]), ({}, ["a", "b", "a-1"])])
def test_heading_in_html_has_only_the_id_that_its_generator_gives_it(config, anchors):
    written = '<h2>A</h2>\n\n<div id="b"><h2>B</h2></div>\n\n## A'
    page = render({"a.md": written, **config}).pages["/a.md"]
    assert [heading.anchor for heading in page.headings[1:]] == anchors


def test_myst_section_goes_by_its_label_and_its_slug_still_leads_there():
    page = render({"a.md": "# A\n\n(hot_water)=\n## Boil it\n\nNow.", **SPHINX}).pages["/a.md"]
    assert (page.headings[1].anchor, page.anchors) == ("hot-water", (("boil-it", 3),))


def test_docfx_tabs_are_no_headings_and_its_redirects_no_pages():
    tabs = "# [Mac](#tab/mac)\n\na\n\n# [C#](#tab/cs/linux)\n\nb\n\n---\n\n> [!Video https://v.example]"
    files = {"a.md": tabs, "old.md": "---\nredirect_url: a.html\n---", **DOCFX}
    rendering = render(files | {"toc.html": "<ul><li><a href='a.html'>A</a></li></ul>"})
    assert list(rendering.pages) == ["/a.md"]
    assert text(rendering, "/a.md") == (
        "# A\n\n**Mac**\n\na\n\n**C# (linux)**\n\nb\n\n[Video](https://v.example)\n"
    )


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[!code-cs[](a.cs?start=2&end=3)]", "```cs\n2\n3\n```"),
        (
            ':::image type="icon" source="https://x.example" alt-text="A":::',
            "![A](https://x.example)",
        ),
        (':::row:::\n:::column span="2":::\na\n:::column-end:::\n:::row-end:::', "a"),
        (':::no-loc text="Kettle"::: boils.', "Kettle boils."),
        ('> [!div class="checklist"]\n> a', "> a"),
    ],
)
def test_docfx_markup(written, expected):
    assert body(written, others={"a.cs": "1\n2\n3\n4\n", **DOCFX}) == expected


def test_jekyll_reads_its_data_as_it_would_an_include():
    others = {"_data/v.yml": "now: 4.20", "_includes/a.md": "Use", **JEKYLL}
    written = "{% include_cached a.md %}\n\n{{ site.data.v.now }}"
    assert body(written, others=others) == "Use\n\n4.20"
    assert "4.20" not in body(written, others=others, exclude=["_data"])


def test_column_that_gitbook_hides_is_left_out():
    head, row = "<th>A</th><th data-hidden>Cost</th><th>B</th>", "<td>1</td><td>9</td><td>2</td>"
    assert body(f"<table><tr>{head}</tr><tr>{row}</tr></table>") == (
        "| A | B |\n| --- | --- |\n| 1 | 2 |"
    )


def test_mdbook_hides_the_lines_with_a_stated_prefix():
    book = {"book.toml": "", "src/SUMMARY.md": "[Page](page.md)"}
    shown = body("```py,hidelines=~\n~a()\nb()\n  ~c()\n```", "src/page.md", book)
    assert shown == "```py,hidelines=~\nb()\n```"


def test_gitbook_fills_in_its_variables():
    uses = (f'<code class="expression">{name}</code>' for name in ("space.vars.v", "page.vars.os"))
    others = {".gitbook.yaml": "", ".gitbook/vars.yaml": "v: 4.20"}
    assert (
        body("---\nvars: {os: Linux}\n---\n" + " on ".join(uses), others=others) == "4.20 on Linux"
    )


@pytest.mark.parametrize(
    ("files", "unbuilt"),
    [
        (SPHINX | {"a.rst": ".. click:run::\n\n   go()"}, {"/a.rst": ("the directive click:run",)}),
        (SPHINX | {"a.rst": ".. envvar:: HOT\n\n.. js:function:: f()\n\n.. epigraph::\n\n  a"}, {}),
        ({"a.mdx": '<Prices /> <Since v="4" /> <Icon /> <A>b</A>'}, {"/a.mdx": ("<Prices />",)}),
        ({"a.mdx": "{rows.map((row) => <b>{row}</b>)}"}, {"/a.mdx": ("a loop",)}),
        ({"a.md": "{% for a in b %}c{% endfor %}"}, {"/a.md": ("a loop",)}),
        ({"a.md": "{{< prices >}} {{< b >}}c{{< /b >}}"}, {"/a.md": ("the shortcode prices",)}),
        (
            {"mkdocs.yml": "plugins: [search, gen-files]\nhooks: [a.py]", "docs/a.md": "a"},
            {"/docs": ("the plugin gen-files", "the plugin a.py")},
        ),
        (JEKYLL | {"a.md": "{{ a | upcase }}"}, {"/a.md": ("a Liquid expression",)}),
        ({"_config.yml": "plugins: [jekyll-sitemap]", "a.md": "a"}, {}),
        (
            {
                "astro.config.mjs": "{integrations: [s({plugins: [blog(), docSearch()]}), g()]}",
                STARLIGHT: "a",
            },
            {"/src/content/docs": ("the plugin blog",)},
        ),
        (
            DOCFX | {"a.md": "a", "toc.yml": "[]", "api/K.yml": "a: b"},
            {"/": ("the pages from YAML files such as api/K.yml",)},
        ),
    ],
)
def test_what_only_a_build_can_make_is_named(files, unbuilt):
    assert render(files).survey.unbuilt == unbuilt
