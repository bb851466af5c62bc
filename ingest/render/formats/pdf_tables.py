"""The tables on a page of a PDF, found by where its words stand."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

Rows = list[list[str]]
FEWEST_COLUMNS = 3
"""Of a table without rules. Two are as often a list, or a heading with its page number."""


class Phrase(NamedTuple):
    """Words with no wide gap between them."""

    left: float
    right: float
    text: str


Line = list[Phrase]


def with_tables(page: Any) -> list[str | Rows]:
    """A pdfplumber page as lines and tables, in the order in which it was written."""
    # Typed spaces, as in code, make no gap between columns.
    runs = page.extract_words(use_text_flow=True, x_tolerance_ratio=0.15, keep_blank_chars=True)
    words = [run | {"text": run["text"].strip()} for run in runs if run["text"].strip()]
    ruled, places = {}, [0] * len(words)
    for number, table in enumerate(page.find_tables(), 1):
        near = [at for at, word in enumerate(words) if _contains(table.bbox, word)]
        inside = [at for at in near if not places[at] and _in_a_cell(table, words[at])]
        if rows := _ruled(table, [words[at] for at in inside]):
            ruled[number] = rows
            for at in inside:
                places[at] = number
    blocks: list[str | Rows] = []
    for number, run in groupby(zip(places, words, strict=True), lambda pair: pair[0]):
        if not number:
            blocks += _unruled(_lines([word for _, word in run]))
        elif number in ruled:
            blocks.append(ruled.pop(number))
    return blocks


def _in_a_cell(table: Any, word: dict[str, Any]) -> bool:
    return any(_contains(box, word) for box in table.cells)


def _contains(box: tuple[float, ...], word: dict[str, Any]) -> bool:
    x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
    return box[0] <= x < box[2] and box[1] <= y < box[3]


def _ruled(table: Any, words: list[dict[str, Any]]) -> Rows:
    """A merged cell's text stands in each of its places.

    Empty if the rules are no table's, as in a chart, or do not part every row and column.
    """
    lefts, tops = (sorted({box[side] for box in table.cells}) for side in (0, 1))
    rows = [[""] * len(lefts) for _ in tops]
    stacks: Counter[float] = Counter()
    for box in table.cells:
        lines = _lines([word for word in words if _contains(box, word)])
        if sum(len(line) > 1 for line in lines) > 2:
            return []
        texts = [" ".join(phrase.text for phrase in line) for line in lines]
        stacks[box[1]] += sum(text[-1].isdigit() and text[0].isdigit() for text in texts) > 1
        for row in (row for row, top in zip(rows, tops, strict=True) if box[1] <= top < box[3]):
            for column in (at for at, left in enumerate(lefts) if box[0] <= left < box[2]):
                row[column] = " ".join(texts)
    rows = [row for row in rows if any(row)]
    # Numbers do not wrap, so several cells that each stack them are rows without a rule.
    return rows if len(rows) > 1 and len(lefts) > 1 and max(stacks.values()) < 2 else []


def _lines(words: list[dict[str, Any]]) -> list[Line]:
    lines: list[Line] = []
    for last, word in zip([None, *words], words, strict=False):
        phrase, size = Phrase(word["x0"], word["x1"], word["text"]), word["height"]
        if not last or abs(word["top"] - last["top"]) > size / 2 or word["x1"] < last["x0"]:
            lines.append([phrase])
        elif word["x0"] - last["x1"] > size * 0.8:
            lines[-1].append(phrase)
        else:
            start = lines[-1].pop()
            lines[-1].append(Phrase(start.left, phrase.right, f"{start.text} {phrase.text}"))
    return lines


def _unruled(lines: list[Line]) -> Iterator[str | Rows]:
    """Lines are a table as long as their phrases stand in the same columns."""
    start = 0
    while start < len(lines):
        end, columns = _extent(lines, start)
        # Of a header's cells, only the corner is ever empty.
        if end - start > 1 and FEWEST_COLUMNS <= len(columns) <= len(lines[start]) + 1:
            yield [[_at(column, line) for column in columns] for line in lines[start:end]]
            start = end
        else:
            yield " ".join(phrase.text for phrase in lines[start])
            start += 1


def _extent(lines: list[Line], start: int) -> tuple[int, Line]:
    """Where a table that starts at a line would end, and its columns."""
    end, columns = start + 1, lines[start]
    so_far = columns
    for at in range(end, len(lines) if len(columns) > 1 else end):
        merged = _merged([*so_far, *lines[at]])
        is_aligned = len(so_far) <= len(merged) < len(so_far) + len(lines[at])
        if not is_aligned or len(lines[at]) > sum(bool(_at(each, lines[at])) for each in merged):
            break
        so_far = merged
        if len(lines[at]) > 1:  # A short line under the last row is no row.
            end, columns = at + 1, merged
    return end, columns


def _merged(phrases: Line) -> Line:
    columns: Line = []
    for phrase in sorted(phrases):
        if columns and phrase.left < columns[-1].right:
            columns[-1] = columns[-1]._replace(right=max(columns[-1].right, phrase.right))
        else:
            columns.append(phrase)
    return columns


def _at(column: Phrase, line: Line) -> str:
    return " ".join(each.text for each in line if column.left <= each.left < column.right)
