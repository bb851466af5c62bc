"""Which of a page's translations and versions answers a query. Only the view's pages count."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from fsserver.search.query import is_chinese
from fsserver.snapshot.index import chinese
from fsserver.snapshot.index.keywords import Postings
from store.page import Page

CHINESE = ("zh-hans", "zh-hant")
DEMOTION = 0.5
"""A copy is shown before the preferred one only if it scores twice as much."""
EVIDENCE = 0.45
"""What a language must beat. A word in one translation, and not in its original, scores 0.5."""
WITHOUT_KANA = 0.8
"""A word that Chinese and Japanese share is taken for Chinese."""


class Copies:
    def __init__(self, pages: Sequence[Page], visible: np.ndarray) -> None:
        self._visible = visible
        numbers: dict[str | int, int] = {}
        self.families = np.array(
            [numbers.setdefault(page.family or n, n) for n, page in enumerate(pages)], np.int64
        )
        """A page without copies is a family of one."""
        self._languages = np.array([page.language for page in pages], str)
        self._archived = np.array([page.archived for page in pages], bool)
        self._age = np.zeros(len(pages), np.int64)
        archived = np.flatnonzero(self._archived).tolist()
        archived.sort(key=lambda n: _natural(pages[n].path), reverse=True)
        self._age[archived] = np.arange(1, len(archived) + 1)

        sizes = Counter(self._languages[visible].tolist())
        # Where translations are about as complete as the English, that is the original.
        self.default = max(
            sorted(sizes), key=lambda tag: sizes[tag] * (1 + (tag == "en") / 2), default="en"
        )
        originals = self._firsts(visible & (self._languages == self.default), self._age)
        original = np.full(len(pages), -1)
        original[self.families[originals]] = np.flatnonzero(originals)
        self._pairs = {}
        """For each other language, its translated pages and their originals."""
        for tag in sorted(sizes.keys() - {self.default}):
            translated = visible & (self._languages == tag) & (original[self.families] >= 0)
            if translated.any():
                self._pairs[tag] = np.flatnonzero(translated), original[self.families[translated]]

    @property
    def translated(self) -> bool:
        return bool(self._pairs)

    def language(self, query: str, postings: Postings) -> str:
        """The query's language, given the pages that have each of its terms.

        A term speaks for a language as far as translations use it and their originals do not.
        So names from code, which both use, speak for none, and no list of languages is needed.
        """
        sizes = np.diff(postings.offsets)
        found = np.zeros((len(sizes), len(self.families)), bool)
        found[np.arange(len(sizes)).repeat(sizes), postings.documents] = True
        evidence = {self.default: EVIDENCE}
        for tag, pair in self._pairs.items():
            ours, theirs = (found[:, pages].sum(axis=1) for pages in pair)
            evidence[tag] = float(((ours - theirs) / (ours + theirs + 1)).sum())
        if "ja" in evidence and is_chinese(query):
            evidence["ja"] *= WITHOUT_KANA
        best = max(evidence, key=evidence.__getitem__)
        # The index writes both varieties alike, so only the query's characters tell them apart.
        variety = chinese.variety(query) if best in CHINESE else None
        return variety if variety and variety in evidence else best

    def preferred(self, language: str, scope: np.ndarray | None = None) -> np.ndarray:
        """One page of each family: the current version, in `language` or else the default."""
        distance = np.where(self._languages == language, 0, 1 + (self._languages != self.default))
        order = (self._archived * 3 + distance) * (len(self._age) + 1) + self._age
        return self._firsts(self._visible if scope is None else scope, order)

    def weights(self, language: str, scope: np.ndarray) -> np.ndarray:
        """What each page's score is multiplied by: 0 for one that must not be shown."""
        own = self._languages == language
        readable = own | (self._languages == self.default)
        if language in CHINESE:
            untranslated = ~np.isin(self.families, self.families[own & scope])
            readable |= untranslated & np.isin(self._languages, CHINESE)
        weights = np.where(self.preferred(language, scope), 1, DEMOTION * (scope & readable))
        return weights * np.where(self._archived, DEMOTION, 1)

    def _firsts(self, among: np.ndarray, order: np.ndarray) -> np.ndarray:
        """Of the pages `among`, the first in each family by `order`, then by path."""
        keys = order * len(order) + np.arange(len(order))
        least = np.full(len(order), np.iinfo(np.int64).max)
        np.minimum.at(least, self.families[among], keys[among])
        return keys == least[self.families]


def _natural(path: str) -> str:
    """Sorts version 10 after version 9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), path)
