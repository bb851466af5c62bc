"""Text from pages and models, kept from driving the terminal."""

import re
from typing import TextIO

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    return CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def write(stream: TextIO, text: str) -> None:
    """Exact UTF-8 for a pipe or a file, and no control characters for a terminal."""
    stream.flush()
    stream.buffer.write((inert(text) if stream.isatty() else text).encode())
    stream.flush()
