"""Each construct is drawn as its site draws it, and text that only looks like one stays as it is."""

# ruff: noqa: E501

from playwright.sync_api import expect

from tests.support.models import call
from tests.ui.browser import ask, assert_accessible

DRAW = """async (markdown) => {
  const { renderMarkdown } = await import("./static/js/markdown.js");
  document.getElementById("turns").replaceChildren(renderMarkdown(markdown));
}"""
COLOURED = (
    '$ <font color="#4E9A06">run</font> <u style="text-decoration-style:solid">a</u> &lt;b&gt;'
)
DRAWN = [
    ('```js tab={"span":2} title="a b.js"\nx\n```', ".code .title", ["a b.js"]),
    ("```ts twoslash [vite.config.ts]\nx\n```", ".code .title", ["vite.config.ts"]),
    ('```go {file="a.go" copy=true}\nx\n```', ".code .title", ["a.go"]),
    ("```python Hello there lines {1}\nx\n```", ".code .title", ["Hello there"]),
    ("```bash npm2yarn\nx\n```\n```rust,ignore\nx\n```\n```hl_lines=4\nx\n```", ".code .title", []),
    ("```js\na\n// highlight-next-line\nb\n```", "pre", ["a\nb"]),
    ("```py\n# highlight-start\na\nb\n# highlight-end\nc\n```", ".stressed", ["", ""]),
    ("```js removed-lines={1} added-lines={2}\na\nb\nc\n```", ".removed, .added", ["", ""]),
    ("```js\na // [!code --]\nb // [!code ++]\n```", ".removed, .added, pre", ["", "", "a\nb"]),
    (f"```console\n{COLOURED}\n\x1b[32mok\x1b[0m\n```", "pre", ["$ run a <b>\nok"]),
    ('```console\n<p><font color="#000">a</font></p>\n```', "pre", ['<p><font color="#000">a</font></p>']),
    ("A[^x] B[^y]\n\n[^x]: Two words.\n\n[^y] One.", "sup, .footnote p", ["[1]", "[2]", "Two words.", "One."]),
    ("[^lone]: Nothing refers to this.", ".footnote p", ["Nothing refers to this."]),
    ("Term\n: Its meaning", "dt, dd", ["Term", "Its meaning"]),
    ("- [x] Done\n- [ ] Open", "li:has(:checked)", [" Done"]),
    (r"$a_1 * b_2 * c$, \(x^2\), $n$ 個", "tex-maths:has(math)", ["a1∗b2∗c", "x2", "n"]),
    ("So\n$$\n\\frac{1}{2}\n$$\n\n\\[ a=b \\]\n\n```math\nc\n```", "math.tml-display", ["12", "a=b", "c"]),
    (r"$\nosuchcommand$", "tex-maths code", [r"\nosuchcommand"]),
    ("Go :rocket::tada: `:x:`", "p", ["Go 🚀🎉 :x:"]),
    ("これは**「重要」**です。**注意：**请看", "strong", ["「重要」", "注意："]),
    ("詳細はhttps://a.example/docsを参照。https://a.example/获取更多", "a", ["https://a.example/docs", "https://a.example/"]),
    ("https://a.example/wiki/東京を見る（https://a.example）", "a", ["https://a.example/wiki/東京", "https://a.example"]),
]  # fmt: skip
PLAIN = [
    "It costs $5, or $10 with tax, or 5$ and 10$.",
    "每月$5，每年$50。5$と10$です",
    "Set $HOME/$USER, $PATH:$HOME, ${a}-${b}, $(a)$(b) or $a,$b.",
    "$$ is the id of the shell.",
    "The key user:key:value, 2001:db8:a:b::1 and :nosuchname: at 10:100:20.",
    "Match ^[a-z] or [^a-z] here.",
]


def test_each_construct_is_drawn_and_its_lookalikes_are_not(page, subtests):
    for markdown, selector, texts in DRAWN:
        with subtests.test(markdown):
            page.evaluate(DRAW, markdown)
            if "$" in markdown and "math" in selector:
                page.wait_for_function("() => !document.querySelector('tex-maths:not(:has(*))')")
            assert page.locator("#turns").locator(selector).all_text_contents() == texts
    for text in [*PLAIN, r"A list \[optional\] \(of two\)."]:
        with subtests.test(text):
            page.evaluate(DRAW, text)
            assert page.locator("#turns p").inner_html() == text.replace("\\", "")


def test_an_empty_header_takes_no_room(page):
    page.evaluate(DRAW, "|  |  |\n|-|-|\n| a | b |\n\n|  | c |\n|-|-|\n| a | b |")
    empty, filled = (head.bounding_box()["height"] for head in page.locator("#turns thead").all())
    assert empty <= 1 < filled


def test_an_answer_has_them_too_and_the_maths_library_waits_for_a_formula(tab, site, models):
    said = "The daemon listens on port $7000$ :tada: [source](/reference/ports.md#L3-L3)"
    models.script = lambda request: (
        said if request.results else call("docs_bash", command="cat /reference/ports.md")
    )
    tab.goto(f"{site.url}/#page=/guide/install.md")
    expect(tab.locator("#reader pre")).to_be_visible()
    expect(tab.locator("script[src*=temml]")).to_have_count(0)
    tab.keyboard.press("Escape")
    answer = ask(tab, "Which port?").locator(".answer")
    expect(answer.locator("math")).to_have_text("7000")
    expect(answer).to_contain_text("🎉")
    tab.evaluate(DRAW, "\n\n".join(markdown for markdown, *_ in DRAWN))
    assert_accessible(tab)
