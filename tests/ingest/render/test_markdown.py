# ruff: noqa: E501
# A page or a case reads best on one line.

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.ingest.render.support import body, render, text

TRICKY = (
    "# no heading\nimport A from './a.mdx'\n<!-- kept -->\n{/* kept */}\n\n\n"
    "\tx = '<Note>' &amp; [a](b.md)  \n:::note\n"
)


def fences(markdown):
    return [token.content for token in MarkdownIt().parse(markdown) if token.type == "fence"]


def indent(block, prefix):
    return "".join(
        prefix + line if line != "\n" else prefix.rstrip() + line for line in block.splitlines(True)
    )


def test_plain_markdown_is_left_as_it_is():
    page = (
        "# Title\n\nSome *text*, a <placeholder>, List<String>, {braces} and a < b.\n\n"
        "- one\n  - two\n\n    more\n\n| a | b |\n|---|---|\n| 1 | `x<br>` |\n\n"
        "Code:\n\n    <div># kept</div>\n\n> quote\n\nimport taxes from 'abroad'\n"
    )
    assert text(render({"a.md": page}), "/a.md") == page


@pytest.mark.parametrize("name", ["page.md", "page.mdx"])
@pytest.mark.parametrize(
    ("before", "prefix", "after"),
    [
        ("", "", ""),
        ("1. Item\n\n", "   ", ""),
        ("> Quote\n>\n", "> ", ""),
        ('<Tabs>\n  <Tab title="A">\n', "    ", "  </Tab>\n</Tabs>\n"),
        ('- Item\n\n  <Steps>\n    <Step title="A">\n', "      ", "    </Step>\n  </Steps>\n"),
        ('!!! note\n\n    === "A"\n\n', "        ", ""),
        (":::tip\n", "", ":::\n"),
        ("/// tip\n", "", "///\n"),
        ("{{< tab A >}}\n", "", "{{< /tab >}}\n"),
        ("<details><summary>A</summary>\n", "", "</details>\n"),
    ],
)
def test_code_is_kept_exactly_in_every_container(name, before, prefix, after):
    rendering = render({name: before + indent(f"```py\n{TRICKY}```\n", prefix) + after + "\nEnd."})
    assert fences(text(rendering, f"/{name}")) == [TRICKY]
    assert [heading.text for heading in rendering.pages[f"/{name}"].headings] == ["Page"]


@pytest.mark.parametrize("name", ["page.md", "page.mdx"])
@pytest.mark.parametrize(
    ("fence", "inner"),
    [
        ("````", "```js\na\n```\n"),
        ("~~~", "```\na\n```\n"),
    ],
)
def test_nested_fences(name, fence, inner):
    assert fences(body(f"{fence}md\n{inner}{fence}\n\nEnd.", name)) == [inner]


def test_fence_closes_where_the_generator_closes_it():
    deep = "```md\na\n    ```\nb\n```\n"
    assert fences(body(deep)) == ["a\n    ```\nb\n"]
    assert fences(body(deep, "page.mdx"))[0] == "a\n"
    nested = "<Tab>\n    ```js\n    a\n    ```\n</Tab>\n"
    assert fences(body(f"```md\n{nested}```", others={"docs.json": "{}"})) == [nested]
    stray = "  ```js\n  a\n```\nb\n```\n"
    assert fences(body(f"- item\n{stray}", "page.mdx")) == ["a\n", "b\n"]
    assert fences(body("<Tab>\n  ```js\n  a\n```\nb\n</Tab>", "page.mdx")) == ["a\n"]


def test_braced_fence_is_code_on_a_site_without_directives():
    assert fences(body("```{note}\na\n```", others={"docs.json": "{}"})) == ["a\n"]


def test_snippet_and_page_keep_their_own_reference_links():
    snippet = "[s][1] [![i][p]][1] [Own] `[1]`\n\n[1]: https://s\n[p]: p.png\n[own]: https://o"
    page = 'import S from "./s.mdx"\n\n<S />\n\n[p][1] [own][]\n\n[1]: https://p'
    assert body(page, "page.mdx", {"s.mdx": snippet}) == (
        "[s](https://s) [![i](p.png)](https://s) [Own](https://o) `[1]`\n\n"
        "[p][1] [own](https://o)\n\n[1]: https://p"
    )


def test_object_literals_need_no_spaces():
    tabs = (
        "<Tabs values={[{label:'A, b:c',/* x */value:'a'}]}><TabItem value='a'>x</TabItem></Tabs>"
    )
    assert body(tabs, "page.mdx") == "**A, b:c**\n\nx"


@pytest.mark.parametrize(
    "prose",
    [
        "Put it in the <head> element.\n\nMore.\n\nClose with </head> later.",
        "Use the <style> tag, and `</style>` to end it.",
        "Write {# to open.\n\nAnd `#}` to close.",
        "Start with <!-- to comment.\n\n```html\n<!-- c -->\n```",
        "---\nIntro: two words\n\nMore.\n\n---\n\nEnd.",
    ],
)
def test_prose_that_only_names_markup_is_kept(prose):
    assert body(prose) == prose


def test_raw_block_keeps_its_template_syntax():
    template = "{{ x }} {% for a in b %}k{% endfor %} {# c #}"
    assert body(f"{{% raw %}}\n{template}\n{{% endraw %}}\n\n{{# gone #}}") == template


def test_label_written_as_jsx():
    assert body("<Accordion title={<>A <b>b</b></>}>c</Accordion>", "page.mdx") == "**A b**\n\nc"


def test_unclosed_fence_ends_with_the_page():
    assert body("```\ncode\n") == "```\ncode\n```"


@pytest.mark.parametrize("name", ["page.md", "page.mdx"])
@pytest.mark.parametrize(
    "comment",
    [
        "<!-- secret -->",
        "<!--\n\n```\nsecret\n```\n\n-->",
        "{/* secret ` */}",
        "{\n  /* secret\n\n# secret */\n}",
        "[//]: # (secret)",
        '[comment]: <> "secret"',
        "{# secret #}",
        "{% comment %}secret{% endcomment %}",
        "{{/* secret */}}",
        "<div hidden>secret</div>",
        '<p style="display: none">secret</p>',
        '<div style={{display: "none"}}>secret</div>',
        "<script>\nsecret()\n\n</script>",
        '<Visibility for="agents">secret</Visibility>',
    ],
)
def test_comments_and_hidden_elements_go(name, comment):
    assert (
        body(f"One.\n\n{comment}\n\nTwo `<!-- shown -->`.", name) == "One.\n\nTwo `<!-- shown -->`."
    )


def test_comment_that_never_closes_hides_the_rest_and_is_reported():
    rendering = render({"a.md": "Shown.\n\n<!-- secret\n\nsecret"})
    assert text(rendering, "/a.md") == "# A\n\nShown.\n"
    assert "never closed" in rendering.problems[0].message


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("<Note>Mind it.</Note>", "**Note:** Mind it."),
        ('<Callout type="warning" title="Hot">\n  Mind it.\n</Callout>', "**Warning: Hot**\n\nMind it."),
        ('<Steps>\n<Step title="A">a</Step>\n<Step title="B">b</Step>\n</Steps>', "**1. A**\n\na\n\n**2. B**\n\nb"),
        ('<LinkButton\n  href="https://a.example"\n>\n  Read\n  on\n</LinkButton>', "[Read on](https://a.example)"),
        ('<Tile to="https://a.example">\n  ### Start\n\n  Here.\n</Tile>', "### [Start](https://a.example)\n\nHere."),
        ('<Tile to="https://a.example">\n  See [b](https://b.example).\n</Tile>', "See [b](https://b.example)."),
        ('<Tile to="https://a.example">\n  - a\n  - b\n</Tile>', "- a\n- b"),
        ('<Tile to="https://a.example">\n| a |\n|---|\n| 1 |\n</Tile>', "| a |\n|---|\n| 1 |"),
        ('<Card title="A > B" icon={<Icon />} href="https://a.example">c</Card>', "**[A > B](https://a.example)**\n\nc"),
        ('<ParamField query="n" type="int" default={5} required>\n  Count.\n</ParamField>', "**`n`** (int, query, required, default: 5)\n\nCount."),
        ("<Tabs values={[{label: 'Mac OS', value: 'mac'}]}>\n<TabItem value=\"mac\">a</TabItem>\n</Tabs>", "**Mac OS**\n\na"),
        ('<Update label="May" description="v2">a</Update>', "## May\n\nv2\n\na"),
        ('<Tree>\n<Tree.Folder name="a">\n<Tree.File name="b" />\n</Tree.Folder>\n</Tree>', "- a/\n  - b"),
        ("Use <Novel a={{b: 1}}>this</Novel> here.", "Use this here."),
        ("If a < b, {x: 1} or <T> is {unknown} {", "If a < b, {x: 1} or <T> is {unknown} {"),
        ("import {\n  A,\n} from 'a';\nexport const B = () => {\n  f()\n\n  return <p>Don't</p>\n}\n\nText.", "Text."),
        ('export const v = {n: "1.2"}\n\nVersion {v.n}{" "}now.', "Version 1.2 now."),
        ("{user.staff && <p>secret</p>}\n\nText.", "Text."),
        ("import the data first.\n\nexport it later.", "import the data first.\n\nexport it later."),
        ("<CodeBlock language=\"js\">{`a\n\n  b`}</CodeBlock>", "```js\na\n\n  b\n```"),
        ("```mdx-code-block\n<Tip>Hi.</Tip>\n```", "**Tip:** Hi."),
        ("A\n\n    ## B\n\n    - c\n      - d\n\n    ```\n    e\n    ```", "A\n\n## B\n\n- c\n  - d\n\n```\ne\n```"),
        ("<div style={{ textAlign: 'center' }}>Shown.</div>", "Shown."),
        (":::info[Title]\n\na\n\n:::", "**Info: Title**\n\na"),
    ],
)  # fmt: skip
def test_mdx(written, expected):
    assert body(written, "page.mdx") == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('!!! warning "Hot"\n    a\n\n    b\n\nc', "**Warning: Hot**\n\na\n\nb\n\nc"),
        ('=== "Linux"\n\n    a\n\n=== "Mac"\n\n    b', "**Linux**\n\na\n\n**Mac**\n\nb"),
        ("//// tab | Linux\n\n/// note\n    attrs: {a: b}\n\na\n///\n////", "**Linux**\n\n**Note:**\n\na"),
        ("[a](https://a.example){ .button target=_blank } :material-check: b", "[a](https://a.example) b"),
        ("::: pkg.Thing\n    options:\n      members: true", "API reference: `pkg.Thing`"),
        ("> [!TIP]\n> a", "> **Tip:**\n> a"),
        ("{{% novel a=1 %}}\nKept.\n{{% /novel %}}", "Kept."),
        ("{{< new-in 0.1 />}} a", "(new in 0.1) a"),
        ("{{< highlight go >}}\n\t<b>\n{{< /highlight >}}", "```go\n\t<b>\n```"),
        ("`{{</* a */>}}`\n\n```\n{{%/*/* b */*/%}}\n```", "`{{< a >}}`\n\n```\n{{%/* b */%}}\n```"),
        ('{% hint style="info" %}\na\n{% endhint %}', "**Info:** a"),
        (":::{note}\nSee {func}`~a.b`.\n:::\n\n% secret\n\nc", "**Note:**\n\nSee `b()`.\n\nc"),
        ("<table><tr><th>a<th>b<tr><td>1|2<td><b>x</b></table>", "| a | b |\n| --- | --- |\n| 1\\|2 | **x** |"),
        ("<ul><li>a</li><li>b<br>c</li></ul>", "- a\n- b\n  c"),
        ("Use s3\\-bucket\\. Then a\\_b \\(c\\) &amp; d\\.", "Use s3-bucket. Then a_b (c) & d."),
        ('!!! tip inline end "T"\n    a', "**Tip: T**\n\na"),
        ("![a [b] c](data:image/png;base64,AAAA)", "a [b] c"),
        ("Sub\n---\n\na", "## Sub\n\na"),
        ("![A cat](data:image/png;base64,AAAA) and <img alt='a dog' src='data:image/png;base64,AA'>", "A cat and a dog"),
        ("![A cat][c]\n\n[c]: <data:image/png;base64,AAAA>", "A cat"),
    ],
)  # fmt: skip
def test_dialects(written, expected):
    assert body(written) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("---\ntitle: A\ndescription: B.\ntags: [c]\n---\nText.", "# A\n\nB.\n\nText.\n"),
        ('+++\ntitle = "A"\n+++\nText.', "# A\n\nText.\n"),
        ("---\ntitle: A\ndescription: B.\n---\n\n# A\n\nText.", "# A\n\nB.\n\nText.\n"),
        ("\ufeff---\r\ntitle: 1.10\r\n---\r\nText.\r\n", "# 1.10\n\nText.\n"),
        ("---\ntitle: A: b [\n---\nText.", "# A: b [\n\nText.\n"),
        ("---\n\nText.\n\n---\n\nMore.", "# 快速 start\n\n---\n\nText.\n\n---\n\nMore.\n"),
        ("---\n\nNote: a draft.\n\n---\n", "# 快速 start\n\n---\n\nNote: a draft.\n\n---\n"),
        ("---\n# A\nText.", "# A\n\n---\n\nText.\n"),
        ("Own\n===\n\nText.", "# Own\n\nText.\n"),
        ("", "# 快速 start\n"),
    ],
)
def test_how_a_page_opens(written, expected):
    assert text(render({"快速 start.MD": written}), "/快速 start.MD") == expected


PIECES = [
    *'\n\n\n `<>{}[]()#*-|\\"\t\0é',
    *("```", "    ", "> ", "- ", "# ", "<!--", "-->", "{/*", "*/}", "<Tab title='a'>", "</Tab>"),
    *("<td>", "<tr>", "<table>", "</table>", "<br>", "<a name='n'></a>", "<code>", "</code>"),
    *("<pre>", "</pre>", ":::note", "!!! tip", "{{< a b >}}", "](b.md)", "{ref}`x`", "(x)=", "$$"),
    *("```{note}", "export const a = ", "{a}", "---", "word", "<h2>", "</h2>", "<li>", "&#0;"),
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["md", "mdx"]))
def test_any_text_makes_a_page_whose_headings_are_where_it_says(content, extension):
    rendering = render({f"a.{extension}": "Text.\n\n" + content, "b.md": "# B"})
    page = text(rendering, f"/a.{extension}")
    assert "\0" not in page
    for heading in rendering.pages[f"/a.{extension}"].headings:
        assert page.split("\n")[heading.line - 1].startswith("#" * heading.level)
