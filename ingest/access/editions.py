"""An `[access]` rule also covers the translations and old versions of what it names.

An edition is a folder with one language or one version of the docs. Families of pages show which
folders those are, so a rule also reaches a page that only one edition has.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple, Protocol

from ingest.access.policy import Policy, prefixes
from ingest.files import under
from store.page import Access

DERIVED = re.compile(
    r"(?i)(?!en\b)[a-z]{2}(?:[-_]\w{2,4}){0,2}|(?:v|version[-_]?)?\d[\d.x]*|version-.+|next|nightly"
)
"""A folder that names a translation or a version, rather than the original."""
BY_NAME = re.compile(
    r"(?i)(?:/|(?<!/)\.)(?P<language>(?:ar|bg|bn|da|de|el|en|es|fa|fi|fr|he|hi|hu|ja|ko|nl|pl|pt|ro|ru|sv|th|tr"
    r"|uk|vi|zh)(?:[-_](?:\w\w|han[st]))?)(?=/|\.\w+$)|/(?:v|version[-_]?)\d[\d.x]*(?=/)"
)
"""Marks an edition even where no family shows one, as when a page is not yet translated. Codes
with another common meaning, such as it and hr, are left to the families."""
CONTENT_FOLDERS = (["docs"], ["content"])
"""In /ja/docs/guide.md, the edition is /ja/docs."""


class Member(Protocol):
    """What is needed of a page. A stored `Page` has it."""

    @property
    def path(self) -> str: ...
    @property
    def family(self) -> str: ...
    @property
    def archived(self) -> bool: ...


class Edition(NamedTuple):
    folder: str
    archived: bool


class EditionPolicy:
    """What `[access]` demands of a path, given the editions that `pages` show."""

    def __init__(self, policy: Policy, pages: Iterable[Member]) -> None:
        self.policy, self._key = policy, cache(partial(_ruled_place, policy))
        families: dict[str, list[Member]] = defaultdict(list)
        for page in pages if policy.rules or policy.earlier else ():
            if page.family:
                families[page.family].append(page)
        self._kin: dict[str, dict[str, Edition]] = {}
        """For each page of a family: the paths and editions of all in that family."""
        for members in families.values():
            self._kin |= dict.fromkeys(kin := _editions(members), kin)
        self._siblings: dict[str, set[tuple[Edition, Edition]]] = defaultdict(set)
        """By folder: its edition, paired with each other edition of the same docs."""
        for editions in {frozenset(kin.values()) for kin in self._kin.values()}:
            for own in editions:
                self._siblings[own.folder] |= {(own, other) for other in editions - {own}}

    def __call__(self, path: str) -> Access:
        carried = (
            need
            for own, other, counterpart in self._counterparts(path)
            if self._carries(path, own, other, counterpart)
            for need in self.policy(counterpart)
        )
        return tuple(dict.fromkeys((*self.policy(path), *sorted(carried))))

    def agrees_with(self, other: "EditionPolicy") -> bool:
        return self._kin == other._kin

    def _counterparts(self, path: str) -> Iterator[tuple[Edition, Edition, str]]:
        """The path's edition, another one, and the path that the page has or would have there."""
        kin = self._kin.get(path, {})
        yield from ((kin[path], other, counterpart) for counterpart, other in kin.items())
        for folder in (prefix.rstrip("/") for prefix in prefixes(path)):
            for own, other in self._siblings.get(folder, ()):
                yield own, other, other.folder + path[len(folder) :]
        for mark in BY_NAME.finditer(path) if self.policy.rules or self.policy.earlier else ():
            above, rest = path[: mark.start()], path[mark.end() :]
            for name in ("", f"{mark[0][0]}en") if mark["language"] else ("",):
                folders = [above + each for each in (mark[0], name)]
                if rest[0] == ".":  # as in pay.ja.md
                    folders = [posixpath.dirname(path).rstrip("/")] * 2
                yield Edition(folders[0], False), Edition(folders[1], False), above + name + rest

    def _carries(self, path: str, own: Edition, other: Edition, counterpart: str) -> bool:
        key = self._key(counterpart)
        if key == "/" or under(path, key) or (other.archived and not own.archived):
            return False
        # The page's own rule wins if it is at least as specific, so that it can open the page.
        depth, own_depth = _depth(key, other), _depth(self._key(path), own)
        if depth > 0:
            return depth > own_depth
        # A rule for a whole translation or version is about that one alone.
        names = set(other.folder.split("/")) - set(own.folder.split("/"))
        return own_depth < 0 and not any(map(DERIVED.fullmatch, names))


def _ruled_place(policy: Policy, path: str) -> str:
    """The page or folder whose rule gives `path` its access, also where no rule spells it so."""
    access = policy(path)
    *_, top = takewhile(lambda prefix: policy(prefix) == access, prefixes(path or "/"))
    return max(policy.key(path), top, key=len)


def _depth(key: str, edition: Edition) -> int:
    """How far inside an edition a rule lies: 0 at its folder, and less above that."""
    return key.count("/") - edition.folder.count("/") if key != "/" else -1


def _editions(family: list[Member]) -> dict[str, Edition]:
    """By path. An edition's folder is what is left without the folders that all members end in."""
    folders = [posixpath.dirname(page.path).rstrip("/").split("/") for page in family]
    columns = zip(*(reversed(names[1:]) for names in folders), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    count = len(shared) - (shared[-1:] in CONTENT_FOLDERS)
    return {
        page.path: Edition("/".join(names[: len(names) - count]), page.archived)
        for page, names in zip(family, folders, strict=True)
    }
