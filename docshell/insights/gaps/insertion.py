"""Where in a source file a section ends, and the edit that adds an answer there.

A line that looks like a heading may be in code, a comment or a hidden part, and each dialect has
its own ways. So the renderer decides: it is given the file with a marker at every likely place.
"""

import html
import re
from bisect import bisect_right
from itertools import accumulate

from markdown_it import MarkdownIt

from docshell.insights.gaps.dialects import Dialect, written
from docshell.insights.gaps.patches import Edit, edited, lines_of
from docshell.insights.gaps.source_files import NotEditable, SourceFile
from ingest.files import extension
from ingest.render.text import front_matter
from store.page import Heading

MARKER = "docshellplace"
HEADING = re.compile(r" {0,3}(?:#{1,6}\s|<h[1-6]\b)")
RULE = re.compile(r"([!-/:-@\[-`{-~])\1+\s*$")
TRAILER = re.compile(
    r"\s*(?:\.\. (?:_|\||index::|currentmodule::|module::).*|\(.*\)=|\[[^]]+\]: .*|<!--.*-->"
    r"|<a (?:id|name)=.*|<(?!/)\w[^<>]*(?<!/)>|([-*=])\1{2,})\s*$"
)
"""A line that belongs to the next heading or to the whole file, not to the section above it."""
MAX_WIDTH = 100
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")


def sections(file: SourceFile) -> dict[Heading, int]:
    """The headings under which text can be added, each with the offset of its section's end."""
    file.current()
    ends = _likely_ends(file.text)
    markers = [_insertion(file.text, at, [f"{MARKER}{n}"]) for n, at in enumerate(ends)]
    found: dict[Heading, int] = {}
    if marked := file.rendered(edited(file.text, markers)):
        headings = marked[1].headings
        for line, text in _paragraphs(marked[1].text):
            in_box = any(box.first <= line <= box.last for box in marked[1].boxes)
            if not in_box and (number := re.fullmatch(rf"{MARKER}(\d+)", text)):
                heading = headings[bisect_right(headings, line, key=lambda one: one.line) - 1]
                found[heading] = ends[int(number[1])]
    return found


def addition(file: SourceFile, at: int, paragraphs: list[str]) -> Edit:
    """Raises NotEditable unless the page gains these words, and nothing else about it changes."""
    dialect, width = _dialect(file), _width(file.text)
    lines = [line for text in paragraphs for line in ("", *written(text, dialect, width))]
    edit = _insertion(file.text, at, lines[1:])
    (place, old), new = file.current(), file.rendered(edited(file.text, [edit]))
    if new and new[0].entry.groups == place.entry.groups and says(new[1].text, paragraphs):
        before, after = (re.findall(r".*\S", text) for text in (old.text, new[1].text))
        first = next(
            (n for n, line in enumerate(before) if after[n : n + 1] != [line]), len(before)
        )
        added = after[first : first + len(after) - len(before)]
        is_all = letters("".join(added)) == letters("".join(paragraphs))
        if is_all and before[:first] + added + before[first:] == after:
            return edit
    raise NotEditable(
        f"The answer would not read as typed in {file.path}. Reword it, or choose another place."
    )


def says(page: str, paragraphs: list[str]) -> bool:
    """Whether a page's text has each of these as a paragraph of its own."""
    return set(map(letters, paragraphs)) <= set(map(letters, page.split("\n\n")))


def letters(text: str) -> str:
    """What is left of a text in every dialect."""
    return "".join(re.findall(r"[^\W_]+", html.unescape(html.unescape(text)))).lower()


def _paragraphs(text: str) -> list[tuple[int, str]]:
    """Those that are in no list or quotation, with their lines."""
    tokens = _PARSER.parse(text)
    return [
        (token.map[0] + 1, tokens[n + 1].content)
        for n, token in enumerate(tokens)
        if token.type == "paragraph_open" and token.level == 0 and token.map
    ]


def _likely_ends(text: str) -> list[int]:
    """The end of the last line with content before each heading, and before the file's end."""
    lines = lines_of(text)
    starts = [0, *accumulate(map(len, lines))]
    plain = text.replace("\r\n", "\n")
    top = len(lines) - len(lines_of(front_matter.split(plain).body.lstrip("\n")))
    bare = [line.strip("\ufeff\r\n") for line in lines]
    ends = set()
    for n in range(top, len(lines) + 1):
        if n == len(lines) or HEADING.match(bare[n]):
            last = n - 1
        elif n > top and RULE.match(bare[n]) and bare[n - 1].strip() and bare[n][0] != ":":
            is_overlined = n > 1 and bare[n - 2] == bare[n]
            last = n - 2 - is_overlined
            if last >= top and bare[last].strip() and not TRAILER.match(bare[last]):
                continue
        else:
            continue
        while last >= top and (not bare[last].strip() or _is_trailer(bare, last)):
            last -= 1
        if last >= 0:
            ends.add(starts[last] + len(lines[last].rstrip("\r\n")))
    return sorted(ends)


def _is_trailer(lines: list[str], n: int) -> bool:
    is_underline = RULE.match(lines[n]) and n and lines[n - 1].strip()
    return bool(TRAILER.match(lines[n])) and not is_underline


def _insertion(text: str, at: int, lines: list[str]) -> Edit:
    """It starts before a line's ending, so a file that has none at its end still has none."""
    ending = text.find("\n", at) if "\n" in text[at:] else text.rfind("\n")
    newline = "\r\n" if ending > 0 and text[ending - 1] == "\r" else "\n"
    runs_on = re.match(r"\r?\n[ \t]*\S", text[at : at + 200])
    return Edit(at, at, newline.join(["", "", *lines]) + newline * bool(runs_on))


def _dialect(file: SourceFile) -> Dialect:
    if (suffix := extension(file.name)) == "rst":
        return "rst"
    return "mdx" if suffix == "mdx" or file.catalog.site(file.name).mdx else "markdown"


def _width(text: str) -> int:
    """Where the file's prose is wrapped, or 0 if it is not."""
    broken = re.findall(r"(?m)^[A-Za-z][^\n]{50,}[a-z,](?=\r?\n[a-z])", text)
    widths = sorted(map(len, broken))
    return widths[len(widths) * 3 // 4] + 1 if len(widths) > 2 and widths[-1] <= MAX_WIDTH else 0
