"""A page as the tree records it. Its text is its chunks, joined."""

import posixpath
from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

PUBLIC = "public"

Access = tuple[tuple[str, ...], ...]
"""Requirements, each a list of groups. A caller must be in one group of each."""


def normal_path(path: str) -> str:
    """With one leading slash, no trailing one, and no "." or ".." in it."""
    return posixpath.normpath("/" + path.lstrip("/"))


def allows(access: Access, groups: Set[str]) -> bool:
    return all(not groups.isdisjoint(requirement) for requirement in access)


def covers(page: Access, other: Access) -> bool:
    """Whether everyone who may read `page` may read `other`."""
    return all(PUBLIC in needed or any(set(met) <= set(needed) for met in page) for needed in other)


class Heading(NamedTuple):
    line: int
    level: int
    anchor: str
    text: str


class Box(NamedTuple):
    """The lines of a warning or a tab, the first of which has its label."""

    first: int
    last: int
    tone: str
    """One of "note", "tip", "warning", "danger" and "tab"."""


@dataclass(frozen=True, slots=True)
class Page:
    path: str
    title: str
    chunks: tuple[str, ...]
    access: Access = ()
    url: str = ""
    """Empty when the source has no public site."""
    language: str = "en"
    """A lower-case BCP 47 tag; Chinese is "zh-hans" or "zh-hant"."""
    headings: tuple[Heading, ...] = ()
    fingerprint: str = ""
    """Changes with anything that shapes the page."""
    origin: str = ""
    """The digest of the source file's bytes, which a move leaves alone."""
    groups: tuple[str, ...] = ()
    """The requirement that the page itself states; `access` includes it."""
    includes: tuple[str, ...] = ()
    """The paths of the files inlined in it."""
    family: str = ""
    """Shared by a page's translations and versions; empty when it has none."""
    archived: bool = False
    """True for a version other than the current one."""
    broken_links: tuple[str, ...] = ()
    position: int = 0
    """Its place in the site's own navigation, counted from 1; 0 if that does not list it."""
    boxes: tuple[Box, ...] = ()
    anchors: tuple[tuple[str, int], ...] = ()
    """Those that `headings` lacks, each with its line."""
