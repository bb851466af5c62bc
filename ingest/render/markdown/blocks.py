"""Where a fenced or an indented code block ends."""

import re
from typing import NamedTuple

from ingest.render.text.placeholders import PREFIX, continued

FENCE = r"`{3,}+(?=[^`\n]*+\n)|~{3,}+(?![^\n]*~~)|:{3,}+(?= ?\{[a-z][\w:-]*\})"
OPENING = re.compile(rf"({PREFIX})({FENCE})([^\n]*+)")
OUTDENT = re.compile(r"\n\n[^\s`~]")
REACH = 20_000
"""How far past the end of its list item a fence's partner is looked for."""
CONTAINER = re.compile(
    r"(?:[-*+:]|\d{1,9}[.)])(?: {1,4}(?! )|\s|$)|(!!!|\?\?\?|===|\[\^|:::|\0t|<)"
)


class Fenced(NamedTuple):
    prefix: str
    fence: str
    info: str
    body: str
    """Each line ends with a newline, and has lost the container's prefix."""
    end: int
    regular: bool
    """Whether it closes right under where it opens."""


def fenced(text: str, opening: re.Match[str], mdx: bool, strict: bool) -> Fenced:
    """`strict` is for a .mdx file, which nothing reads as CommonMark."""
    lead, fence, info = opening.groups()
    prefix, start = continued(lead), opening.end()
    end = len(text) - 1
    quotes = prefix.count(">")
    if quotes:
        either = f"{_closing(fence, quotes, None).pattern}|(?=\\n(?!(?:[ \\t]*+>){{{quotes}}}))"
        end = found.end() if (found := re.compile(either).search(text, start)) else end
    elif len(prefix) > 1 and (found := OUTDENT.search(text, start, start + REACH)):
        end = min(end, found.start() + REACH)
    margin = len(prefix.expandtabs(4))
    # MDX has no indented code, so there a fence closes at any depth. But whoever nests a whole
    # fenced block deeper inside, in a .md file, means it as CommonMark reads it.
    found = _closing(fence, quotes, None).search(text, start, end + 1) if mdx else None
    is_deep = found and not strict and len(found[0]) - len(found[0].lstrip()) > margin + 4
    if not mdx or (found and is_deep and fence in text[start : found.start()]):
        found = _closing(fence, quotes, margin + 3).search(text, start, end + 1) or found
    if len(prefix) > 1 and not quotes and not (found and found[0].startswith("\n" + prefix)):
        # An open fence ends with the list item that contains it.
        left = OUTDENT.search(text, start, found.start() if found else end)
        if left:
            found, end = None, left.start()
        elif strict and found and _leaves_item(text, opening, found[0]):
            end, found = found.start(), None
    while not found and end > start and text[end - 1] == "\n":
        end -= 1
    body = text[start + 1 : (found.start() if found else end) + 1]
    if prefix:
        body = _prefix(prefix).sub("", body)
    regular = bool(found and found[0].startswith(f"\n{prefix}{fence}"))
    return Fenced(prefix, fence, info, body, found.end() if found else end, regular)


def _leaves_item(text: str, opening: re.Match[str], closing: str) -> bool:
    """Whether a closing fence stands left of the list item that contains the block, not in it."""
    indent = len(closing) - len(closing.lstrip()) - 1
    above = text[max(opening.start() - 4000, 0) : opening.end(1)].split("\n")
    outer = next((line for line in reversed(above) if line[: indent + 1].strip()), "")
    item = re.match(r" *(?:[-*+]|\d{1,9}[.)]) {1,4}(?! )", outer)
    return bool(item and item.end() <= len(opening[1]))


def _closing(fence: str, quotes: int, indent: int | None) -> re.Pattern[str]:
    lead = r"[ \t]*+>" * quotes
    lead += r"[ \t]*+" if indent is None else rf"(?: {{0,{indent}}}+|\t{{1,{indent // 4 or 1}}} *)"
    if indent == 3:
        lead = " {0,3}+"
    return re.compile(rf"\n{lead}{fence[0]}{{{len(fence)},}}+[ \t]*+(?=\n)")


def _prefix(prefix: str) -> re.Pattern[str]:
    quoted, mark, space = prefix.rpartition(">")
    quotes = r"[ \t]*>" * (quoted + mark).count(">")
    width = len(space.expandtabs(4))
    # A tab stands for the container's indentation only where the fence was indented with one.
    exact = f"{space}|" if "\t" in space else ""
    return re.compile(rf"^{quotes}(?:{exact} {{0,{width}}})", re.MULTILINE)


class Margins:
    """Follows lists and other containers, since code is what is indented past them."""

    def __init__(self) -> None:
        self.margins = [0]
        self.after_blank = True

    def read(self, text: str) -> None:
        for line in text.expandtabs(4).split("\n"):
            words = line.lstrip(" ")
            indent = len(line) - len(words)
            found = CONTAINER.match(words)
            if words and (self.after_blank or found):
                self.at(indent)
            while found:
                indent += 4 if found[1] else len(found[0])
                self.margins.append(indent)
                found = None if found[1] else CONTAINER.match(words, found.end())
            self.after_blank = not words

    def at(self, indent: int) -> int:
        """The margin of the container around a block at `indent`."""
        while self.margins[-1] > indent:
            self.margins.pop()
        return self.margins[-1]


def indented_end(text: str, start: int, indent: int) -> int:
    """The end of the run of lines from `start` that are indented by `indent` or blank."""
    end = start
    for line in re.compile(r"([ \t]*+)([^\n]*+)\n").finditer(text, start):
        if line[2]:
            if len(line[1].expandtabs(4)) < indent:
                break
            end = line.end() - 1
    return end
