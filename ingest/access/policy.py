"""What `[access]` demands of a path."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from posixpath import splitext

from store.format.head import Rules
from store.page import PUBLIC, Access, Page, covers

NOBODY: Access = ((),)


@dataclass(frozen=True)
class Policy:
    rules: Rules
    holds: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Folders and pages that also answer to the rules of the paths they were moved from."""
    earlier: tuple["Policy", ...] = ()
    """Those that stay in force beside this one, while its rules are in doubt."""

    def __call__(self, path: str) -> Access:
        aliases = self.aliases(path) if self.rules or self.earlier else ()
        found = [self.rules[key] for alias in aliases for key in self.keys(alias)]
        found += [groups for other in self.earlier for alias in aliases for groups in other(alias)]
        return tuple(dict.fromkeys(groups for groups in found if PUBLIC not in groups))

    @property
    def groups(self) -> set[str]:
        own = {group for groups in self.rules.values() for group in groups} - {PUBLIC}
        return own.union(*(other.groups for other in self.earlier))

    def key(self, path: str) -> str:
        """The longest rule that covers the path as it is spelt, or ""."""
        return next((prefix for prefix in prefixes(composed(path)) if prefix in self.rules), "")

    def keys(self, path: str) -> list[str]:
        """The rules that the path must meet.

        A rule in another letter case, or without the page's extension, applies as well. It does
        not replace the rule that fits exactly, so that a loose reading can never open a page.
        """
        exact = self.key(path)
        loose = next(filter(None, map(self._by_spelling.get, spellings(path))), [])
        return [exact] if exact in loose else list(filter(None, [exact, *loose]))

    def holding(self, path: str) -> list[str]:
        """The holds in force. A rule for the held place, or for one inside it, overrides a hold."""
        if not self.holds:
            return []
        below_rule = takewhile(lambda prefix: composed(prefix) not in self.rules, prefixes(path))
        return [prefix for prefix in below_rule if prefix in self.holds]

    def aliases(self, path: str) -> list[str]:
        """The path, and those that it was moved from."""
        held = self.holding(path)
        return [
            path,
            *(former + path[len(place) :] for place in held for former in self.holds[place]),
        ]

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self.rules:
            keys[folded(key)].append(key)
        return keys


def restricted(page: Page, access: Access) -> Page:
    """The page, open to nobody whom `access` shuts out. The same object if it already is."""
    if not access or covers(page.access, access):
        return page
    more = tuple(groups for groups in dict.fromkeys(access) if not covers(page.access, (groups,)))
    # Without its fingerprint the page is rendered again, which settles its access exactly.
    return replace(page, access=page.access + more, fingerprint="")


def any_of(accesses: Iterable[Access]) -> Access:
    """What lets in all whom one of these lets in."""
    needs: set[frozenset[str]] = {frozenset()}
    for access in set(accesses):
        needs = {need.union(groups) for need in needs for groups in access}
    return tuple(sorted(tuple(sorted(need)) for need in needs if PUBLIC not in need))


def composed(path: str) -> str:
    """As a rule spells it. macOS may write an accent as a character of its own."""
    return unicodedata.normalize("NFC", path)


def folded(path: str) -> str:
    return composed(path).casefold()


def spellings(path: str) -> list[str]:
    """Each folded key that would cover the path, longest first."""
    whole, *folders = prefixes(folded(path))
    return [whole, splitext(whole)[0], *folders]


def prefixes(path: str) -> Iterator[str]:
    """The path and each folder above it, longest first."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield "/"
