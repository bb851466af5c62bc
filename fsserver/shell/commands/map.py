"""map: the folders and titles that matter most, within a budget of characters."""

import heapq
import posixpath
import re
from collections import Counter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from fsserver.shell.commands.links import resolve
from fsserver.shell.core.call import ShellCall
from fsserver.shell.core.entries import entries_of
from fsserver.shell.core.options import parse
from fsserver.shell.core.process import CommandError, Output, Process, decode, lines
from fsserver.snapshot.view import View

CHARS = 8000
TITLE_CHARS = 80
MORE_CHARS = 16
"""Room for the row that counts what was left out of a folder."""
INDEX = re.compile(r"(?i)(?:_?index|readme|summary)\.\w+")
TARGET = re.compile(rb"\](?:\(<?|: +<?)([^\s()<>#?]{1,500})")
SCANNED = 6_000_000
MAX_LINKS = 6000
"""In a larger folder, links are counted in a sample of its pages, so that a map stays quick."""
LISTED = 9
"""The weight of a page that the site's navigation lists. Others have 1."""
KEPT = 16

_drawn: WeakKeyDictionary[View, dict[tuple[str, int], list[str]]] = WeakKeyDictionary()


def map_(process: Process) -> Output:
    options = parse(process.args, "c,chars=")
    if len(options.operands) > 1:
        raise CommandError("takes one path. Usage: map [--chars N] [PATH]")
    typed = options.operands[0] if options.operands else "."
    try:
        path = process.locate(typed)
    except OSError as error:
        raise CommandError(f"{typed}: {error.strerror}") from None
    call, budget = process.call, options.number("chars", CHARS)
    # Every question asks for the same map.
    known = _drawn.setdefault(call.view, {})
    rows = known.get((path, budget)) or _Outline(call, path).rows(budget)
    if len(known) >= KEPT:
        known.clear()
    known[path, budget] = rows
    yield lines(rows)


class _Candidate(NamedTuple):
    """A row that may be shown, now that its folder is. The least comes first."""

    below_top: bool
    """False for the folders at the top, each of which tells of a whole subject."""
    unimportance: float
    place: tuple[int, ...]
    """Its rank in each folder on the way to it, which is the order of the map."""
    entry: int
    parent: int


class _Outline:
    def __init__(self, call: ShellCall, path: str) -> None:
        self.call, self.view, self.entries = call, call.view, entries_of(call.view)
        self.root = self.entries.places[path if call.is_folder(path) else call.page_path(path)]
        self._links: dict[int, list[int]] = {}
        self._lists: dict[str, list[int]] = {}
        pages = self.view.snapshot.pages
        self._is_page = self.entries.pages >= 0
        positions = np.array([*(page.position for page in pages), 0])[self.entries.pages]
        archived = np.array([*(page.archived for page in pages), False])[self.entries.pages]
        self._positions = np.where(positions > 0, positions, np.inf)
        self._backlinks = self._count_backlinks()
        self._weights = np.where(positions > 0, LISTED, 1) + self._backlinks**0.5
        self._weights *= self._is_page * np.where(archived, 0.01, 1)

    def rows(self, budget: int) -> list[str]:
        """Takes the most important row that fits, again and again."""
        shown: dict[tuple[float, ...], str] = {(): self._row(self.root)}
        left = budget - len(shown[()]) - 1
        waiting = self._candidates(self.root, ())
        heapq.heapify(waiting)
        unshown, opened = Counter({self.root: len(waiting)}), {}
        while waiting and left > 0:
            *_, place, n, parent = heapq.heappop(waiting)
            row, more = self._row(n), MORE_CHARS + 2 * len(place)
            cost = len(row) + 1 + more * ((unshown[parent] > 1) - (parent in opened))
            if cost > left:
                break
            left -= cost
            shown[place], opened[parent] = row, place[:-1]
            unshown[parent] -= 1
            for candidate in self._candidates(n, place):
                heapq.heappush(waiting, candidate)
                unshown[n] += 1
        for parent, place in opened.items():
            if unshown[parent]:
                shown[*place, np.inf] = f"{'  ' * (len(place) + 1)}... {unshown[parent]} more"
        return [shown[place] for place in sorted(shown)]

    def _candidates(self, folder: int, place: tuple[int, ...]) -> list[_Candidate]:
        """Each further page of a folder counts for less, so that none crowds out the others."""
        if self._is_page[folder]:
            return []
        self.call.time_left()
        found, pages, depth = [], 0, len(place) + 1
        own = self._importance(folder)
        for rank, n in enumerate(self._in_order(folder)):
            if self._is_page[n]:
                pages += 1
                worth = own * (1 + self._backlinks[n]) ** 0.5 / (pages + 1)
            else:
                worth = self._importance(n) / 2
            below_top = bool(place or self._is_page[n])
            found.append(_Candidate(below_top, -worth / depth, (*place, rank), n, folder))
        return found

    def _importance(self, folder: int) -> float:
        inside = slice(folder, self.entries.ends[folder])
        count = max(self._is_page[inside].sum(), 1)
        return float((self._weights[inside].sum() / count) ** 0.5 * count**0.25)

    def _in_order(self, folder: int) -> list[int]:
        """The index, then by the site's navigation, by the index's links, and by other links."""
        entries, children = self.entries, self.entries.children(folder)
        if not children:
            return []
        inside = entries.ends[folder]
        positions = np.minimum.reduceat(self._positions[:inside], children)
        backlinks = np.maximum.reduceat(self._backlinks[:inside], children)
        linked = [n for n in self._listed(entries.paths[folder]) if folder < n < inside]
        owners = dict.fromkeys((np.searchsorted(children, linked, "right") - 1).tolist())
        mentions = np.full(len(children), np.inf)
        mentions[list(owners)] = np.arange(len(owners))
        others = np.array([not INDEX.fullmatch(entries.names[n]) for n in children])
        keys = self._is_page[children], -backlinks, mentions, positions, others
        return [children[n] for n in np.lexsort(keys)]

    def _listed(self, folder: str) -> list[int]:
        """What the index pages of a folder link to, and after that those of the folders above."""
        if folder in self._lists:
            return self._lists[folder]
        names = filter(INDEX.fullmatch, self.view.folders[folder])
        paths = [posixpath.join(folder, name) for name in names]
        indexes = [path for path in (*paths, f"{folder}.md") if path in self.view.numbers]
        own = [n for path in indexes for n in self._links_from(self.entries.places[path])]
        above = [] if folder == "/" else self._listed(posixpath.dirname(folder))
        return self._lists.setdefault(folder, own + above)

    def _count_backlinks(self) -> np.ndarray:
        """For each entry, the number of pages that link to it."""
        sizes, sources = self.entries.sizes, np.flatnonzero(self._is_page)
        if sizes[sources].sum() > SCANNED:
            sources = sources[(self.root <= sources) & (sources < self.entries.ends[self.root])]
        counts, scanned, links = np.zeros(len(sizes)), 0, 0
        for source in np.random.default_rng(0).permutation(sources).tolist():
            targets = self._links_from(source)
            counts[targets] += 1
            scanned, links = scanned + sizes[source], links + len(targets) + 1
            if scanned > SCANNED or links > MAX_LINKS:
                break
        return counts

    def _links_from(self, n: int) -> list[int]:
        if n not in self._links:
            self.call.time_left()
            path = self.entries.paths[n]
            targets = list(dict.fromkeys(TARGET.findall(self.view.read(path))))[:MAX_LINKS]
            found = dict.fromkeys(resolve(self.view, path, decode(target)) for target in targets)
            self._links[n] = [self.entries.places[to] for to in found if to and to != path]
        return self._links[n]

    def _row(self, n: int) -> str:
        entries = self.entries
        depth = int(entries.depths[n] - entries.depths[self.root])
        name = "  " * depth + (entries.paths[n] if n == self.root else entries.names[n])
        if self._is_page[n]:
            title = " ".join(self.view.page(entries.paths[n]).title.split())
            return f"{name}  {title[:TITLE_CHARS]}"
        count = int(self._is_page[n : entries.ends[n]].sum())
        return f"{name.rstrip('/')}/  ({count} page{'s' * (count != 1)})"
