"""Signs in a page's text that it lost something, or kept what a build would have replaced."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from ingest.render.reading.unlinked import SLOT, UnlinkedPage
from store.files import replace_file

FEWEST_WORDS = 4
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|[^\W_]+")
"""In scripts without spaces, a character counts as one."""
BODY_LINE = re.compile(r"(?m)^(?!#{1,6} ).+")
FENCE = re.compile(r"(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+(`{3,}+(?!.*`)|~{3,}+)")
CODE_SPAN = re.compile(r"(?<![`\\])(`++)(?:[^`\n]++|\n(?!\n)|(?!\1(?!`))`++){1,50}+\1")
HINTS = ("</", "/>", "{{", "{%", "::", "!!! ", "--8<--", ":`", "}`", "import ")
LEFTOVER = re.compile(
    r"(?m)(?<!\\)(?:</[A-Z][a-z][\w.]*>|<[A-Z][a-z][\w.]*+(?: [^<>\n]{0,200})?/>"
    r"|\{\{[<%] ?/?\w|\{\{ ?#\w|\{%-? ?\w|--8<--|:[a-z]{2,12}:`|\{[a-z]{2,12}\}`)"
    r"""|^(?::::+ ?[\w{]|!!! \w|\.\. [\w:-]+::|include::|import .{1,200} from ['"])"""
)


class Flaws(NamedTuple):
    leftover: str = ""
    """The first piece of markup that stands outside code."""
    is_nearly_empty: bool = False
    is_prose: bool = True
    unbuilt: tuple[str, ...] = ()


def flaws_of(page: UnlinkedPage, is_markup: bool) -> Flaws:
    """In a format that is no markup, what looks like it is the author's text."""
    if not page.is_prose:
        return Flaws(is_prose=False)
    words = (word for line in BODY_LINE.finditer(page.text) for word in WORD.finditer(line[0]))
    is_nearly_empty = len(list(islice(words, FEWEST_WORDS))) < FEWEST_WORDS
    return Flaws(_leftover(page.text) if is_markup else "", is_nearly_empty, True, page.unbuilt)


def _leftover(text: str) -> str:
    if not any(hint in text for hint in HINTS):
        return ""
    lines, fence = [], ""
    for line in text.split("\n"):
        found = FENCE.match(line)
        if fence:
            fence = "" if found and found[1].startswith(fence) else fence
        elif found:
            fence = found[1]
        elif not line.startswith(("    ", "\t")):  # An indented line may be code too.
            lines.append(line)
    prose = CODE_SPAN.sub("`…`", "\n".join(lines))
    found = LEFTOVER.search(prose)
    return prose[found.start() :][:60].partition("\n")[0].replace(SLOT, "…") if found else ""


def load(file: Path, version: str) -> dict[str, Flaws]:
    """By the digest of each page's draft, so that an unchanged page need not be read."""
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
        saved, flaws = msgspec.msgpack.decode(file.read_bytes(), type=tuple[str, dict[str, Flaws]])
        if saved == version:
            return flaws
    return {}


def save(flaws: dict[str, Flaws], file: Path, version: str) -> None:
    with suppress(OSError):
        replace_file(file, msgspec.msgpack.encode((version, flaws)))
