"""The attributes and options with which an author keeps part of a page from its visitors."""

import re
from collections.abc import Mapping
from typing import Any

from ingest.values import falsy, line, truthy

HIDING_CLASSES = ("hidden", "d-none")
WIDER_SCREENS = re.compile(r"(?:sm|md|lg|xl):(?:block|flex|grid|inline.*)|d-\w\w-(?!none).+")
ATTRIBUTE = re.compile(r"""([\w-]++)=(?:"([^"]*+)"|'([^']*+)'|([^\s{}]++))|\.?([^\s{}:.]++)""")
CELL_OPTION = re.compile(r"(?m)^[ \t]*+(?:#|//|%%|--) ?\| *+([\w-]++)(?: *[:=] *[\"']?(\w+))?")
CHUNK_OPTION = re.compile(r"(\w++) *= *(\w+)")


def is_unseen(attrs: Mapping[str, Any]) -> bool:
    """Whether an element is hidden from every visitor, or the dark twin of one that is shown."""
    if not attrs or attrs.get("role") == "tabpanel":  # a tab's panel is one click away
        return False
    style = attrs.get("style")
    if isinstance(style, dict):
        style = ";".join(f"{key}:{value}" for key, value in style.items())
    classes = line(attrs.get("classname") or attrs.get("class")).lower().split()
    is_revealed = any(map(WIDER_SCREENS.fullmatch, classes))
    return (
        ("hidden" in attrs and not falsy(attrs["hidden"]) and attrs["hidden"] != "until-found")
        or bool(re.search(r"display\s*:\s*none|visibility\s*:\s*hidden", str(style).lower()))
        or (any(name in classes for name in HIDING_CLASSES) and not is_revealed)
        or ("content-hidden" in classes and _applies(attrs) is not False)
        or ("content-visible" in classes and _applies(attrs) is not True)
    )


def hides(attribute_list: str) -> bool:
    """For attributes as Pandoc and kramdown write them: `{.class key="value"}`."""
    found = ATTRIBUTE.findall(attribute_list)
    attrs = {key: "".join(value) for key, *value, _ in found if key}
    classes = [attrs.get("class", ""), *(word for *_, word in found)]
    return is_unseen(attrs | {"class": " ".join(classes)})


def hidden_in_cell(source: str, header: str, defaults: Mapping[str, Any]) -> tuple[bool, bool]:
    """Whether the options of Quarto, knitr or nbdev hide a cell's code, and whether its output."""
    stated = CHUNK_OPTION.findall(header) + CELL_OPTION.findall(source)
    options = {**defaults, **{key.lower(): value for key, value in stated}}
    off = {key for key, value in options.items() if falsy(value) or value == "F"}
    include = options.get("include", True)
    whole = not (truthy(include) or include == "T") or "hide" in options
    return whole or "echo" in off, whole or "output" in off


def _applies(attrs: Mapping[str, Any]) -> bool | None:
    """Whether Quarto's conditions are met on a website. None if only its build could tell."""
    verdicts: list[bool | None] = []
    for key, value in attrs.items():
        word, _, subject = key.partition("-")
        if word in ("when", "unless"):
            is_html = line(value).startswith("html")
            verdicts.append(is_html == (word == "when") if subject == "format" else None)
    return False if False in verdicts else None if None in verdicts else True
