"""The last noise in Markdown prose: attribute lists, needless escapes, entities, odd comments."""

import html
import re

from ingest.render.markdown import kramdown
from ingest.render.reading.reading import Reading
from ingest.render.text import landmarks
from ingest.render.text.placeholders import Anchor

ATTRIBUTE = r"""(?:[.#][\w:-]++|[\w-]++=(?:"[^"\n]*+"|'[^'\n]*+'|[^\s{}]++))"""
ATTRIBUTES = rf"\{{:? *+{ATTRIBUTE}(?:[ ,]++{ATTRIBUTE})*+ *+\}}"
ATTRIBUTE_LIST = re.compile(rf"(?:(?<=[)\]*])|(?<=\n)){ATTRIBUTES}|\{{:(?: *\.[\w-]+| *toc)+ *\}}")
# A link definition that leads nowhere, or whose label no link would use.
COMMENT = re.compile(
    r"\n[ \t>]*+\[(?:[^\]\n]*+\]: *(?:#|<>)|//\]: *(?:[^\s(]\S*+)?)"
    r"""(?:(?: *+\n)? *+(?:\((?:.|\n(?!\n)){0,4000}?\)|".*"|'.*'))? *(?=\n)"""
)
CONTENTS = re.compile(r"\n(?:\[TOC\]|\[\[(?:_TOC_|toc)\]\])(?=\n)")
LABEL = re.compile(r"\n\(([\w .:/-]+)\)= *(?=\n)")
ABBREVIATION = re.compile(r"\n\*\[([^\]\n]+)\]:")
ICON = re.compile(r":(?:material|octicons|fontawesome|simple)-[\w-]+:(?:\{[^{}\n]*\})? ?")
SETEXT = re.compile(r"\n(?:={2,}|-{2,}) *(?=\n)")
NEEDLESS = re.compile(
    r"\\(?:(?=[(){}!])|(?<=[^\n]\\)(?<!\n \\)(?=[-+#])|(?<=\w\\)(?=_\w)"
    r"|(?<=\D\\)(?=\.)|(?<=\d\\)(?=\.\S))"
)
ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)]) {1,4}")
ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});")


def tidy(text: str, reading: Reading, mdx: bool) -> str:
    text = ABBREVIATION.sub(r"\n\1:", CONTENTS.sub("", COMMENT.sub("", text)))
    if "{:" in text:
        text = kramdown.with_callouts(kramdown.with_contents(_setext(text), reading.stash))
    text = LABEL.sub(lambda found: "\n\n" + reading.stash(Anchor(found[1], True)), text)
    text = ATTRIBUTE_LIST.sub(_attributes, text)
    if mdx:
        text = _outdented(text)
    text = ICON.sub("", _setext(text))
    if "\\. " in text or "\\.\n" in text:
        # Written by a converter that escapes everything, which would defeat grep.
        text = "\\\\".join(NEEDLESS.sub("", part) for part in text.split("\\\\"))
    if mdx:
        text = re.sub(r"(?<!\\)\\(?=[{}])", "", text)
    return ENTITY.sub(_character, text)


def _attributes(found: re.Match[str]) -> str:
    """An id at the end of a heading is left for the heading to read."""
    before = found.string[max(found.start() - 500, 0) : found.start()]
    line = before.rpartition("\n")[2]
    if line.startswith("#") and "#" in found[0]:
        return found[0]
    return landmarks.point(" ".join(re.findall(r"[{: ]#([\w:-]+)", found[0]))) if line else ""


def _outdented(text: str) -> str:
    """In MDX indentation means nothing outside lists, but Markdown would take it for code."""
    lines = text.split("\n")
    margins = [(0, 0)]  # of each open list item: as written, and as it will be
    for number, line in enumerate(lines):
        if not (words := line.lstrip(" \t")):
            continue
        indent = len(line[: -len(words)].expandtabs(4))
        marker = ITEM.match(words)
        if marker or not lines[number - 1].strip() or words[:2] == "\0c":
            while margins[-1][0] > indent:
                margins.pop()
        written, wanted = margins[-1]
        excess = indent - written
        wanted = max(wanted + excess, 0) if excess < 4 else wanted
        if marker:
            margins.append((indent + len(marker[0]), wanted + len(marker[0])))
        if wanted != indent:
            lines[number] = " " * wanted + words
    return "\n".join(lines)


def _setext(text: str) -> str:
    parts, at = [], 0
    for rule in SETEXT.finditer(text):
        start = text.rfind("\n", 0, rule.start()) + 1
        words = text[start : rule.start()]
        alone = start < 2 or text[start - 2] == "\n"
        if alone and start >= at and re.match(r"(?![-*+] |\d+\. |\0c|[-=]{2})[^\s#>|]", words):
            parts += [text[at:start], "# " if rule[0][1] == "=" else "## ", words]
            at = rule.end()
    return "".join([*parts, text[at:]])


def _character(found: re.Match[str]) -> str:
    char = html.unescape(found[0])
    return " " if char.isspace() else f"\\{char}" if char in ("|", "*", "`", "[", "]") else char
