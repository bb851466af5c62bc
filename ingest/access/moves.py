"""Which new pages are old ones under another path."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from posixpath import basename

from store.chunk import passage_id
from store.page import Page
from store.tree import Changes

ALIKE = 16
"""Of removed pages that share a trait and their access, so many are compared with a new page."""


@dataclass(frozen=True)
class Move:
    old: Page
    new: Page
    certain: bool
    """False for a likeness that is reason to keep a page restricted, and for nothing else."""


def find_moves(old: Mapping[str, Page], new: Mapping[str, Page], changes: Changes) -> list[Move]:
    """A page may have been edited on the way, and may be the likeness of several."""
    if not changes.removed:
        return []
    removed = _Removed(old[path] for path in changes.removed)
    moves = []
    for page in map(new.__getitem__, changes.changed):
        moves += [Move(source, page, False) for source in removed.sharing("origin", page.origin)]
    for page in map(new.__getitem__, changes.added):
        name = basename(page.path)
        certain = (
            removed.sharing("file", page.origin, name)
            or removed.sharing("origin", page.origin)
            or removed.overlapping(page)
            or removed.sharing("label", page.title, name)
        )
        likely = removed.sharing("title", page.title)
        moves += [Move(source, page, bool(certain)) for source in _nearest(certain or likely, page)]
    return moves


class _Removed:
    def __init__(self, pages: Iterable[Page]) -> None:
        self._index: dict[tuple[str, ...], list[Page]] = defaultdict(list)
        seen: Counter[object] = Counter()
        for page in pages:
            name = basename(page.path)
            for trait in (
                *(
                    ("file", page.origin, name),
                    ("origin", page.origin),
                ),
                *(("label", page.title, name), ("title", page.title)),
                *(("passage", passage) for passage in _passages(page)),
            ):
                seen[trait, page.access] += 1
                if seen[trait, page.access] <= ALIKE:
                    self._index[trait].append(page)

    def sharing(self, *trait: str) -> list[Page]:
        return self._index.get(trait, [])

    def overlapping(self, page: Page) -> list[Page]:
        """Those with which it shares half the passages of the shorter one."""
        found = [other for passage in _passages(page) for other in self.sharing("passage", passage)]
        counts = Counter(other.path for other in found)
        return [
            other
            for path, other in {other.path: other for other in found}.items()
            if 2 * counts[path] >= min(len(page.chunks), len(other.chunks))
        ]


def _passages(page: Page) -> set[str]:
    return {passage_id(id) for id in page.chunks}


def _nearest(sources: list[Page], page: Page) -> list[Page]:
    """Those whose path ends most like the page's."""
    ending = page.path.split("/")[::-1]
    alike = (map(eq, ending, other.path.split("/")[::-1]) for other in sources)
    shared = [sum(takewhile(bool, names)) for names in alike]
    most = max(shared, default=0)
    return [other for other, length in zip(sources, shared, strict=True) if length == most]
