"""Widths, padding and orders that several commands share."""

import re
import unicodedata
from typing import Any


def columns(line: str) -> int:
    """How wide a line is on a terminal."""
    line = line.expandtabs()
    if line.isascii() and line.isprintable():
        return len(line)
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in line
        if unicodedata.category(char) not in ("Mn", "Me", "Cf", "Cc")
    )


def padded(line: str, column: int) -> str:
    """Filled up to a column with tabs, then spaces."""
    done = columns(line)
    tabs = column // 8 - done // 8
    return line + ("\t" * tabs + " " * (column % 8) if tabs > 0 else " " * (column - done))


def version_key(name: str) -> list[Any]:
    return [int(part) if n % 2 else part for n, part in enumerate(re.split("([0-9]{1,99})", name))]
