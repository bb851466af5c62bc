"""The questions as CSV, in which a spreadsheet takes no text for a formula or a number."""

import asyncio
import codecs
import csv
import io
import re
import unicodedata
from collections.abc import AsyncIterator, Iterable, Set
from typing import Any

from agent.chat.questions import Questions, marks
from docshell.insights.asked.filters import Filters
from docshell.insights.asked.turns import read_turns

HEADER = (
    *("time", "conversation", "id", "person", "question", "answer", "withheld", "status"),
    *("weak", "vote", "comment", "cited", "seconds", "tokens", "cost", "model"),
)
BATCH = 1000
NOT_TEXT = re.compile(r"\s*[=+\-@]|[\t\r\n]|[\d\s.,:/%$eE+-]+$")


async def as_csv(
    questions: Questions, readable: Set[str], filters: Filters
) -> AsyncIterator[bytes]:
    """Oldest first. The questions are found at once, so that a failure can still be an error."""
    where, values = filters.sql()
    sql = f"SELECT turn FROM docshell_questions AS q WHERE {where} ORDER BY at, turn"
    ids = [id for (id,) in await questions.read(sql, *values)]

    async def batches() -> AsyncIterator[bytes]:
        # Without the byte order mark, Excel does not read the file as UTF-8.
        yield codecs.BOM_UTF8 + _lines([HEADER])
        for start in range(0, len(ids), BATCH):
            some = ids[start : start + BATCH]
            turns = await read_turns(questions, readable, f"q.turn IN ({marks(some)})", some)
            yield await asyncio.to_thread(_lines, ([t[name] for name in HEADER] for t in turns))

    return batches()


def _lines(rows: Iterable[Iterable[Any]]) -> bytes:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(map(_cell, r) for r in rows)
    return text.getvalue().encode(errors="replace")


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = "\n".join(value)
    # Spreadsheets for Chinese and Japanese also begin a formula at a full-width sign.
    if isinstance(value, str) and NOT_TEXT.match(unicodedata.normalize("NFKC", value)):
        return f"'{value}"
    return value
