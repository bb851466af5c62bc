"""Adds up the evidence for each chunk, and orders the best.

Four kinds count alike: the keywords and the meaning of the chunk, and of its whole page. Each is
scaled so that the best in scope has 1, which suits any site and any model's range of cosines.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fsserver.search.conversation import Exchange, reliance, with_earlier
from fsserver.search.query import MAX_TERMS, weighted_terms
from fsserver.search.similarity import Similarity
from fsserver.search.spelling import Spelling
from fsserver.search.statistics import Corpora, statistics
from fsserver.search.weakness import MatchJudge
from fsserver.snapshot.index.keywords import Postings
from fsserver.snapshot.index.terms import UNSPACED, hashes, terms
from fsserver.snapshot.view import View
from store.chunk import plain

NAME = 0.3
"""The weight of a page's title and path. The others have 1."""
PAIRS = 0.5
"""The weight of a page's chunks that have neighbouring terms of the query together."""
EARLIER = 0.4
"""The weight of the meaning of the earlier turns, beside the query's."""
FADE = 0.7
"""Each further chunk of a page keeps this share, so that one page does not fill the list."""
PAGES = 100
"""The pages whose chunks are put in order."""
QUOTE_CHECKS = 40
LIKELY = 200
"""If any chunk matches well, one of the best so many nearly always does."""
WORD = re.compile(r"[a-z0-9]+|[^\W_]")


@dataclass(frozen=True, eq=False)
class Meaning:
    """How like the query, and the conversation so far, each place and each page is."""

    chunks: np.ndarray
    pages: np.ndarray
    cosines: np.ndarray
    """Of each place with the query alone."""
    weight: float
    """How much of the query the model can read."""

    @classmethod
    def of(
        cls,
        similarity: Similarity,
        vector: np.ndarray,
        weight: float,
        earlier: np.ndarray | None,
        reliance: float,
    ) -> "Meaning":
        cosines, pages = similarity.similarities(vector)
        if earlier is None:
            return cls(cosines, pages, cosines, weight)
        more_chunks, more_pages = similarity.similarities(earlier)
        share = EARLIER * reliance
        return cls(cosines + share * more_chunks, pages + share * more_pages, cosines, weight)


@dataclass(frozen=True, eq=False)
class Ranking:
    chunks: Iterator[tuple[int, float]]
    """The places of the best chunks, best first, with their scores."""
    asked: set[str]
    """The terms of the query itself."""
    rarity: dict[str, float]
    """What each term of the query and of the earlier turns is worth."""
    unweighted: dict[str, float]
    """Their inverse document frequencies alone."""
    weak: bool


def rank(
    view: View,
    spelling: Spelling,
    earlier: Sequence[Exchange],
    scope: np.ndarray,
    meaning: Callable[[], Meaning | None],
    keywords: bool,
) -> Ranking:
    known, layout, query = statistics(view), view.snapshot.layout, spelling.text
    language = known.copies.default
    if known.copies.translated:
        index = view.snapshot.search_index.chunks
        keys = hashes(dict.fromkeys(terms(query)))[:MAX_TERMS]
        language = known.copies.language(query, index.by_page(index.postings(keys)))
    weights = known.copies.weights(language, scope) * known.priors * (layout.sizes > 0)
    if not weights.any():
        return Ranking(iter(()), set(), {}, {}, weak=True)

    corpora, evidence = known.corpora(language), PageScores(view, weights > 0)
    own = weighted_terms(" ".join([query, *spelling.completions]))
    weighted = with_earlier(own, earlier, reliance(query))
    postings = view.snapshot.search_index.chunks.postings(hashes(weighted))
    alone = corpora.chunks.rarity(corpora.chunks.frequencies(postings))
    worth = alone * list(weighted.values())
    rarity, unweighted = (dict(zip(weighted, of.tolist(), strict=True)) for of in (worth, alone))
    if keywords:
        evidence.add_keywords(query, weighted, len(own), postings, worth, corpora)
    cosines = None
    if embedded := meaning():
        evidence.add_meaning(embedded)
        cosines = embedded.weight * embedded.cosines
    places, scores = evidence.ordered(weights, known.copies.families)
    judge = MatchJudge(view, evidence.inside, corpora.chunks, places[:LIKELY])
    chunks = zip(map(int, places), map(float, scores), strict=True)
    return Ranking(chunks, set(own), rarity, unweighted, judge.is_weak(spelling, earlier, cosines))


class PageScores:
    def __init__(self, view: View, shown: np.ndarray) -> None:
        self._shown = shown
        self._layout, self._search_index = view.snapshot.layout, view.snapshot.search_index
        self.inside = shown.take(self._layout.pages)
        self._chunks = np.zeros(len(self.inside), np.float32)
        self._pages = np.zeros(len(shown))
        self._found = np.zeros_like(self.inside)

    def add_keywords(
        self,
        query: str,
        weighted: dict[str, float],
        own: int,
        postings: Postings,
        worth: np.ndarray,
        corpora: Corpora,
    ) -> None:
        """The first `own` terms are the query's, and the rest come from earlier turns."""
        index, names = self._search_index.chunks, self._search_index.names
        keys, weights = hashes(weighted), np.fromiter(weighted.values(), np.float64)
        chunks = _scaled(corpora.chunks.scores(postings, worth).take(index.rows), self.inside)
        named = _scaled(corpora.names.bm25(names.postings(keys), weights)[names.rows], self._shown)
        self._chunks += chunks
        self._pages += NAME * named
        self._found |= chunks > 0
        self._found[self._layout.firsts[:-1][named > 0]] = True

        # Scripts without spaces are indexed in pairs of characters as it is.
        asked = list(weighted)[:own]
        pairs = [n for n, two in enumerate(pairwise(asked)) if not UNSPACED.search("".join(two))]
        pages = index.by_page(postings.with_pairs(pairs, len(index.lengths)))
        for share, first, some in (
            (1, 0, weights),
            (PAIRS, len(keys), np.minimum(weights[:-1], weights[1:])[pairs]),
        ):
            scores = corpora.pages.bm25(pages.part(first, first + len(some)), some)
            self._pages += share * _scaled(scores, self._shown)

        typed = len(set(asked).intersection(terms(query)))
        common = postings.part(0, typed)
        matched = common.sums(np.ones(len(common.documents), np.int16), len(index.lengths))
        complete = (matched == typed).take(index.rows) & (chunks > 0)
        self._add_quotes(query, _best(chunks, complete, QUOTE_CHECKS))

    def add_meaning(self, meaning: Meaning) -> None:
        chunks = _scaled(meaning.chunks, self.inside)
        self._chunks += meaning.weight * chunks
        self._pages += meaning.weight * _scaled(meaning.pages, self._shown)
        # What is less like the query than the average is no match, unless nothing is better.
        least = 0 if chunks.any() else meaning.chunks[self.inside].max()
        self._found |= (meaning.chunks >= least) & self.inside

    def ordered(self, weights: np.ndarray, families: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best places and their scores, from one copy of each page.

        Each further chunk of a page scores less, by `FADE`.
        """
        layout, pages = self._layout, self._pages
        chunks = self._chunks - ~self._found  # One that was not found had 0, and now has -1.
        tops = layout.per_page(np.maximum, chunks, -1)
        best = _best((tops + pages) * weights, tops >= 0, PAGES * 4)
        best = best[np.sort(np.unique(families[best], return_index=True)[1])][:PAGES]

        sizes = layout.sizes[best]
        turns = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        owners = np.repeat(best, sizes)
        places = layout.firsts[owners] + turns
        places = places[np.lexsort((-chunks[places], np.repeat(np.arange(len(best)), sizes)))]
        scores = (
            (chunks[places] + pages[owners]) * weights[owners] * FADE ** np.minimum(turns, PAGES)
        )
        found = np.flatnonzero(self._found[places])
        order = found[np.argsort(-scores[found], kind="stable")]
        return places[order], scores[order]

    def _add_quotes(self, query: str, places: np.ndarray) -> None:
        """A chunk that has the query word for word, like a pasted error, gains one more point."""
        layout, phrase = self._layout, _phrase(query)
        for place in places.tolist():
            text = layout.text[layout.starts[place] : layout.ends[place]].decode()
            self._chunks[place] += phrase in _phrase(plain(text))


def _scaled(scores: np.ndarray, among: np.ndarray) -> np.ndarray:
    scores = scores.clip(0, np.inf)
    scores *= among
    scores /= scores.max() or 1
    return scores


def _best(scores: np.ndarray, among: np.ndarray, limit: int) -> np.ndarray:
    """The places of the highest scores, best first. Ties go to the earlier place."""
    places = np.flatnonzero(among)
    if len(places) > limit:
        places = places[scores[places] >= np.partition(scores[places], -limit)[-limit]]
    return places[np.argsort(-scores[places], kind="stable")[:limit]]


def _phrase(text: str) -> str:
    return f" {' '.join(WORD.findall(text.casefold()))} "
