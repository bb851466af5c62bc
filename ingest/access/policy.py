"""What `[access]` demands of a path."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile

from store.format.head import Rules
from store.page import PUBLIC, Access, Page, covers

NOBODY: Access = ((),)


@dataclass(frozen=True)
class Policy:
    rules: Rules
    holds: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Folders and pages that also answer to the rules of the paths they were moved from."""

    def __call__(self, path: str) -> Access:
        if not self.rules:
            return ()
        found = (self.rules.get(self.key(alias), (PUBLIC,)) for alias in self.aliases(path))
        return tuple(dict.fromkeys(groups for groups in found if PUBLIC not in groups))

    def key(self, path: str) -> str:
        """The longest rule that covers the path, or ""."""
        for prefix in prefixes(composed(path)):
            if prefix in self.rules:
                return prefix
        return ""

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

    def apply(self, page: Page) -> Page:
        """For a page that cannot be rendered again just now: it takes on its includes' rules."""
        for path in page.path, *page.includes:
            page = restricted(page, self(path))
        return page


def restricted(page: Page, access: Access) -> Page:
    """The page, open to nobody whom `access` shuts out. The same object if it already is."""
    if not access or covers(page.access, access):
        return page
    more = tuple(groups for groups in access if not covers(page.access, (groups,)))
    # Without its fingerprint the page is rendered again, which settles its access exactly.
    return replace(page, access=page.access + more, fingerprint="")


def composed(path: str) -> str:
    """As a rule spells it. macOS may write an accent as a character of its own."""
    return unicodedata.normalize("NFC", path)


def prefixes(path: str) -> Iterator[str]:
    """The path and each folder above it, longest first."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield "/"
