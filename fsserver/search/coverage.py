"""How much of a query stands at a line: in it, beside it, or in the headings above it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from fsserver.search.page_lines import PageLines
from fsserver.search.query import term_set

AROUND = 0.7
"""What a term counts for when it is only in the line's surroundings."""
REACH = 250
"""Characters on each side that belong to a line's surroundings."""
SCANNED = 4000
"""The characters of a line that are compared with the query."""


def terms_at(page: PageLines, lines: Iterable[int]) -> set[str]:
    return term_set(" ".join(page[n][:SCANNED] for n in lines))


def best_first(page: PageLines, lines: list[int], rarity: Mapping[str, float]) -> dict[int, float]:
    """Lines of one chunk or table, each with its share of the query, counted by rarity."""

    @cache
    def asked(line: int) -> set[str]:
        return rarity.keys() & terms_at(page, [line])

    def weight(some: set[str]) -> float:
        return sum(sorted(rarity[term] for term in some))

    trail = page.trail(lines[0])
    named, above = (rarity.keys() & term_set(" ".join(part)) for part in (trail[-1:], trail))

    def share(line: int) -> float:
        own = asked(line) | named
        around = above.union(*map(asked, _surroundings(page, line))) - own
        return (weight(own) + AROUND * weight(around)) / whole

    whole = sum(rarity.values()) or 1
    return dict(sorted(((line, share(line)) for line in lines), key=lambda pair: -pair[1]))


def _surroundings(page: PageLines, line: int) -> Iterator[int]:
    """The other rows of a table are about other things."""
    if page.in_table(line):
        return
    section = page.between_headings(line)
    for step in 1, -1:
        at, room = line + step, REACH
        while section.first <= at <= section.last and room > 0:
            yield at
            at, room = at + step, room - len(page[at]) - 1
