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
SHORTCODE = re.compile(r"(?<!`):((?:material|octicons|fontawesome)-[\w-]+):(?:\{[^{}\n]*\})?")
STYLING = word_set(
    "fa fas far bi mdi lucide material fontawesome octicon octicons glyphicon icon icons compare "
    "solid regular outline fill filled bold thick mark circle square small green red heavy white"
)


def sign(name: str) -> str:
    """A tick, a cross or nothing, for names such as `fa-circle-check` or `CloseIcon`."""
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "-", name).lower())) - STYLING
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
