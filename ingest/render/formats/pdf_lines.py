"""The words on a page of a PDF, gathered into phrases and lines by where they stand."""

from collections import defaultdict
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

WIDE_GAP = 0.8
"""In font sizes. It parts two cells, whatever wrote the file."""
NARROW_GAP = 0.2
STROKE = 0.28
"""In font sizes: how far above the baseline a line strikes words out."""
TALLEST_ROW = 15
"""In font sizes. Text that goes further back up is the page's next column."""


class Phrase(NamedTuple):
    """Words with no wide gap between them."""

    left: float
    right: float
    text: str
    top: float
    bottom: float
    font: str
    reach: float = 0
    """How far to its right a phrase may start and still be part of it."""


Line = list[Phrase]


def mark_struck(page: Any) -> bool:
    """Put Markdown's marks around letters that a line strikes out. Whether there are any."""
    by_height = defaultdict(list)
    for char in page.chars:
        if char["upright"] and char["text"].strip():
            # From the baseline, since a letter's box depends on what its font declares.
            by_height[round(char["matrix"][5] + STROKE * char["height"])].append(char)
    found = False
    for edge in (each for each in (*page.lines, *page.rects) if each["height"] < 2):
        near = (
            char
            for at in (-1, 0, 1)
            for char in by_height[round((edge["y0"] + edge["y1"]) / 2) + at]
        )
        crossed = [char for char in near if edge["x0"] < (char["x0"] + char["x1"]) / 2 < edge["x1"]]
        if len(crossed) > 1:
            first, *_, last = sorted(crossed, key=itemgetter("x0"))
            # A chart's grid runs on past a label, and a line may be drawn twice.
            slack = max(first["x0"] - edge["x0"], edge["x1"] - last["x1"])
            if slack < first["height"] / 2 and not first["text"].startswith("~~"):
                first["text"], last["text"], found = f"~~{first['text']}", f"{last['text']}~~", True
    return found


def phrases(page: Any) -> Line:
    """Those of a pdfplumber page, in the order in which they were written."""
    # Typed spaces, as in code, make no gap between columns.
    runs = page.extract_words(
        use_text_flow=True, x_tolerance_ratio=0.15, keep_blank_chars=True, return_chars=True
    )
    # Most programs type their spaces, so any other gap is a new cell. TeX only leaves gaps.
    gaps = sum(
        one["text"][-1].islower() and other["text"][0].islower()
        for one, other in pairwise(runs)
        if 0 < other["x0"] - one["x1"] < one["height"] * WIDE_GAP
    )
    types_spaces = gaps <= sum(run["text"].count(" ") for run in runs)
    found = []
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        if letters := [char for char in run["chars"] if char["text"].strip()]:
            is_spaced = run["text"][-1] == " " or (following and following["text"][0] == " ")
            reach = run["height"] * (NARROW_GAP if types_spaces and not is_spaced else WIDE_GAP)
            left = min(each["x0"] for each in letters)
            right = max(left + 0.1, *(each["x1"] for each in letters))  # a font may lack widths
            place = run["top"], run["bottom"], letters[0]["fontname"], reach + run["x1"] - right
            found.append(Phrase(left, right, run["text"].strip(), *place))
    return found


def lines(words: Line) -> list[Line]:
    found: list[Line] = []
    for last, word in zip([None, *words], words, strict=False):
        size = word.bottom - word.top
        if not last or abs(word.top - last.top) > size / 2 or word.right < last.left:
            found.append([word])
        elif word.left - last.right > last.reach:
            found[-1].append(word)
        else:
            start = found[-1].pop()
            text = f"{start.text} {word.text}"
            found[-1].append(start._replace(right=max(start.right, word.right), text=text))
    return found


def bands(words: Line) -> list[list[Line]]:
    """The lines that stand side by side, as those of a row's wrapped cells do."""
    found: list[list[Line]] = []
    for line in lines(words):
        first, band = line[0], [line]
        size = first.bottom - first.top
        while found and len(found[-1]) < 100:
            above = [phrase for each in found[-1] for phrase in each]
            overlap = max(phrase.bottom for phrase in above) - first.top
            is_right = first.right > above[-1].left
            if not (is_right and size / 3 < overlap < size * TALLEST_ROW):
                break
            band = found.pop() + band
        found.append(band)
    return found


def merged(found: Line) -> Line:
    """From left to right, with those that stand under one another as one."""
    columns: Line = []
    for phrase in sorted(found):
        if columns and phrase.left < columns[-1].right:
            last = columns[-1]
            right, bottom = max(last.right, phrase.right), max(last.bottom, phrase.bottom)
            columns[-1] = last._replace(right=right, top=min(last.top, phrase.top), bottom=bottom)
        else:
            columns.append(phrase)
    return [column._replace(text=within(column, found)) for column in columns]


def within(column: Phrase, found: Line) -> str:
    return " ".join(each.text for each in found if column.left <= each.left < column.right)
