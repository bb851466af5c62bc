"""The ways of ordering pages that several generators share."""

import math
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ingest.access.markers import Meta
from ingest.files import upwards
from ingest.values import line, lowered, table

WEIGHTS = ("sidebar_position", "weight", "nav_order", "order")
INDEXES = ("index", "_index", "readme")


class Placement(NamedTuple):
    """What a page itself says of the navigation."""

    weight: float | None = None
    id: str = ""
    """The name by which a sidebar knows it, if not its file's."""
    contents: tuple[str, ...] = ()
    """The entries of its tables of contents."""

    @classmethod
    def of(cls, meta: Meta, contents: Iterable[str]) -> "Placement":
        levels = meta, lowered(meta.get("params")), table(meta, "sidebar")
        weights = (number(level[key]) for level in levels for key in WEIGHTS if key in level)
        return cls(next(weights, None), line(meta.get("id")), tuple(contents))


def number(value: Any) -> float | None:
    try:
        return found if math.isfinite(found := float(line(value))) else None
    except ValueError:
        return None


def strings(node: Any) -> Iterator[str]:
    """The texts in nested lists and in the values of mappings, in order."""
    if isinstance(node, str):
        yield node
    for child in node if isinstance(node, list) else table(node).values():
        yield from strings(child)


def by_weight(
    pages: Mapping[str, Placement], stated: Callable[[str], float | None] = lambda name: None
) -> list[str]:
    """Folder by folder, the lightest first. A folder weighs what its index page does.

    `stated` gives the weight of a file or a folder where no front matter does.
    """
    indexes = {name for name in pages if posixpath.basename(name).split(".")[0].lower() in INDEXES}
    weights = {name: page.weight for name, page in pages.items()}
    weights |= {posixpath.dirname(name): pages[name].weight for name in sorted(indexes)}

    def rank(name: str) -> tuple[float, str]:
        if name in indexes:
            return -math.inf, name
        weight = stated(name) if weights.get(name) is None else weights[name]
        return math.inf if weight is None else weight, name

    return sorted(pages, key=lambda name: [rank(at) for at in reversed(list(upwards(name)))])
