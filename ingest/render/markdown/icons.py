"""What an icon says. A tick or a cross is often all that a table's cell has."""

import re
from collections.abc import Mapping
from typing import Any

from ingest.values import line, word_set

TICK, CROSS = "✓", "✗"
TICKS = word_set("check checkmark tick yes done supported ok")
CROSSES = word_set("x xmark times cross close cancel no ban unsupported remove")
NAMED_BY = ("class", "classname", "icon", "name", "data-icon")
ICON_SET = re.compile(r"(?i)icon|emoji|\b(?:fa[bslr]?|bi|mdi|lucide|material|compare)\b")
SHORTCODE = re.compile(
    r"(?<!`):((?:material|octicons|fontawesome|simple)-[\w-]+):(?:\{[^{}\n]*\})?"
)
SETS = word_set(
    "fa fas far fab bi mdi lucide material fontawesome octicon octicons glyphicon icon icons "
    "simple compare solid regular outline fill filled bold thick small heavy"
)
STYLING = SETS | word_set("mark circle square green red white")
SHAPE = re.compile(r"\b(?:dot|circle|indicator)\b")
MARK = re.compile(r"\0I([a-z ]*+);")
"""An icon that is worth words only if its cell has nothing else."""
ALONE = re.compile(rf"(?<=\|)(?: *+{MARK.pattern})++(?= *+(?:\||$))", re.MULTILINE)


def sign(name: str) -> str:
    """A tick, a cross or nothing, for names such as `fa-circle-check` or `CloseIcon`."""
    words = set(_words(name)) - STYLING
    # Any other word makes it something else, as in `no-wrap` or `space-x-2`.
    return "" if not words else TICK if words <= TICKS else CROSS if words <= CROSSES else ""


def is_icon(component: str) -> bool:
    return "icon" in component.lower() or bool(sign(component))


def meaning(tag: str, attrs: Mapping[str, Any], in_cell: bool) -> str:
    """What an element without text stands for. Outside a table, most icons only decorate."""
    label = line(attrs.get("aria-label") or attrs.get("title"))
    if tag == "input":
        is_box = attrs.get("type") == "checkbox" and (in_cell or "disabled" in attrs)
        return ("[x]" if "checked" in attrs else "[ ]") if is_box else ""
    if in_cell and label:
        return label
    names = " ".join(line(attrs.get(key)) for key in NAMED_BY) + f" {tag}"
    if tag == "img":
        names = line(attrs.get("src")).rpartition("/")[2].partition(".")[0]
    if in_cell or (tag != "img" and ICON_SET.search(names)):
        return next(filter(None, map(sign, names.split())), "")
    return ""


def mark(name: str) -> str:
    return f"\0I{' '.join(word for word in _words(name) if word not in SETS)};"


def unnamed(tag: str, attrs: Mapping[str, Any]) -> str:
    """The mark for an element without text or meaning, if it draws something."""
    names = " ".join(line(attrs.get(key)) for key in NAMED_BY).strip()
    if tag == "img":
        return mark(line(attrs.get("src"))[:200].rpartition("/")[2].partition(".")[0])
    is_drawn = tag != "span" or ICON_SET.search(names) or SHAPE.search(names)
    return mark(names) if is_drawn and (names or tag != "i") and tag != "input" else ""


def spelled(text: str, problems: list[str]) -> str:
    """An empty cell would say the opposite of a cell with a star in it."""

    def spell(found: re.Match[str]) -> str:
        if not all(names := MARK.findall(found[0])):
            problems.append("A table's cell has only an icon with no name. Give it an aria-label.")
        return "".join(f" ({name} icon)" if name else " (icon)" for name in names)

    return MARK.sub("", ALONE.sub(spell, text)) if "\0I" in text else text


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "-", name).lower())
