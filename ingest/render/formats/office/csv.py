"""CSV, as one table."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from ingest.render.formats import code
from ingest.render.formats.office.writing import Tables, literal, page
from ingest.render.reading.finish import file_title
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.values import Unreadable, decode

SEPARATORS = "\t;,|"
"""Of two that fit alike, the earlier wins: a comma is the more likely to be part of a value."""
STATED = re.compile(r'(?i)"?sep=(.)"?\n')
"""The first line with which a file tells Excel its separator."""
SAMPLE_ROWS = 100


def read(reading: Reading) -> list[UnlinkedPage]:
    if reading.catalog.named(reading.name):
        return [code.unchanged(reading, definitions=False)]
    text = decode(reading.data)
    if stated := STATED.match(text):
        text, separator = text[stated.end() :], stated[1]
    else:
        separator = max(SEPARATORS, key=lambda each: _even_rows(text, each))
    tables, rows, cells = Tables(), [], 0
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            tables.afford(cells := cells + (len(row) or 1))
            rows.append([literal(cell.strip()) for cell in row])
    except csv.Error as error:
        raise Unreadable(
            f"Not valid CSV (line {reader.line_num}): {error}. Check its quotes."
        ) from None
    return page(tables.sheet(rows), reading, file_title(reading.name))


def _even_rows(text: str, separator: str) -> int:
    """How many of the first rows the separator cuts into the same number of cells."""
    rows = csv.reader(io.StringIO(text[: csv.field_size_limit()]), delimiter=separator)
    widths = Counter(len(row) for row in islice(rows, SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)
