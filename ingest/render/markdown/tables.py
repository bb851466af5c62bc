"""Tables whose every value stays in its own row and column."""

import html
import re
from typing import NamedTuple

from ingest.render.markdown import icons
from ingest.render.markdown.elements import Block, Element, pipe_table
from ingest.render.reading.reading import Reading

GROUP, ROW, CELL = "\0G", "\0R", re.compile(r"\0D(\d+)x(\d+):")
HIDDEN = "\0H"
"""In a header, it takes its column out."""
HEAD = "\0T"
"""Marks a cell that heads others."""
BOLD = re.compile(r"\s*+(?:\*\*.*\*\*)?\s*+")
MAX_COLUMNS = 100
"""How many columns one cell may span."""
RULE = re.compile(r"[ \t>]*+(?=[^|\n]*+\|)\|?(?: *+:?-++:? *+(?:\||$))++[ \t]*+")
CODE_SPAN = re.compile(r"\0s\d+;|(?<![`\\])(`++)[^`]++\1(?!`)")
PIPE = re.compile(r"(?<!\\)\|")
BLANK_FIRST = re.compile(r"^([ \t>]*+)(?=(?:&nbsp;|&#160;|&#x[aA]0;|\xa0)++ *+\|)")
BLANK_LAST = re.compile(r"\| *+(?:&nbsp;|&#160;|&#x[aA]0;|\xa0)++ *+$")


class SpanningCell(NamedTuple):
    rows: int
    """0 for all that are left in its group."""
    columns: int
    text: str


def render(name: str, element: Element, reading: Reading) -> str:
    """Groups, rows and cells mark their starts, and the table reads the marks."""
    body = " ".join(element.body.split())
    if name in ("td", "th"):
        columns = min(_span(element, "colspan") or 1, MAX_COLUMNS)
        # GitBook's cards keep the link that they lead to in a hidden column.
        is_hidden = "data-hidden" in element.attrs and "data-card-target" not in element.attrs
        body = HEAD * (name == "th") + (HIDDEN if is_hidden else _escaped(body, reading))
        return f"\0D{_span(element, 'rowspan')}x{columns}:{body}"
    if name != "table":
        body = CELL.sub(rf"\g<0>{HEAD}", body) if name == "thead" else body
        return ROW + body if name == "tr" else GROUP + body + GROUP
    caption = re.split("\0[GRD]", element.body, maxsplit=1)[0]
    rows = []
    for group in element.body[len(caption) :].split(GROUP):
        loose, *written = group.split(ROW)
        rows += laid_out([_cells(row) for row in [loose] * bool(loose.strip()) + written], reading)
    first = next(filter(None, rows), [""])
    hidden = {at for at, cell in enumerate(first) if HIDDEN in cell}
    rows = [[_unmarked(cell) for at, cell in enumerate(row) if at not in hidden] for row in rows]
    # The first cell alone may head its own row.
    return Block(f"{caption.strip()}\n\n{_written(rows, HEAD in first[-1])}".strip())


def of_cells(rows: list[list[str]], reading: Reading, *, has_header: bool) -> str:
    """A table of converted cells, whose code may have pipes in it."""
    return _written([[_escaped(cell, reading, r"\|") for cell in row] for row in rows], has_header)


def without_marks(text: str) -> str:
    """For cells that stood in no table."""
    return CELL.sub(" ", _unmarked(text).replace(GROUP, "").replace(ROW, "\n"))


def mended(text: str, reading: Reading) -> str:
    """Markdown's own tables, written so that every reader finds the same cells."""
    lines = text.split("\n")
    width = 0
    for number, line in enumerate(lines):
        if "|" not in line:
            width = 0
        elif width:
            lines[number] = _mended_row(line, width, reading)
        elif number and RULE.fullmatch(line):
            width = _width(line)
            lines[number - 1] = _mended_row(lines[number - 1], width, reading)
    return "\n".join(lines)


def _written(rows: list[list[str]], has_header: bool) -> str:
    """Markdown needs a header. A row of data in its place would seem to be about all the others."""
    first = map(html.unescape, next(filter(None, rows), []))
    return pipe_table(rows if has_header or all(map(BOLD.fullmatch, first)) else [[""], *rows])


def _unmarked(cells: str) -> str:
    return cells.replace(HIDDEN, "").replace(HEAD, "")


def _mended_row(row: str, width: int, reading: Reading) -> str:
    row = icons.SHORTCODE.sub(lambda icon: icons.sign(icon[1]) or icons.mark(icon[1]), row)
    row = icons.spelled(row, reading.problems)
    # A blank cell at either end would vanish once its entity has become a space.
    row = BLANK_LAST.sub("| |", BLANK_FIRST.sub(r"\1|", row))
    # In a row that has the right number of cells already, two backticks only look like a span.
    return _escaped(row, reading) if _width(reading.stash.words(row)) > width else row


def _width(row: str) -> int:
    return len(PIPE.findall(row.strip(" \t>")[1:-1])) + 1


def _escaped(text: str, reading: Reading, pipe: str = PIPE.pattern) -> str:
    """A pipe ends a cell even inside backticks."""

    def escape(span: re.Match[str]) -> str:
        code = reading.stash.words(span[0])
        return reading.stash(re.sub(pipe, r"\\|", code)) if "|" in code else span[0]

    return CODE_SPAN.sub(escape, text)


def _span(element: Element, attribute: str) -> int:
    number = re.match(r"[0-9]{1,5}", element.get(attribute))
    return int(number[0]) if number else 1


def _cells(row: str) -> list[SpanningCell]:
    before, *parts = CELL.split(row)
    found = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    cells = [SpanningCell(int(rows), int(columns), text) for rows, columns, text in found]
    return cells or [SpanningCell(1, 1, before)] * bool(before.strip())


def laid_out(group: list[list[SpanningCell]], reading: Reading) -> list[list[str]]:
    """Markdown has no spans, so a value is repeated in each place that it applies to."""
    grid: list[dict[int, str]] = [{} for _ in group]
    for top, cells in enumerate(group):
        left = 0
        for cell in cells:
            while left in grid[top]:
                left += 1
            # A cell that has its row to itself is a subheading, and is said once.
            is_alone = len(cells) == 1 and not grid[top] and cell.rows == 1
            columns = range(left, left + (1 if is_alone else cell.columns))
            rows = grid[top : top + (cell.rows or len(grid))]
            reading.spend((len(rows) * len(columns) - 1) * (len(cell.text) + 3))
            for row in rows:
                row.update(dict.fromkeys(columns, cell.text))
    return [[row.get(at, "") for at in range(max(row, default=-1) + 1)] for row in grid]
