"""A query's terms and their weights."""

import re
from functools import lru_cache

from fsserver.snapshot.index import chinese
from fsserver.snapshot.index.terms import (
    HAN,
    HANGUL,
    KANA,
    UNSPACED,
    split_words,
    terms,
    word_terms,
)

MAX_TERMS = 256
REWORDED = 0.5
"""The weight of a term that only the other variety of Chinese would use."""
FILLER = """a about am an and any are as at be been being but by can could d did do does doesn don
for from had has have how i if in into is it its ll m me my of on or our re s should so some t
than that the their them then there these they this those to us ve was we were what when where
which who why will with would you your"""
"""English words that shape a question. Docs seldom say "how" or "my", so rarity overrates them."""


def weighted_terms(query: str) -> dict[str, float]:
    """In the query's order. The terms of one word share its weight, so that a long name with
    many parts does not drown the other words."""
    filler, words = set(FILLER.split()), query.split()
    telling = [word for word in words if not filler.issuperset(re.split("['’]", _bare(word)))]
    weights = _weights(telling) or _weights(words)
    if is_chinese(query):
        for term in terms(chinese.reworded(query)):
            weights.setdefault(term, REWORDED)
    return dict(list(weights.items())[:MAX_TERMS])


def _weights(words: list[str]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for word in words:
        found = terms(word)
        for term in found:
            weight = 1 if UNSPACED.search(word) else len(found) ** -0.5
            weights[term] = max(weight, weights.get(term, 0))
    return weights


def term_set(text: str) -> set[str]:
    """Quicker than `terms` for the lines of pages, whose words mostly come again and again."""
    return set(_remembered_set(text) if len(text) < 2000 else _term_set(text))


def _term_set(text: str) -> frozenset[str]:
    words = set(split_words(text))
    return frozenset().union(*[(_remembered if len(w) < 80 else word_terms)(w) for w in words])


_remembered = lru_cache(maxsize=1 << 14)(word_terms)
# One search asks for a line several times, and near-copies of a page have the same lines.
_remembered_set = lru_cache(maxsize=1 << 9)(_term_set)


def is_chinese(query: str) -> bool:
    return bool(re.search(f"[{HAN}]", query)) and not re.search(f"[{KANA}{HANGUL}]", query)


def _bare(word: str) -> str:
    """Quotes and capitals stay, since `for` and WHERE are names."""
    word = word.rstrip(",.?!")
    return word if len(word) > 1 and word.isupper() else word.lower()
