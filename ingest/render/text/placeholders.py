"""Pieces of a page that later steps must not touch.

While a page is converted, each is replaced by a placeholder such as "\\0c12;". A code block is
then one line, which can be indented or moved without anything inside it being read as markup.
"""

import re
from dataclasses import dataclass, field
from typing import Any

MARK = re.compile(r"\0[a-z](\d+);")
PREFIX = r"(?:[ \t>]|[-*+:][ \t]|\d{1,9}[.)][ \t])*+"
"""Indentation, quote marks and list markers: what may stand before a block on its first line."""
OBJECT = "object:"
"""Starts the label of an entry in an API reference. Only in such a label does case matter."""
BRACE = "\ufdef"
"""Stands for a brace inside Liquid's `raw`, until the page's tags have been read."""


@dataclass(frozen=True, slots=True)
class Code:
    text: str
    """With its fences, and without the indentation of its container."""
    prefix: str = ""
    written: str = ""
    """As it stood in the source under `prefix`."""


@dataclass(frozen=True, slots=True)
class Link:
    target: str
    kind: str = ""
    """Empty for the target of a Markdown link. "doc", "ref", "wiki" and "object" are whole links.

    An object's target is the paths that it may have, with spaces between them.
    """
    label: str = ""
    depth: int = 0
    """In a table of contents: the target's headings down to this level are listed under it."""


@dataclass(frozen=True, slots=True)
class Anchor:
    name: str
    label: bool = False
    """Whether other pages may refer to it by name alone, as in Sphinx."""
    depth: int = 0
    """For an entry of an API reference: how far its heading stands below that of its section."""


class Badge(str):
    """Words beside a heading that are no part of its anchor."""


@dataclass(frozen=True, slots=True)
class Tag:
    """An HTML or JSX tag; or a shortcode, whose name starts with "%"."""

    name: str
    attrs: dict[str, Any] = field(default_factory=dict)
    written: str = ""
    closes: bool = False
    empty: bool = False


@dataclass(frozen=True, slots=True)
class Expression:
    """JavaScript in braces."""

    source: str


Piece = str | Code | Link | Anchor | Tag
LETTERS = {str: "s", Badge: "b", Code: "c", Link: "l", Anchor: "a", Tag: "t"}


class Stash:
    """Takes a piece, and gives the placeholder that stands for it."""

    def __init__(self) -> None:
        self.pieces: list[Any] = []

    def __call__(self, piece: Piece) -> str:
        self.pieces.append(piece.replace(BRACE, "{") if type(piece) is str else piece)
        return f"\0{LETTERS[type(piece)]}{len(self.pieces) - 1};"

    def code(self, body: str, info: str = "") -> str:
        fence = "`" * max(3, _longest_run(body) + 1)
        info = " ".join(info.replace("`", "").split())
        return self(Code(fence + info + "\n" + body.strip("\n") + "\n" + fence))

    def span(self, text: str) -> str:
        if not (text := text.replace("\n", " ").strip()):
            return ""
        ticks = "`" * (_longest_run(text) + 1)
        pad = " " if "`" in text else ""
        return self(ticks + pad + text + pad + ticks)

    def words(self, text: str) -> str:
        """`text` with its placeholders spelled out as far as they have words."""
        return MARK.sub(lambda found: _words(self.pieces[int(found[1])]), text)


def _words(piece: Piece) -> str:
    if isinstance(piece, Link):
        return (piece.label or piece.target) if piece.kind else piece.target
    return piece if isinstance(piece, str) else piece.text if isinstance(piece, Code) else ""


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def continued(prefix: str) -> str:
    """The prefix of a block's later lines."""
    return prefix and re.sub(r"[^ \t>]", " ", prefix)


def indented(text: str, prefix: str) -> str:
    """`text` with `prefix` before every line but the first."""
    if not prefix:
        return text
    first, *rest = text.split("\n")
    blank = prefix.rstrip()
    return "\n".join([first, *(prefix + line if line else blank for line in rest)])


def changed_lines(signs: list[str | None]) -> str:
    """For after a fence: the lines that a site colours as removed ("--") or added ("++")."""
    numbers = {
        word: ",".join(str(number) for number, each in enumerate(signs, 1) if each == sign)
        for word, sign in (("removed", "--"), ("added", "++"))
    }
    return "".join(f" {word}-lines={{{found}}}" for word, found in numbers.items() if found)
