"""A docstring as mkdocstrings lays it out, with the types and defaults of the signature."""

import re
from typing import Any

import griffe
from griffe import DocstringSection, Object

from ingest.render.markdown.api import sections
from ingest.render.markdown.api.signatures import Call
from ingest.render.markdown.elements import item
from ingest.values import clean, line

STYLES = {style.value: style for style in griffe.Parser}
COMMENT = re.compile(r"<!--|\{[#%]|%%")
FIT_FOR_A_CELL = re.compile(r"(?:[^|`\n]|`[^`\n]*+`|\n(?![\n ]|[-*+] |```))*+")


def laid_out(text: str, owner: Object, options: dict[str, Any], own: Call | None) -> str:
    """Markdown. The parser drops and moves lines, so it never sees the marks of hidden text."""
    style = STYLES.get(line(options.get("docstring_style", "google")))
    if not style or COMMENT.search(text):
        return sections.laid_out(text)
    docstring = griffe.Docstring(f"\n{text}", parent=owner)
    with griffe.logger.disable():
        parsed = docstring.parse(style)
    # The parser only knows the parameters of an `__init__` that the class itself spells out.
    declared = {each.name: each for each in own.parameters} if own else {}
    for section in parsed:
        for each in section.value if section.kind.value == "parameters" else ():
            if parameter := declared.get(each.name):
                each.annotation = each.annotation or parameter.annotation
                each.value = each.value or parameter.default
    as_tables = options.get("docstring_section_style") != "list"
    return clean("\n\n".join(_section(each, as_tables) for each in parsed))


def _section(section: DocstringSection, as_tables: bool) -> str:
    kind, value = section.kind.value, section.value
    if isinstance(value, str):
        return value
    label = f"**{(section.title or kind.title()).removesuffix(':')}:**"
    if kind == "examples":
        parts = (text if part == "text" else f"```pycon\n{text}\n```" for part, text in value)
        return "\n\n".join([label, *parts])
    if not isinstance(value, list):
        version = value.annotation if kind == "deprecated" else ""
        return f"{label} {version}".rstrip() + f"\n\n{value.description}"
    columns = {
        "Name": [_span(getattr(each, "name", "")) for each in value],
        "Type": [_span(each.annotation) for each in value],
        "Description": [each.description for each in value],
        "Default": [_span(each.value) or "*required*" for each in value if kind == "parameters"],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if as_tables and all(FIT_FOR_A_CELL.fullmatch(each.description) for each in value):
        lines = [list(columns), ["---"] * len(columns), *(map(line, row.values()) for row in rows)]
        return "\n".join([f"{label}\n", *(f"| {' | '.join(cells)} |" for cells in lines)])
    return "\n".join([f"{label}\n", *map(_item, rows)])


def _item(row: dict[str, str]) -> str:
    default = row.get("Default", "")
    facts = row.get("Name"), row.get("Type"), "default " * default.startswith("`") + default
    first, *more = [*filter(None, facts)] or [""]
    lead = first + f" ({', '.join(more)})" * bool(more)
    return item("- ", f"{lead}: " * bool(lead) + row.get("Description", ""))


def _span(value: object) -> str:
    text = line(str(value or ""))
    return text and (f"`` {text} ``" if "`" in text else f"`{text}`")
