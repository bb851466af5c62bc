import pytest

from tests.ingest.render.support import body, public, render

TABS = "**Gas**\n\nValve\n\n**Coil**\n\nSwitch"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<em>class<span> </span></em>Oven(a:<b> </b>int)", "*class* Oven(a: int)"),
        ("2*3*4 [a](b) `c`", r"2\*3\*4 [a]\(b) \`c\`"),
        ('<a href="//a">Go</a><a href="//b">See</a>', "[Go](//a) [See](//b)"),
        ('<ol start="4"><li>10<sup>-3</sup></ol>', "4. 10^-3"),
        ("<pre>a <span><div><span>b</span><div></div></div></span> c</pre>", "```\na b c\n```"),
        ('<pre><span class="boring">a\n</span>b</pre>', "```\nb\n```"),
        ('<pre><span class="line">a</span><span class="line">b</span></pre>', "```\na\nb\n```"),
        (
            '<pre data-language="sh" title="a.sh"><div><div class="gutter">1</div>a</div></pre>',
            '```sh title="a.sh"\na\n```',
        ),
        (
            '<div class="language-c"><span class="lang">c</span><pre>a</pre></div>',
            "```c\na\n```",
        ),
        (
            '<div class="highlight-c"><table><tr><td><pre>1\n2</pre><td><pre>a\nb</table></div>',
            "```c\na\nb\n```",
        ),
        (
            '<div class="tabbed-labels"><label>Gas</label><label>Coil</label></div>'
            "<div><div>Valve</div><div>Switch</div></div>",
            TABS,
        ),
        (
            '<ul role="tablist"><li role="tab">Gas<li role="tab">Coil</ul>'
            '<div><div role="tabpanel">Valve</div><div role="tabpanel" hidden>Switch</div></div>',
            TABS,
        ),
        (
            '<div class="admonition danger"><p class="admonition-title">Hot</p><p>Wait</p></div>',
            "**Danger: Hot**\n\nWait",
        ),
        (
            '<div class="admonitionblock tip"><table><tr><td class="icon"><i title="Tip"></i>'
            "<td><ul><li>a<li>b</ul></table></div>",
            "**Tip:**\n\n- a\n- b",
        ),
        (
            '<div class="admonition tip"><div class="titled"><pre>a\nb</pre></div></div>',
            "**Tip:**\n\n```\na\nb\n```",
        ),
        ('<meta name="description" content="Slogan"><p>Text', "Text"),
    ],
)
def test_html_reads_as_it_looks(markup, expected):
    assert body(markup, "page.html") == expected


def test_anchors_are_the_pages_own():
    page = """<title>Glazes - Book</title><h1 class="menu-title">Book</h1><main>
      <h2 id="top"><a href="#top">Glazes</a></h2> <h2>Times</h2>
      <section id="times"><span id="id7"></span><h2>Times</h2></section>
      <blockquote><h3><a name="old"></a>Cooling</h3></blockquote>
      <dl><dt class="sig" id="fire">fire(<em>*</em>, <em>**more</em>)<a href="_modules/a.html">
      <span class="viewcode-link">[source]</span></a></dt><dd>Fires.</dd></dl></main>"""
    headings = render({"a.html": page}).pages["/a.html"].headings
    assert [heading[1:] for heading in headings] == [
        (1, "top", "Glazes"),
        (2, "", "Times"),
        (2, "times", "Times"),
        (3, "old", "Cooling"),
        (4, "fire", "fire(*, **more)"),
    ]


def test_files_that_are_no_pages_are_left_out_with_a_reason():
    rendering = render(
        {
            "old.html": '<meta http-equiv="Refresh" content="0; URL=a.html">Moved',
            "404.html": "<h1>Nothing here</h1>",
            "search.html": '<h1>Search</h1><div id="search-results"></div>',
            "app.html": '<body><div id="root"></div><script src="a.js"></script>',
            "nav.html": '{% import "a.html" as a %}<p>{{ a }}',
            "errors/404.html": "<h1>404</h1><p>The key is unknown.",
            "guide/search.html": "<h1>Search</h1><p>Type a word.",
        }
    )
    assert set(rendering.pages) == {"/errors/404.html", "/guide/search.html"}
    assert len(rendering.left_out) == 5


@pytest.mark.parametrize(
    "markup",
    [
        '<div role="tablist"><a role="tab" hidden>secret</a></div><p role="tabpanel">a</p>',
        '<div class="tabbed-labels"><label>a</label></div><div><div hidden>secret</div></div>',
        '<div class="admonition note"><p class="title" style="display:none">secret</p></div>',
        '<table><tr><td><svg hidden aria-label="secret"></svg><td hidden rowspan="2">secret',
        '<dl><dt class="sig" id="a">a<script>secret</script><b hidden>secret</b></dl>',
        '<div role="tablist"><a role="tab">a<script>secret</script></a></div><p role="tabpanel">',
        "<template><h1>secret</h1></template><main>a</main>",
        "<pre>a<span hidden>secret</span><style>secret</style></pre>",
    ],
)
def test_hidden_text_becomes_no_label_or_title(markup):
    shown = public({"a.html": f"<p>before</p>{markup}"})
    assert "/a.html" in shown
    assert "secret" not in shown


def test_confluence_export():
    page = (
        '<ol id="breadcrumbs"><li>IT</li></ol><div class="confluence-information-macro-warning">'
        '<p>Hot.</p></div><pre data-syntaxhighlighter-params="brush: bash">boil</pre>'
    )
    assert body(page, "page.html") == "**Warning:**\n\nHot.\n\n```bash\nboil\n```"
