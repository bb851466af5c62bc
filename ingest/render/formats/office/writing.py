"""Markdown from text that was never markup."""

import re
from dataclasses import replace
from typing import NamedTuple

from ingest.access import secrets
from ingest.render.markdown.elements import destination, pipe_table
from ingest.render.reading.finish import file_title, finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.values import Unreadable, clean

MAX_CELLS = 200_000
MAX_TABLE_TEXT = 8_000_000
MARKUP = re.compile(
    r"\\(?=[!-/:-@\[-`{-~])|`|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<=\])[(:]|~(?=~)"
    r"|\*(?=\S)|(?<!\w)_(?=\S)|\{(?=[#:])|(?<=\\)\|"
)
"""Only what could be misread, so that `grep` finds the rest as it is written."""
BLOCK_MARK = re.compile(r"(?m)^ *(?=#+ |>|[-=]+ *$)")


class Title(NamedTuple):
    """A heading. Only the order of the levels counts."""

    level: int
    text: str


Part = str | Title


def literal(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", clean(text))


def paragraph(text: str) -> str:
    return BLOCK_MARK.sub(r"\\", "\n".join(" ".join(each.split()) for each in text.split("\n")))


def linked(text: str, address: str | None) -> str:
    """Other addresses are paths on the author's machine."""
    if text.strip() and address and address.startswith(("https://", "http://", "mailto:")):
        return f"[{text}]({destination(clean(address))})"
    return text


class Tables:
    """Writes the tables of one file. A merged cell or a shared string can stand in many places."""

    def __init__(self) -> None:
        self._cells = self._text = 0

    def afford(self, cells: int, text: int = 0) -> None:
        """Raises Unreadable if so much more would be past the limits."""
        if self._cells + cells > MAX_CELLS or self._text + text > MAX_TABLE_TEXT:
            raise Unreadable(
                f"Its tables have more than {MAX_CELLS:,} cells or {MAX_TABLE_TEXT:,} characters. "
                "Split it, or add it to the source's exclude."
            )

    def table(self, rows: list[list[str]]) -> str:
        """Without the rows and columns that are empty."""
        rows = [row for row in rows if any(row)]
        used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
        cells, text = len(rows) * len(used), sum(len(cell) for row in rows for cell in row)
        self.afford(cells, text)
        self._cells, self._text = self._cells + cells, self._text + text
        return pipe_table([[row[at] if at < len(row) else "" for at in used] for row in rows])

    def sheet(self, rows: list[list[str]]) -> list[Part]:
        """A table, under the lines that people write above its header."""
        rows = [row for row in rows if any(row)]
        values = [set(row) - {""} for row in rows]
        header = next((at for at, each in enumerate(values) if len(each) > 1), 0)
        return [*(paragraph(each.pop()) for each in values[:header]), self.table(rows[header:])]


def page(parts: list[Part], reading: Reading, title: str = "") -> list[UnlinkedPage]:
    """A heading that opens the file and outranks all others is its title."""
    parts = [part for part in parts if (part.text if isinstance(part, Title) else part).strip()]
    if not parts:
        reading.hidden = "office file without text"
        return []
    first, levels = parts[0], [part.level for part in parts if isinstance(part, Title)]
    if not title and isinstance(first, Title) and all(first.level < each for each in levels[1:]):
        title, parts, levels = first.text, parts[1:], levels[1:]
    marks = {level: "#" * min(depth, 6) for depth, level in enumerate(sorted(set(levels)), 2)}
    blocks = (
        f"{marks[part.level]} {' '.join(part.text.split())}" if isinstance(part, Title) else part
        for part in parts
    )
    text = "\n\n".join(blocks)
    if secrets.has_private_key(text.encode()):
        text = secrets.without_private_keys(text.encode()).decode()
        reading.problems.append("It has a private key, which is left out.")
    made = finish(text, reading, " ".join(title.split()) or file_title(reading.name))
    # A browser downloads such a file, so no anchor leads into it.
    return [replace(made, headings=tuple(each._replace(anchor="") for each in made.headings))]
