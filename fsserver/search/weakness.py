"""Whether anything matches a query well. Scores cannot say, as each is relative to the best."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fsserver.search.conversation import REFERS_BACK, Exchange
from fsserver.search.query import term_set, weighted_terms
from fsserver.search.spelling import FOREIGN, Spelling
from fsserver.snapshot.index.keywords import Corpus, Postings
from fsserver.snapshot.index.terms import UNSPACED, hashes
from fsserver.snapshot.view import View
from store.embedding.settings import DEFAULT_MODEL

MOST = 0.65
SOME = 0.3
"""Shares of a query, with each term counted by its rarity."""
TWO_WORDS = 1.7
MANY_WORDS = 3.5
"""Words of a query in one chunk. A part of a name from code is less than a word."""
SMALL = 100
"""With fewer chunks, one word in a single sentence may be all that a subject gets."""
LARGE = 2000
"""From this many chunks on, a word that the docs lack counts fully against a query."""
VAGUE = """actually also anything best better come did explain find get give go good happen hello
help hi just know let like long look lot make many mean much need new no not now ok other please
possible really say see show something still sure take tell thank thing think today try use want
way well work yes"""
"""Words that a question of any subject may have, so that finding them proves nothing."""
ASKING = re.compile(
    "[为為]?[什甚][么麼]|怎[么麼][样樣]?|哪[里裡个個些种種]?|如何|多少|[でま]すか|どう|[是的吗嗎呢呀谁誰]"
)
"""The same for Chinese and Japanese."""


@dataclass(frozen=True, eq=False)
class MatchJudge:
    view: View
    inside: np.ndarray
    """Which places may be returned."""
    corpus: Corpus
    likely: np.ndarray
    """Some of those places. They are tried first, which mostly spares a look at all."""

    def is_weak(
        self, spelling: Spelling, earlier: Sequence[Exchange], cosines: np.ndarray | None
    ) -> bool:
        """`cosines` are those of each place with the query, measured from the view's mean."""
        text = spelling.text
        if spelling.unfinished:
            text = text.removesuffix(spelling.unfinished) + spelling.completions[0]
        if self._matches(text, cosines, foreign=spelling.foreign):
            return False
        # "And its default?" is as good as the question that it follows.
        follows = earlier and (REFERS_BACK.search(text) or not _telling(text))
        return not (follows and any(self._matches(turn.question) for turn in earlier))

    def _matches(
        self, text: str, cosines: np.ndarray | None = None, *, foreign: bool = False
    ) -> bool:
        asked = _telling(text, FOREIGN if foreign else "") or weighted_terms(text)
        index = self.view.snapshot.search_index.chunks
        postings = index.postings(hashes(asked))
        frequencies, likely = self.corpus.frequencies(postings), self.likely
        matches_at = partial(self._matches_at, asked, frequencies, cosines, foreign)
        if len(likely) and matches_at(likely, postings.within(index.rows[likely])):
            return True
        return matches_at(np.flatnonzero(self.inside), postings)

    def _matches_at(
        self,
        asked: dict[str, float],
        frequencies: np.ndarray,
        cosines: np.ndarray | None,
        foreign: bool,
        places: np.ndarray,
        postings: Postings,
    ) -> bool:
        index, size = self.view.snapshot.search_index.chunks, self.corpus.size
        uses, rows = np.diff(postings.offsets), index.rows.take(places)

        def sums(values: np.ndarray) -> np.ndarray:
            """From a value for each posting, one for each place."""
            return postings.sums(values.astype(float, copy=False), len(index.lengths)).take(rows)

        weights = np.array(list(asked.values()))
        # Each character of a script without spaces is a term, and so is each pair.
        words = weights * [0.2 if UNSPACED.match(term) else 1 for term in asked]
        found = sums(words.repeat(uses))
        if cosines is not None and self._is_near(cosines[places], found > 0, foreign=foreign):
            return True
        if foreign or not found.any():
            # Of a question in another language, only the names can be expected in the docs.
            return bool((found >= 1).any())

        lacking = frequencies == 0
        worth = weights * self.corpus.rarity(frequencies)
        worth[lacking] *= min(1, max(0.3, math.log(size + 1, LARGE) ** 2))
        shares = sums(worth.repeat(uses)) / max(worth.sum(), 1e-9)
        if size < SMALL and shares.max() >= (MOST if lacking.any() else SOME):
            return True
        # One word in passing is no match. A word of a heading is in its chunk twice.
        dwelt_on = sums(postings.counts > 1) > 0
        most = (shares >= MOST) & (dwelt_on | (not lacking.any()))
        return bool(
            (most | ((shares >= SOME) & (found >= TWO_WORDS)) | (found >= MANY_WORDS)).any()
        )

    def _is_near(self, cosines: np.ndarray, with_a_term: np.ndarray, *, foreign: bool) -> bool:
        """Among more chunks, one comes nearer by chance.

        How near is known for the default model alone. With another, a word must match as well.
        """
        embedding = self.view.snapshot.embedding
        trusted = foreign or (embedding and embedding.model == DEFAULT_MODEL)
        nearest = (cosines if trusted else cosines * with_a_term).max(initial=0)
        return bool(nearest >= 0.25 + 0.05 * math.log10(self.corpus.size + 1))


def _telling(text: str, also_vague: str = "") -> dict[str, float]:
    vague = term_set(f"{VAGUE} {also_vague}")
    weighted = weighted_terms(ASKING.sub(" ", text))
    return {term: weight for term, weight in weighted.items() if term not in vague}
