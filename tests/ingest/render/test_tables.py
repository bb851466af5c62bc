"""A table says what it said, in an HTML file and inside Markdown alike."""

from itertools import product
from random import Random

import lxml.html
import pytest
from markdown_it import MarkdownIt

from tests.ingest.render.support import body, everything, render

BOTH = pytest.mark.parametrize("name", ["page.md", "page.mdx", "page.html"])
VALUES = {
    "v{}": "v{}",
    "{};": "{};",
    "a|{}": "a|{}",
    "<code>a|{}</code>": "a|{}",
    "<p>a</p><p>{}</p>": "a {}",
    "a<br/>{}": "a {}",
    "&nbsp;": "",
    "": "",
    '<i class="fa fa-check"></i>': "✓",
    '<svg class="lucide lucide-x"><path d="M0 0"/></svg>': "✗",
    '<svg aria-label="Partly"><path d="M0 0"/></svg>': "Partly",
    '<img src="/img/tick.png"/>': "✓",
}
"""As written, and as a reader sees it."""


def cells(markdown):
    table = lxml.html.fromstring(MarkdownIt().enable("table").render(markdown))
    return [[cell.text_content() for cell in row] for row in table.iter("tr")]


def random_table(random):
    """Tiles a grid with rectangles, so that the right result is known before any HTML is."""
    height, width = random.randint(1, 5), random.randint(2, 5)
    grid, rows = {}, [""] * height
    for top, left in product(range(height), range(width)):
        if (top, left) in grid:
            continue
        free = next((n for n in range(left, width) if (top, n) in grid), width) - left
        across = min(random.choice([1, 1, 2, 3]), free, width - 1)
        down = min(random.choice([1, 1, 2, 3]), height - top)
        written, seen = (text.format(len(grid)) for text in random.choice(list(VALUES.items())))
        grid |= dict.fromkeys(product(range(top, top + down), range(left, left + across)), seen)
        tag = random.choice(["td", "th"])
        rows[top] += f'<{tag} rowspan="{down}" colSpan="{across}">{written}</{tag}>'
    markup = "<table>\n" + "".join(f"<tr>{row}</tr>\n" for row in rows) + "</table>"
    expected = [[grid[row, column] for column in range(width)] for row in range(height)]
    has_header = rows[0].endswith("</th>") or not any(expected[0])
    return markup, expected if has_header else [[""] * width, *expected]


@BOTH
def test_every_value_stays_in_its_row_and_column(name):
    for seed in range(60):
        markup, expected = random_table(Random(seed))
        assert cells(body(markup, name)) == expected, markup


@BOTH
def test_a_span_ends_with_its_group_of_rows(name):
    head = '<thead><tr><th rowspan="9">a</th><th>b</th></tr></thead>'
    rest = '<tbody><tr><td rowspan="0">c</td><td>d</td></tr><tr><td>e</td></tr></tbody>'
    assert cells(body(f"<table>{head}{rest}</table>", name)) == [["a", "b"], ["c", "d"], ["c", "e"]]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("page.html", "<table><tr><td>a<td>b<tr><td>c<td>d</table>"),
        ("page.html", "<table><tr><th>a<td>b<tr><th>c<td>d</table>"),
        ("page.md", "<table><tr><td><b>a</b><td>b<tr><td>c<td>d</table>"),
        ("page.rst", "== ==\na  b\nc  d\n== =="),
        ("page.rst", ".. list-table::\n  :header-rows: 0\n\n  * - a\n    - b\n  * - c\n    - d"),
        ("page.md", "```{csv-table}\na, b\nc, d\n```"),
    ],
)  # fmt: skip
def test_row_of_data_does_not_become_the_header(name, table):
    assert cells(body(table, name)) == [["", ""], ["a", "b"], ["c", "d"]]


@BOTH
@pytest.mark.parametrize(
    "header",
    [
        "<tr><td></td><th>b</th></tr>",
        "<thead><tr><td></td><td>b</td></tr></thead>",
        "<tr><td></td><td><strong>b</strong></td></tr>",
        "<tr><td>&nbsp;</td><td><strong>b</strong></td></tr>",
    ],
)
def test_row_that_looks_like_a_header_is_one(name, header):
    table = f"<table>{header}<tr><td>c</td><td>d</td></tr></table>"
    assert cells(body(table, name)) == [["", "b"], ["c", "d"]]


def test_spans_cannot_blow_a_page_up():
    table = (
        "<table><tr>" + '<td rowspan="0" colspan="100">' + "word " * 100 + "<td>a" + "<tr>" * 500
    )
    assert "expands by more than" in render({"a.html": table}).problems[0].message


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("&nbsp; | A\n--- | ---\nb | c", [["", "A"], ["b", "c"]]),
        ("| &nbsp; | A |\n|---|---|\n| b | c |", [["", "A"], ["b", "c"]]),
        ("| `a|b` | A |\n|:-|-:|\n| `<c>|d` | `e\\|f` |", [["a|b", "A"], ["<c>|d", "e|f"]]),
        ("| A | B |\n|-|-|\n| ` | ` |", [["A", "B"], ["`", "`"]]),
        ('| A | B |\n|-|-|\n| b | <span class="icon-close"></span> |', [["A", "B"], ["b", "✗"]]),
        ("| A | B |\n|-|-|\n| :material-check: | :octicons-x-16: |", [["A", "B"], ["✓", "✗"]]),
        ('| A | B |\n|-|-|\n| b | <Icon icon="check" /> |', [["A", "B"], ["b", "✓"]]),
        ('| A |\n|-|\n| <i class="fa fa-star"></i> |', [["A"], ["(star icon)"]]),
        ('| A |\n|-|\n| <i class="fa fa-star"></i> Top |', [["A"], ["Top"]]),
        ("| A |\n|-|\n| :material-lock: |", [["A"], ["(lock icon)"]]),
        ("| A |\n|-|\n| <svg><title>Beta</title></svg> |", [["A"], ["Beta"]]),
    ],
)
def test_markdown_tables_keep_their_cells(markdown, expected):
    assert cells(body(markdown)) == expected


@BOTH
@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<s>5</s> 7", "~~5~~ 7"),
        ('<span style="text-decoration: line-through">5</span> 7', "~~5~~ 7"),
        ("<code><del>--old</del></code>", "~~`--old`~~"),
        ("<del><p>a</p><ul><li>b</li></ul></del>", "~~a~~\n\n- ~~b~~"),
        ("<del><pre>a\nb</pre></del>", "(struck out) \n```\na\nb\n```"),
    ],
)
def test_struck_out_text_stays_struck_out(name, markup, expected):
    assert body(markup, name).replace("\n\n```", "\n```") == expected


def test_icon_with_no_name_is_reported():
    rendering = render({"a.md": "| A |\n|-|\n| <svg><path/></svg> |"})
    assert "| (icon) |" in everything(rendering)
    assert "aria-label" in rendering.problems[0].message


@pytest.mark.parametrize(
    "table",
    [
        "======= =======\nA       B\n======= =======\n``a|b`` c | d\n======= =======",
        ".. list-table::\n   :header-rows: 1\n\n   * - A\n     - B\n   * - ``a|b``\n     - c | d",
        ".. csv-table::\n   :header: A, B\n\n   :code:`a|b`, c | d",
    ],
)
def test_pipe_in_a_restructured_table_stays_in_its_cell(table):
    assert cells(body(table, "page.rst")) == [["A", "B"], ["a|b", "c | d"]]


def test_span_in_a_grid_table_moves_no_value():
    table = "+---+---+\n| A | B |\n+===+===+\n| a | 1 |\n|   +---+\n|   | 2 |\n+---+---+"
    assert cells(body(table, "page.rst")) == [["A", "B"], ["a", "1"], ["a", "2"]]
