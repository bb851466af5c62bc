"""Excel: a section for each visible sheet, with its values as they are displayed."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from lxml import etree

from ingest.render.formats.office.package import local_name, opened
from ingest.render.formats.office.writing import Part, Tables, Title, literal, page
from ingest.render.reading.finish import file_title
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.values import Unreadable, truthy

LAST_COLUMN = 16_384
MAX_AREA = 10_000_000
"""Cells of a sheet that are looked at, empty ones included."""
LOCAL_FORMATS = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
"""Excel shows these two in each reader's own order of day and month."""

Cells = dict[int, dict[int, str]]
"""By row and column, counted from 1."""


@dataclass
class SheetLayout:
    """What openpyxl only tells of a sheet that it holds whole, with every merged cell made."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[str] = field(default_factory=list)
    uncalculated: int = 0

    @classmethod
    def of(cls, sheet: Any) -> "SheetLayout":
        layout, row, columns = cls(), 0, set()
        with sheet._get_source() as source:
            for _, node in etree.iterparse(source, tag=("{*}row", "{*}col", "{*}mergeCell")):
                size = node.get("ht") or node.get("width") or 1
                is_hidden = truthy(node.get("hidden")) or not float(size)
                if local_name(node) == "mergeCell":
                    layout.merged.append(node.get("ref"))
                elif local_name(node) == "row":
                    row = int(float(node.get("r", row + 1)))
                    if is_hidden:
                        layout.hidden_rows.add(row)
                    else:
                        layout.uncalculated += sum(map(_lacks_result, node))
                elif is_hidden:
                    columns.add((int(node.get("min")), min(int(node.get("max")), LAST_COLUMN)))
                node.clear()
        reached = 0
        for first, last in sorted(columns):
            layout.hidden_columns.update(range(max(first, reached), last + 1))
            reached = max(reached, last)
        return layout


def read(reading: Reading) -> list[UnlinkedPage]:
    import openpyxl

    # It warns of each feature that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    parts: list[Part] = []
    tables = Tables()
    with opened(reading.data, "Excel") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible" and (found := _sheet(sheet, tables, reading)):
                parts += [Title(1, literal(sheet.title)), *found]
    return page(parts, reading, file_title(reading.name))


def _sheet(sheet: Any, tables: Tables, reading: Reading) -> list[Part]:
    layout = SheetLayout.of(sheet)
    if layout.uncalculated:
        reading.problems.append(
            f'Formulas in the sheet "{sheet.title}" have no stored result, so their cells are '
            "empty. Open the file in Excel and save it."
        )
    cells, bold = _cells(sheet, layout, tables)
    _spread(cells, layout, tables)
    parts = []
    for block in _blocks(cells, bold):
        columns = sorted({column for row in block for column in row})
        tables.afford(len(block) * len(columns))
        parts += tables.sheet([[row.get(column, "") for column in columns] for row in block])
    return parts


def _cells(sheet: Any, layout: SheetLayout, tables: Tables) -> tuple[Cells, set[int]]:
    """The visible values, and the rows in which all are bold."""
    cells: Cells = {}
    bold, area, count, size = set(), 0, 0, 0
    sheet.reset_dimensions()  # Programs state them wrongly.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if (area := area + len(row) + 1) > MAX_AREA:
            raise Unreadable(
                f'The sheet "{sheet.title}" spans more than {MAX_AREA:,} cells. '
                "Delete its unused rows and columns."
            )
        if number in layout.hidden_rows:
            continue
        filled = [cell for cell in row if cell.value is not None]
        for cell in filled:
            if cell.column not in layout.hidden_columns and (text := _displayed(cell, sheet)):
                tables.afford(count := count + 1, size := size + len(text))
                cells.setdefault(number, {})[cell.column] = text
        if filled and all(cell.font.b for cell in filled):
            bold.add(number)
    return cells, bold


def _displayed(cell: Any, sheet: Any) -> str:
    from xlfmt import format_value

    value, style = cell.value, LOCAL_FORMATS.get(cell.number_format, cell.number_format)
    if type(value) is int and style == "General":
        return str(value)  # Excel shortens a long one to fit, and an id would lose its digits.
    if isinstance(value, timedelta):
        value /= timedelta(days=1)
    return literal(format_value(value, style, date1904=sheet.parent.epoch.year == 1904).strip())


def _spread(cells: Cells, layout: SheetLayout, tables: Tables) -> None:
    """A merged cell's value stands in each of its places, over whatever lies covered there."""
    from openpyxl.utils import range_boundaries

    area, last_row = 0, max(cells, default=0)
    for left, top, right, bottom in map(range_boundaries, layout.merged):
        rows, columns = range(top, min(bottom, last_row) + 1), range(left, right + 1)
        tables.afford(area := area + len(rows) * len(columns))
        text = cells.get(top, {}).get(left, "")
        places = {column: text for column in columns if column not in layout.hidden_columns}
        for row in cells.keys() & rows:
            cells[row] |= places


def _blocks(cells: Cells, bold: set[int]) -> Iterator[list[dict[int, str]]]:
    """After an empty row, a bold one starts another table."""
    block: list[dict[int, str]] = []
    for number, row in cells.items():
        if block and number in bold and number - 1 not in cells:
            yield block
            block = []
        block.append(row)
    if block:
        yield block


def _lacks_result(cell: etree._Element) -> bool:
    return cell.find("{*}f") is not None and not cell.findtext("{*}v") and cell.get("t") != "str"
