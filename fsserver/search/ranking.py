"""Adds up the evidence for each chunk."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fsserver.search.keywords import Corpus
from fsserver.search.terms import hashes, terms
from fsserver.view import View


@dataclass(frozen=True, eq=False)
class Meaning:
    cosines: np.ndarray
    weight: float


def rank(
    view: View, query: str, scope: np.ndarray, meaning: Meaning | None, *, keywords: bool
) -> Iterator[tuple[int, float]]:
    index = view.snapshot.index
    inside = scope[index.pages]
    scores = np.zeros(len(inside))
    if keywords and inside.any():
        counts = index.counts(hashes(dict.fromkeys(terms(query))))
        corpus = Corpus.of(index.lengths, index.in_pages @ view.visible)
        scores = corpus.bm25(counts, np.ones(counts.shape[0]))[index.rows] * inside
        scores /= scores.max() or 1
    if meaning:
        scores += meaning.cosines * meaning.weight * inside
    for place in np.argsort(-scores, kind="stable")[:500].tolist():
        if scores[place] > 0:
            yield place, float(scores[place])
