import pytest

from tests.ingest.render.support import render, text

TAB = '<div role="tablist"><b role="tab">Hot</b></div><div role="tabpanel"><p>a</p><p>b</p></div>'


def rendered(name, content):
    rendering = render({name: content})
    lines = text(rendering, f"/{name}").split("\n")
    assert "\n".join(lines).isascii()
    return rendering.pages[f"/{name}"], lines


@pytest.mark.parametrize(
    ("name", "content", "tone"),
    [
        ("a.md", ":::warning Hot\na\n\nb\n:::\nafter", "warning"),
        ("a.md", "/// tip | Hot\na\n\nb\n///\n\nafter", "tip"),
        ("a.md", '!!! danger "Hot"\n    a\n\n    b\n\nafter', "danger"),
        ("a.md", 'before\n\n=== "Hot"\n    a\n\n    b', "tab"),
        ("a.md", "> :::note Hot\n> a\n>\n> b\n> :::\n>\n> after", "note"),
        ("a.mdx", '- <Warning title="Hot">\n  a\n\n  b\n  </Warning>\n- after', "warning"),
        ("a.mdx", '<Tabs><TabItem label="Hot">\na\n\nb\n</TabItem></Tabs>\n\nafter', "tab"),
        ("a.md", "<details><summary>Hot</summary>\n\na\n\nb\n</details>\n\nafter", "tab"),
        ("a.md", '{{< tab name="Hot" >}}\na\n\nb\n{{< /tab >}}\n\nafter', "tab"),
        ("a.rst", ".. admonition:: Hot\n\n   a\n\n   b\n\nafter\n", "note"),
        ("a.html", f"<h1>A</h1>{TAB}<p>after</p>", "tab"),
    ],
)
def test_a_box_runs_from_its_label_to_its_last_line(name, content, tone):
    page, lines = rendered(name, content)
    [box] = page.boxes
    assert (box.tone, lines[box.first - 1][-5:], lines[box.last - 1][-1]) == (tone, "Hot**", "b")
    assert box.last - box.first == 4


def test_boxes_nest_around_code_and_headings_and_one_without_a_label_is_none():
    page, lines = rendered(
        "a.md", "::::tabs\n:::tab A\n:::note\n```\nx\n```\n:::\n## In\ny\n:::\n::::\n## Out\n"
    )
    assert [(lines[a - 1], lines[b - 1]) for a, b, _ in page.boxes] == [
        ("**A**", "y"),
        ("**Note:**", "```"),
    ]
    assert [lines[heading.line - 1] for heading in page.headings] == ["# A", "## In", "## Out"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", 'before\n\n<a id="spot"></a>\n\nhere\n\nafter'),
        ("a.md", 'before\n\n- one\n- <span id="spot">here</span>\n\nafter'),
        ("a.md", "before\n\n[](){#spot} here\n\nafter"),
        ("a.md", "before\n\n(spot)=\n## here\n\nafter"),
        ("a.rst", "before\n\n.. _spot:\n\nhere\n\nafter\n"),
        ("a.html", '<h1>A</h1><p>before</p><div id="spot"><p>here</p></div><p>after</p>'),
        ("a.html", '<h1>A</h1><table><tr><th>a</th></tr><tr id="spot"><td>here</td></tr></table>'),
    ],
)
def test_an_anchor_outside_a_heading_keeps_its_line(name, content):
    page, lines = rendered(name, content)
    [(anchor, line)] = page.anchors
    assert (anchor, "here" in lines[line - 1]) == ("spot", True)


@pytest.mark.parametrize("inside", ["> [a]: b.md", '<a id="q"></a>\n\nword', "[a]: {}b.md{}"])
def test_an_id_changes_nothing_in_the_text(inside):
    def lines(named):
        content = inside.format(f"<span{named}>", "</span>")
        return rendered("a.md", f"<div{named}>\n\n{content}\n\n</div>\n\nafter")[1]

    assert lines(' id="z"') == lines("")
