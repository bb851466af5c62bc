"""Boxes marked by lines: `:::note`, `/// note`, `!!! note`, `=== "Tab"` and `> [!NOTE]`.

Each becomes a bold label above its text. Nothing is put in a quote, which would prefix its code.
"""

import re

from ingest.render.markdown import docfx
from ingest.render.markdown.elements import admonition, labelled
from ingest.render.reading.reading import Reading
from ingest.render.text import landmarks
from ingest.render.text.placeholders import indented

OPTIONS = r"(?:\n(?P=indent) {4,}[\w-]+:.*(?:\n(?P=indent) {5,}\S.*|\n(?P=indent) {4}- .*)*)*"
FENCED = re.compile(
    r"^(?P<indent>[ \t>]*+)(?:"
    rf"/{{3,}}+(?: *(?P<type>[\w-]+) *(?:\|(?P<title>.*))?)?[ \t]*${OPTIONS}"
    r"|:{3,}+(?!code .*:::) *(?P<kind>[\w-]*)(?P<rest>.*))",
    re.MULTILINE,
)
OBJECT = re.compile(
    r"(?m)^([ \t]*+)(#{1,6} ++|)::: +(\w+(?:\.\w+)*+)[ \t]*$((?:\n\1[ \t]++\S.*)*+)"
)
INDENTED = re.compile(
    r"""([ \t]*+)(?:(?:!!!|\?\?\?\+?) *([\w-]+)(?:[\w -]* "(.*)"| inline(?: end)?| +(\S.*))?"""
    r"""|===[!+]{0,2} +["'](.*)["'])[ \t]*"""
)
ALERT = re.compile(r"^([ \t]*+>[ \t>]*+)\[!(\w+)\][+-]?[ \t]*(.*)", re.MULTILINE)
UNLABELLED = {"details", "tab", "admonition", "caption", "html", "define", "tabs", "code-group"}
UNLABELLED |= {"raw", "v-pre"}
DOCFX_ZONES = {"moniker", "zone"}
NAMES = {"js": "JavaScript", "ts": "TypeScript"}


def convert(text: str, reading: Reading) -> str:
    if "!!!" in text or "???" in text or re.search(r"===[!+]{0,2} +[\"']", text):
        text = _indented(text)
    text = OBJECT.sub(lambda found: _object(found, reading), text)
    text = docfx.convert(text)
    marks = _marks(text)
    text = FENCED.sub(lambda found: _fenced(found, marks.get(found.start(), "")), text)
    return ALERT.sub(lambda found: found[1] + _label(found[2], found[3]), text)


def _object(found: re.Match[str], reading: Reading) -> str:
    indent, heading, path, options = found.groups()
    is_known = path in reading.catalog.packages or reading.site.api_options.get("is_installed")
    if "." not in path and not (reading.site.generator == "mkdocs" and is_known):
        return found[0]
    from ingest.render.markdown.api import mkdocstrings

    text = mkdocstrings.convert(path, options, reading)
    if heading.strip() == "#":  # The object's heading is the page's title.
        text = text.replace("\n## ", "\n# ", 1)
    return indent + indented(text + "\n", indent)


def _label(kind: str, title: str) -> str:
    title = title.strip()
    if kind in NAMES:
        return labelled(f"{NAMES[kind]}: {title}")
    return labelled(title if kind in UNLABELLED else admonition(kind, title))


def _parts(found: re.Match[str]) -> tuple[str, str]:
    return found["type"] or found["kind"] or "", found["title"] or found["rest"] or ""


def _marks(text: str) -> dict[int, str]:
    """For the lines that open and close a labelled box, by their offsets."""
    marks, opened = {}, []
    for found in FENCED.finditer(text):
        kind, title = _parts(found)
        if (kind or title.strip()) and not kind.endswith("-end"):
            opened += [] if title.rstrip().endswith(":::") else [found]
        elif opened and _fenced_label(*_parts(first := opened.pop())):
            marks[first.start()] = landmarks.opening(_parts(first)[0])
            marks[found.start()] = landmarks.CLOSES
    return marks


def _fenced(found: re.Match[str], mark: str) -> str:
    indent, (kind, title) = found["indent"], _parts(found)
    if not kind and title.strip() and not title.startswith("{.content-"):
        return found[0]
    blank, label = indent.rstrip(), mark + _fenced_label(kind, title)
    return f"{blank}\n{indent}{label}\n{blank}" if label else blank


def _fenced_label(kind: str, title: str) -> str:
    title = re.sub(r"\{[^{}]*\}$", "", title.strip().removesuffix(":::").strip())
    if title.startswith("[") and title.endswith("]"):
        title = title[1:-1]
    label = _label(kind, "" if kind == "html" else title) if kind else ""
    if kind.removesuffix("-end") in DOCFX_ZONES:
        values = ", ".join(re.findall(r'"([^"]*)"', title))
        label = labelled(f"Applies to: {values}") if values else ""
    return label


def _indented(text: str) -> str:
    out = []
    margins: list[int] = []
    ends: list[str] = []
    for line in text.split("\n"):
        words = line.lstrip(" \t")
        if not words:
            out.append("")
            continue
        width = len(line[: -len(words)].expandtabs(4))
        while margins and width < margins[-1]:
            margins.pop()
            out += ["", ends.pop(), ""]
        indent = " " * (width - 4 * len(margins))
        if found := INDENTED.fullmatch(line[:2000]):
            title = found[3] or found[4] or found[5] or ""
            label = _label(kind := found[2] or "tab", title)
            out += ["", indent + (label and landmarks.opening(kind) + label), ""]
            ends.append(label and indent + landmarks.CLOSES)
            margins.append(width + 4)
        else:
            out.append(indent + words if margins else line)
    return "\n".join(out) + "".join(f"\n\n{end}\n" for end in reversed(ends))
