"""What a page's metadata says about who may see it, in every spelling."""

import re
from collections.abc import Iterable
from typing import Any

from ingest.values import falsy, items, line, lowered, table, truthy

Meta = dict[str, Any]

MARKERS = ("draft", "hidden", "unlisted", "noindex")
SPELLINGS = {marker: marker for marker in MARKERS} | dict.fromkeys(
    ("no_index", "no-index", "nosearch", "no-search"), "noindex"
)
NESTS = ("params", "extra", "seo", "meta", "metatags", "html_meta")
"""Tables in which generators keep further settings of a page."""
WORDS = "|".join((*SPELLINGS, "groups", "published", "headless", "robots", "search"))
"""A pattern for the keys that may restrict a page."""


def hidden(meta: Meta) -> str:
    """Why the page is left out, if it is."""
    for level in _levels(meta):
        for spelling, marker in SPELLINGS.items():
            if spelling in level and truthy(level[spelling]):
                return marker
        robots = " ".join(map(line, items(level.get("robots"))))
        if forbids(robots) or falsy(table(level, "robots").get("index")):
            return "noindex"
    if falsy(meta.get("published")):
        return "draft"
    return "noindex" if truthy(table(meta, "search").get("exclude")) else ""


def groups(meta: Meta) -> tuple[str, ...]:
    names = {name.strip() for value in _groups(meta) for name in line(value).split(",")}
    return tuple(sorted(names - {"", "null", "~"}))


def fault(meta: Meta) -> str:
    """What is wrong with a marker, if its meaning cannot be told."""
    if not all(map(line, _groups(meta))):
        return "Its `groups` is not a list of names"
    for marker in MARKERS:
        said = meta.get(marker)
        if not (truthy(said) or falsy(said) or said in (None, "", "null", "~")):
            return f"Its `{marker}` is neither true nor false"
    return ""


def forbids(robots: str) -> bool:
    return bool(re.search(r"(?i)noindex|(?:^|,)\s*none\s*(?:,|$)", robots))


def of_tags(tags: Iterable[tuple[str, str]]) -> Meta:
    """From the name and content of each <meta> tag. Repeated tags add up."""
    meta: Meta = {}
    for name, content in tags:
        if (name := name.lower()) in ("robots", "groups"):
            meta.setdefault(name, []).append(content)
        elif name in (*SPELLINGS, "description"):
            meta[name] = content
    return meta


def _levels(meta: Meta) -> list[Meta]:
    return [meta, *(lowered(meta[nest]) for nest in NESTS if nest in meta)]


def _groups(meta: Meta) -> list[Any]:
    return items(meta.get("groups")) or items(lowered(meta.get("params")).get("groups"))
