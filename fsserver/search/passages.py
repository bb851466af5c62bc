"""Grows matches into passages, and spends a budget of characters on them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from fsserver.search.coverage import best_first
from fsserver.search.matches import Match
from fsserver.search.page_lines import FENCE, Lines, PageLines

SECTION = 2000
"""Without a budget, a section of up to this many characters is given whole."""
LONGEST = 5000
"""Without a budget, joining stops here, so that a match is not lost in its neighbours."""
JOINED = 8
"""Without a budget, the hits among which neighbours are joined. It must not depend on `k`."""
SHARES = (0.2, 0.14, 0.1, 0.07, 0.06)
"""What the best hits may take of a budget. The rest goes to excerpts."""
LEAST = (900, 700, 600)
"""What they may take of a small budget. Many scraps answer less often than a few whole thoughts."""
RESCORED = 12
"""The matches that are ordered again by their best lines, when there is a budget."""
STRETCH = 1.4
"""A best hit may take this much more than its share, to have a section or an example whole."""
EXCERPT = 420
ANY_PAGE = 7
"""After this many hits, a page that has none yet comes first."""
LOOKED_AT = 120
SMALLEST = 150
"""With less of the budget left, no further hit is looked for."""


@dataclass(frozen=True, eq=False)
class Passage:
    match: Match
    lines: Lines

    @property
    def page(self) -> PageLines:
        return self.match.page

    @cached_property
    def header(self) -> Lines | None:
        return self.page.header(self.lines.first)

    @cached_property
    def trail(self) -> list[str]:
        return self.page.trail(self.lines.first)

    @cached_property
    def section(self) -> Lines:
        return self.page.section(self.lines)

    @cached_property
    def cost(self) -> int:
        """Its characters as a prompt has them: a heading, numbered lines and a blank line."""
        lines, section = (f"L{first}-L{last}" for first, last in (self.lines, self.section))
        heading = f"{self.page.page.path}#{lines} ({' > '.join(self.trail)}; section {section})\n"
        header = self.page.cost(self.header) if self.header else 0
        return len(heading) + header + self.page.cost(self.lines) + 1


class Passages:
    """Makes the passages of one search. No line is in two of them."""

    def __init__(self, rarity: Mapping[str, float]) -> None:
        self._rarity = rarity
        self._given: dict[PageLines, set[int]] = defaultdict(set)
        self.too_long: str | None = None
        """The best match, if it is a line that the budget has no room for."""

    def sections(self, matches: Iterator[Match]) -> Iterator[Passage]:
        """Each match's section, or the part of a long one that is around the match."""

        def each() -> Iterator[Passage]:
            for match in matches:
                if whole := self._whole_section(match):
                    yield self._give(whole)
                elif seeds := self._seeds(match):
                    bounds = [match.chunk, match.page.between_headings(seeds[0])]
                    seed = Passage(match, Lines(seeds[0], seeds[0]))
                    yield self._give(self._grown(seed, bounds, SECTION))

        passages = each()
        yield from _joined(list(islice(passages, JOINED)), LONGEST, across_headings=False)
        yield from passages

    def within(self, matches: Iterator[Match], budget: int) -> list[Passage]:
        """Generous passages for the best matches, then an excerpt of each further page."""
        chosen: list[Passage] = []
        postponed, left = [], budget
        excerpt = max(EXCERPT, budget // 40)

        def add(match: Match, allowance: int) -> int:
            # A paragraph is often one line. One of the best matches is worth a larger part.
            limit = left if not chosen else left // 2 if allowance > excerpt else 2 * excerpt
            seed = self._fitting(match, min(left, max(limit, allowance)), best=not chosen)
            if not seed:
                return 0
            if allowance > excerpt:
                own = Passage(match, match.page.between_headings(seed.lines.first))
                allowance = own.cost if allowance < own.cost <= STRETCH * allowance else allowance
            passage = self._widened(seed, min(allowance, left))
            if allowance > excerpt:
                passage = self._finished(passage, min(int(STRETCH * allowance), left))
            chosen.append(self._give(passage))
            return chosen[-1].cost

        for match in chain(self._rescored(matches), islice(matches, LOOKED_AT - RESCORED)):
            if len(chosen) >= ANY_PAGE and self._given[match.page]:
                postponed.append(match)
                continue
            share = SHARES[len(chosen)] if len(chosen) < len(SHARES) else 0
            least = LEAST[len(chosen)] if len(chosen) < len(LEAST) else excerpt
            left -= add(match, max(int(share * budget), least, excerpt))
            if left < SMALLEST:
                break
        # If few pages match, the rest goes to fuller passages, and then to their other sections.
        for n, passage in enumerate(chosen):
            if left >= SMALLEST:
                fuller = self._widened(passage, passage.cost + left // 2)
                chosen[n] = self._give(self._finished(fuller, passage.cost + left))
                left -= chosen[n].cost - passage.cost
        for match in postponed:
            if left >= SMALLEST:
                left -= add(match, 2 * excerpt)
        return _joined(
            sorted(chosen, key=lambda one: -one.match.score), budget, across_headings=True
        )

    def _rescored(self, matches: Iterator[Match]) -> list[Match]:
        """The ranking finds pages. Which of them answers depends on what stands together."""
        best = list(islice(matches, RESCORED))
        scored = (
            replace(one, score=one.score + best[0].score * max(self._shares(one).values()))
            for one in best
        )
        return sorted(scored, key=lambda one: -one.score)

    def _shares(self, match: Match) -> dict[int, float]:
        return best_first(match.page, match.lines, self._rarity)

    def _whole_section(self, match: Match) -> Passage | None:
        page, kept = match.page, Lines(match.lines[0], match.lines[0])
        own = page.between_headings(kept.first)
        if len(text := page.text(own)) > SECTION or not self._given[page].isdisjoint(own.numbers):
            return None
        if "](" in text and any(map(page.in_link_list, own.numbers)):
            return None
        return Passage(match, _trimmed(page, own, kept))

    def _seeds(self, match: Match) -> list[int]:
        """The match's lines, best first; none if a passage has the best of them already."""
        given = self._given[match.page]
        if given.issuperset(match.lines):
            return []
        lines = list(self._shares(match))
        return [] if lines[0] in given else [n for n in lines if n not in given]

    def _fitting(self, match: Match, limit: int, *, best: bool) -> Passage | None:
        """The best line that fits. For the best match a line beside it will do, as a pointer."""
        page, seeds = match.page, self._seeds(match)
        if best and seeds and Passage(match, Lines(seeds[0], seeds[0])).cost > limit:
            self.too_long = self.too_long or f"{page.page.path}#L{seeds[0]}"
            near = range(seeds[0] - 4, seeds[0] + 5)
            seeds += sorted((n for n in near if page[n].strip()), key=lambda n: abs(n - seeds[0]))
        passages = (Passage(match, Lines(n, n)) for n in seeds if len(page[n]) < limit)
        return next((passage for passage in passages if passage.cost <= limit), None)

    def _widened(self, passage: Passage, allowance: int) -> Passage:
        own = passage.page.between_headings(passage.lines.first)
        return self._grown(passage, [passage.match.chunk, own, passage.section], allowance)

    def _finished(self, passage: Passage, limit: int) -> Passage:
        """With the rest of the example that it ends in or announces, if that fits."""
        first, last = passage.lines
        end = passage.page.example_end(last)
        whole = replace(passage, lines=Lines(first, end))
        is_free = self._given[passage.page].isdisjoint(range(last + 1, end + 1))
        return whole if is_free and whole.cost <= limit else passage

    def _grown(self, passage: Passage, bounds: list[Lines], allowance: int) -> Passage:
        """Adds text below and above in turn, and fills each of the bounds before the next.

        Above, another paragraph or example comes whole or not at all: its end alone misleads.
        """
        page, (first, last) = passage.page, passage.lines
        given, room = self._given[page], allowance - passage.cost
        top, own = page.between_headings(first).first, page.block_start(first)

        def take(lines: Lines) -> bool:
            nonlocal room
            cost = page.cost(lines)
            if cost > room or any(n in given or page.in_link_list(n) for n in lines.numbers):
                return False
            room -= cost
            return True

        for bound in bounds:
            down = up = True
            while down or up:
                down = down and last < bound.last and take(Lines(last + 1, last + 1))
                last += down
                if up := up and first > max(bound.first, top):
                    start = first - 1 if first > own else page.block_start(first - 1)
                    up = take(Lines(start, first - 1))
                    first = start if up else first
        # A new first line can bring a header with it, and longer numbers, so the cost is checked.
        while True:
            grown = replace(passage, lines=_trimmed(page, Lines(first, last), passage.lines))
            if grown.cost <= allowance or grown.lines == passage.lines:
                return grown
            if grown.lines.first < passage.lines.first:
                first = grown.lines.first + 1
            else:
                last = grown.lines.last - 1

    def _give(self, passage: Passage) -> Passage:
        self._given[passage.page].update(passage.lines.numbers)
        return passage


def _trimmed(page: PageLines, lines: Lines, kept: Lines) -> Lines:
    """Without blank lines at its edges, or a line there that only closes or opens something."""
    first, last = lines
    while first < kept.first and (
        not page[first].strip() or (FENCE.match(page[first]) and page.header(first))
    ):
        first += 1
    while last > kept.last and (
        not page[last].strip()
        or last in page.headings
        or (FENCE.match(page[last]) and not page.header(last))
    ):
        last -= 1
    return Lines(first, last)


def _joined(passages: list[Passage], longest: int, *, across_headings: bool) -> list[Passage]:
    """Passages with only blank lines between them become one, in the place of the better."""
    joined: list[Passage] = []
    for passage in sorted(passages, key=lambda one: (one.page.page.path, one.lines)):
        page, previous = passage.page, joined[-1] if joined else None
        if (
            previous
            and previous.page is page
            and not any(
                page[n].strip() for n in range(previous.lines.last + 1, passage.lines.first)
            )
            and (across_headings or passage.lines.first not in page.headings)
        ):
            better = max(previous.match, passage.match, key=lambda match: match.score)
            both = Passage(better, Lines(previous.lines.first, passage.lines.last))
            if both.cost <= min(previous.cost + passage.cost, longest):
                joined[-1] = both
                continue
        joined.append(passage)
    order = {passage.match: n for n, passage in enumerate(passages)}
    return sorted(joined, key=lambda passage: order[passage.match])
