"""Boxes marked by lines: `:::note`, `/// note`, `!!! note`, `=== "Tab"` and `> [!NOTE]`.

Each becomes a bold label above its text. Nothing is put in a quote, which would prefix its code.
"""

import re

from ingest.render.markdown.elements import admonition, labelled
from ingest.render.reading.reading import Reading

OPTIONS = r"(?:\n(?P=indent) {4,}[\w-]+:.*(?:\n(?P=indent) {5,}\S.*|\n(?P=indent) {4}- .*)*)*"
FENCED = re.compile(
    r"^(?P<indent>[ \t>]*+)(?:"
    rf"/{{3,}}+(?: *(?P<type>[\w-]+) *(?:\|(?P<title>.*))?)?[ \t]*${OPTIONS}"
    rf"|::: +(?P<object>\w+(?:\.\w+)+)[ \t]*${OPTIONS}"
    r"|:{3,}+ *(?P<kind>[\w-]*)(?P<rest>.*))",
    re.MULTILINE,
)
INDENTED = re.compile(
    r"""([ \t]*+)(?:(?:!!!|\?\?\?\+?) *([\w-]+)(?:[\w -]* "(.*)"| inline(?: end)?| +(\S.*))?"""
    r"""|===[!+]{0,2} +["'](.*)["'])[ \t]*"""
)
ALERT = re.compile(r"^([ \t]*+>[ \t>]*+)\[!(\w+)\][+-]?[ \t]*(.*)", re.MULTILINE)
UNLABELLED = {"details", "tab", "admonition", "caption", "html", "define", "tabs", "code-group"}
NAMES = {"js": "JavaScript", "ts": "TypeScript"}


def convert(text: str, reading: Reading) -> str:
    if "!!!" in text or "???" in text or re.search(r"===[!+]{0,2} +[\"']", text):
        text = _indented(text)
    text = FENCED.sub(lambda found: _fenced(found, reading), text)
    return ALERT.sub(lambda found: found[1] + _label(found[2], found[3]), text)


def _label(kind: str, title: str) -> str:
    title = title.strip()
    if kind in NAMES:
        return labelled(f"{NAMES[kind]}: {title}")
    return labelled(title if kind in UNLABELLED else admonition(kind, title))


def _fenced(found: re.Match[str], reading: Reading) -> str:
    indent = found["indent"]
    if found["object"]:
        return f"{indent}API reference: {reading.stash.span(found['object'])}"
    kind, title = found["type"] or found["kind"], found["title"] or found["rest"] or ""
    if not kind and title.strip() and not title.startswith("{.content-"):
        return found[0]
    title = re.sub(r"\{[^{}]*\}$", "", title.strip().removesuffix(":::").strip())
    if title.startswith("[") and title.endswith("]"):
        title = title[1:-1]
    label = _label(kind, "" if kind == "html" else title) if kind else ""
    blank = indent.rstrip()
    return f"{blank}\n{indent}{label}\n{blank}" if label else blank


def _indented(text: str) -> str:
    out = []
    margins: list[int] = []
    for line in text.split("\n"):
        words = line.lstrip(" \t")
        if not words:
            out.append("")
            continue
        width = len(line[: -len(words)].expandtabs(4))
        while margins and width < margins[-1]:
            margins.pop()
            out.append("")
        indent = " " * (width - 4 * len(margins))
        if found := INDENTED.fullmatch(line[:2000]):
            title = found[3] or found[4] or found[5] or ""
            out += ["", indent + _label(found[2] or "tab", title), ""]
            margins.append(width + 4)
        else:
            out.append(indent + words if margins else line)
    return "\n".join(out)
