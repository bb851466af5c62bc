"""The tables on the pages of a PDF, found by their rules or by where their words stand."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any, NamedTuple

from ingest.render.formats.pdf_lines import Line, Phrase, bands, lines, merged, phrases, within

Rows = list[list[str]]
FEWEST_COLUMNS = 3
"""Of a table without rules. Two are as often a list, or a heading with its page number."""
NUMBER = re.compile(r"\W*\d[\d\W]*")
FEW_ROWS = 4
WIDEST_LEADING = 4
"""In font sizes. What stands further below a row, such as a page's number, is not the next one."""
MOST_ROWS = 500
"""That are looked at in one go."""
FOOT = 0.8
"""A table that ends below this share of its page may go on over the next."""


class Grid(NamedTuple):
    columns: Line
    """Each with the text of its header."""
    rows: Rows
    bottom: float


class TableFinder:
    """Takes the pages of one file in order, since a table may go on without its header."""

    def __init__(self) -> None:
        self._open: Grid | None = None
        """The last page's table, until this page has shown something else."""
        self._running_head = ""

    def blocks(self, page: Any) -> list[str | Rows]:
        """A pdfplumber page as lines and tables, in the order in which it was written."""
        words = phrases(page)
        ruled, places = {}, [0] * len(words)
        for number, table in enumerate(page.find_tables(), 1):
            near = [at for at, word in enumerate(words) if _contains(table.bbox, word)]
            inside = [at for at in near if not places[at] and _in_a_cell(table, words[at])]
            if len(inside) == len(near) and (grid := _ruled(table, [words[at] for at in inside])):
                ruled[number] = grid
                for at in inside:
                    places[at] = number
        blocks: list[str | Rows] = []
        last = None
        for number, run in groupby(zip(places, words, strict=True), lambda pair: pair[0]):
            found: Iterable[str | Grid] = []
            if not number:
                found = self._unruled(bands([word for _, word in run]))
            elif grid := ruled.pop(number, None):
                found = [_headed(grid, self._open) if self._open else grid]
            for block in found:
                is_head = not blocks and _without_numbers(block) == self._running_head != ""
                self._open = self._open if is_head else None
                last = block if isinstance(block, Grid) else last
                blocks.append(block.rows if isinstance(block, Grid) else block)
        self._open = last if last and last.bottom > FOOT * page.height else None
        self._running_head = _without_numbers(blocks[0]) if blocks else ""
        return blocks

    def _unruled(self, found: list[list[Line]]) -> Iterator[str | Grid]:
        """Rows are a table as long as their phrases stand in the same columns."""
        rows = [merged([*chain(*band)]) for band in found]
        start = 0
        while start < len(rows):
            ahead = rows[start : start + MOST_ROWS]
            count, grid = (self._open and _continued(self._open, ahead)) or _table(ahead)
            if grid:
                yield grid
            else:
                yield from (" ".join(phrase.text for phrase in line) for line in found[start])
            start += count if grid else 1


def _headed(grid: Grid, last: Grid) -> Grid:
    """A ruled table that goes on from the last page gets its header again."""
    own, others = ([round(column.left) for column in each.columns] for each in (grid, last))
    if own == others and _is_body(grid.rows[0], grid.columns, last):
        return Grid(last.columns, [last.rows[0], *grid.rows], grid.bottom)
    return grid


def _continued(last: Grid, rows: list[Line]) -> tuple[int, Grid] | None:
    """The same for one without rules, whose rows must keep to its columns."""
    count, grid = _table([last.columns, *rows])
    is_caption = len(rows[0]) == 1 and abs(rows[0][0].left - last.columns[0].left) > 0.5
    fits = grid and len(grid.columns) == len(last.columns) and not is_caption
    return (count - 1, grid) if grid and fits and _is_body(grid.rows[1], rows[0], last) else None


def _without_numbers(block: object) -> str:
    return re.sub(r"\d", "", block) if isinstance(block, str) else ""


def _is_body(cells: list[str], row: Line, table: Grid) -> bool:
    """Whether a row cannot be the header of a new table that has the same columns."""
    pairs = zip(cells, table.rows[0], strict=True)
    has_value = any(NUMBER.fullmatch(cell) and not NUMBER.fullmatch(head) for cell, head in pairs)
    differs = row[-1].font != table.columns[-1].font
    return cells != table.rows[0] and (has_value or differs or not all(cells[1:]))


def _in_a_cell(table: Any, word: Phrase) -> bool:
    return any(_contains(box, word) for box in table.cells)


def _contains(box: tuple[float, ...], word: Phrase) -> bool:
    x, y = (word.left + word.right) / 2, (word.top + word.bottom) / 2
    return box[0] <= x < box[2] and box[1] <= y < box[3]


def _ruled(table: Any, words: Line) -> Grid | None:
    """A merged cell's text stands in each of its places.

    None if the rules are no table's, as in a chart, or do not part every row and column.
    """
    lefts, tops = (sorted({box[side] for box in table.cells}) for side in (0, 1))
    rows = [[""] * len(lefts) for _ in tops]
    stacks: Counter[float] = Counter()
    for box in table.cells:
        found = lines([word for word in words if _contains(box, word)])
        texts = [" ".join(phrase.text for phrase in line) for line in found]
        covered = [at for at, left in enumerate(lefts) if box[0] <= left < box[2]]
        if sum(len(line) > 1 for line in found) > (2 if len(covered) == 1 else 0):
            return None
        stacks[box[1]] += sum(bool(NUMBER.fullmatch(text)) for text in texts) > 1
        for row in (row for row, top in zip(rows, tops, strict=True) if box[1] <= top < box[3]):
            for column in covered:
                row[column] = " ".join(texts)
    rows = [row for row in rows if any(row)]
    # Numbers do not wrap, so cells that stack them are rows without a rule.
    if len(rows) < 2 or len(lefts) < 2 or max(stacks.values()) > (len(rows) > 2):
        return None
    columns = [words[0]._replace(left=left, right=left) for left in lefts]
    return Grid(columns, rows, table.bbox[3])


def _table(rows: list[Line]) -> tuple[int, Grid | None]:
    """The table that starts with the first of the rows, and how many of them it takes."""
    count, columns = _extent(rows)
    header, body = rows[0], rows[1:count]
    columns = _paired(columns, header, [*chain(*body)])
    # Of a header's cells, only the corner is ever empty. A longer table may do without a header.
    fullest = max(map(len, rows[:count])) if count > FEW_ROWS else len(header)
    if not body or not FEWEST_COLUMNS <= len(columns) <= fullest + 1:
        return 0, None
    cells = [[within(column, header) for column in columns]]
    for row in body:
        texts = [within(column, row) for column in columns]
        at = next(at for at, text in enumerate(texts) if text)
        if at and len(row) == 1 and cells[-1][at] and not NUMBER.fullmatch(texts[at]):
            cells[-1][at] += f" {texts[at]}"  # the rest of a wrapped cell
        else:
            cells.append(texts)
    pairs = zip(columns, cells[0], strict=True)
    named = [column._replace(text=text, font=header[-1].font) for column, text in pairs]
    return count, Grid(named, cells, body[-1][0].bottom) if len(cells) > 1 else None


def _extent(rows: list[Line]) -> tuple[int, Line]:
    """How many rows keep to the columns of those above them, and these columns."""
    count, columns = 1, rows[0]
    so_far = columns
    for at in range(1, len(rows) if len(columns) > 1 else 0):
        joined = [each._replace(text="") for each in merged([*so_far, *rows[at]])]
        is_aligned = len(so_far) <= len(joined) < len(so_far) + len(rows[at])
        first = min(rows[at], key=lambda phrase: phrase.top)
        above = max(phrase.bottom for phrase in rows[at - 1])
        gap = (first.top - above) / max(first.bottom - first.top, 1)
        is_aligned &= gap < WIDEST_LEADING
        filled = [bool(within(each, rows[at])) for each in joined]
        if not is_aligned or len(rows[at]) > sum(filled):
            break
        so_far = joined
        # A short line under the last row is no row, unless it goes on with a cell's words.
        is_rest = not filled[0] and gap < 0.5 and not NUMBER.fullmatch(first.text)
        if len(rows[at]) > 1 or is_rest:
            count, columns = at + 1, joined
    return count, columns


def _paired(columns: Line, header: Line, body: Line) -> Line:
    """A header that is aligned unlike its values stands beside them, not above them."""
    kinds = "".join(
        "="
        if not at or bool(within(each, header)) == bool(within(each, body))
        else "h"
        if within(each, header)
        else "v"
        for at, each in enumerate(columns)
    )
    columns = list(columns)
    for run in reversed(list(re.finditer(r"(?<==)(?:(?:hv)++|(?:vh)++)(?![hv])", kinds))):
        for at in reversed(range(run.start(), run.end(), 2)):
            columns[at : at + 2] = [columns[at]._replace(right=columns[at + 1].right)]
    return columns
