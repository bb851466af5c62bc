"""Turns ranked chunks into the lines that passages are built around."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

from fsserver.search.coverage import SCANNED, best_first, terms_at
from fsserver.search.page_lines import Lines, PageLines
from fsserver.search.query import FILLER, term_set
from fsserver.search.ranking import WORD, Ranking
from fsserver.snapshot.snapshot import Snapshot

MAX_CHUNKS = 400
"""Bounds the work when nearly all that matches is left out."""
NAVIGATION = 4
"""A chunk is navigation if it has this many lines of bare links for each other line."""
ALIKE = 0.85
"""Two chunks are near-copies if they share this much of their words."""
FEWEST_WORDS = 12
"""Shorter texts, such as "Default: true", are alike by chance."""
ROWS = 3
"""The rows of a long table that are put before its best chunk."""
MANY_ROWS = 200
"""A term in this many rows singles none out."""
FILLER_TERMS = frozenset(term_set(FILLER))


@dataclass(frozen=True, eq=False)
class Match:
    page: PageLines
    chunk: Lines
    lines: list[int]
    """The lines of the chunk that a passage may be built around."""
    score: float


def matches(snapshot: Snapshot, ranking: Ranking) -> Iterator[Match]:
    """Best first, without near-copies. Navigation is given only if nothing else matches."""
    page_lines = cache(partial(PageLines, snapshot))
    originals = Originals(ranking.rarity)
    seen: set[PageLines] = set()
    tables: dict[tuple[PageLines, Lines], list[int]] = {}
    navigation, found = [], False
    for place, score in islice(ranking.chunks, MAX_CHUNKS):
        page = page_lines(int(snapshot.layout.pages[place]))
        chunk = page.chunk(place)
        match = Match(page, chunk, page.body(chunk), score)
        if page not in seen and (opening := _opening(match, ranking.asked)):
            seen.add(page)
            if originals.admit(opening):
                found = True
                yield opening
        if _is_navigation(match):
            if filled := [n for n in chunk.numbers if page[n].strip()]:
                navigation.append(replace(match, lines=filled))
            continue
        seen.add(page)
        section = page, page.between_headings(match.lines[0])
        rows = []
        if section not in tables:
            tables[section] = _rows(match, section[1], ranking.rarity)
            rows = [Match(page, Lines(n, n), [n], score) for n in tables[section][:ROWS]]
        if 0 < len(tables[section]) <= ROWS:
            # All the rows that matter are given, and the header comes with each of them.
            match = replace(match, lines=[n for n in match.lines if not page.in_table(n)])
        if not match.lines or originals.admit(match):
            found = True
            yield from rows
            yield from [match] if match.lines else []
    if not found:
        yield from navigation


def _is_navigation(match: Match) -> bool:
    page = match.page
    others = sum(bool(page[n].strip()) and n not in page.headings for n in match.chunk.numbers)
    prose = sum(len(page[n]) for n in match.lines)
    return others - len(match.lines) >= NAVIGATION * len(match.lines) and prose < 80


def _opening(match: Match, asked: set[str]) -> Match | None:
    """The page's first text, if the query names the page and asks nothing more of this chunk."""
    page = match.page
    title = term_set(page.page.title) - FILLER_TERMS
    name = term_set(posixpath.splitext(posixpath.basename(page.page.path))[0])
    rest = asked - title - name
    if rest and not (title and title <= asked and len(rest) <= len(title)):
        return None
    if not asked or (rest and rest & terms_at(page, match.chunk.numbers)):
        return None
    first = page.body(Lines(1, min(page.whole.last, 100)))[:1]
    if not first:
        return None
    return Match(page, Lines(page.between_headings(first[0]).first, first[0]), first, match.score)


def _rows(match: Match, section: Lines, rarity: Mapping[str, float]) -> list[int]:
    """The rows of the section's long table that have the query's rarest term, best first.

    A header is in one chunk alone, so its words look rare, and that chunk tends to win.
    """
    page = match.page
    if match.chunk.first <= section.first and section.last <= match.chunk.last:
        return []
    table = [n for n in section.numbers if page.in_table(n)] if "|" in page.text(section) else []
    if not table:
        return []
    headers = {n for n in table if page.heads_table(n)}
    shared = terms_at(page, headers) | term_set(" ".join(page.trail(section.first)))
    in_prose = terms_at(page, (n for n in match.lines if not page.in_table(n)))
    to_beat = max((rarity[term] for term in rarity.keys() & in_prose - shared), default=0)
    texts = {n: page[n].lower().replace("_", "").replace("-", "") for n in table}
    for term in sorted(rarity, key=rarity.__getitem__, reverse=True):
        if term in shared or rarity[term] < to_beat:
            continue
        # A stem may differ from its word in the last letter. Looking for the rest first is quick.
        start = term.lstrip("-").replace("-", "")[:-1]
        likely = (n for n, text in texts.items() if start in text or not text.isascii())
        if rows := list(islice((n for n in likely if term in terms_at(page, [n])), MANY_ROWS)):
            return list(best_first(page, rows, rarity)) if len(rows) < MANY_ROWS else []
    return []


class Originals:
    """The matches that were given, by their words."""

    def __init__(self, rarity: Mapping[str, float]) -> None:
        self._rarity = rarity
        self._given: list[tuple[set[str], Match]] = []

    def admit(self, match: Match) -> bool:
        """False for a near-copy. One with other numbers is let in, since both may be needed."""
        words = set(WORD.findall(" ".join(match.page[n][:SCANNED] for n in match.lines).lower()))
        if len(words) < FEWEST_WORDS:
            return True
        alike = [
            theirs
            for theirs, other in self._given
            if ALIKE <= len(words) / len(theirs) <= 1 / ALIKE
            and len(words & theirs) >= ALIKE * len(words | theirs)
            and not (other.page is match.page and other.lines[0] == match.lines[0])
            and self._asked(match) <= self._asked(other)
        ]
        if len(alike) > 1 or (alike and not re.search(r"\d", "".join(words - alike[0]))):
            return False
        self._given.append((words, match))
        return True

    def _asked(self, match: Match) -> set[str]:
        trail = term_set(" ".join(match.page.trail(match.lines[0])))
        return self._rarity.keys() & (trail | terms_at(match.page, match.lines))
