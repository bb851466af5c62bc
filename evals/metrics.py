"""Scores of a ranking, and how far to trust their means."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

DEPTH = 10
RESAMPLES = 2000
Z = 1.959964


def rank(paths: Iterable[str], gold: Collection[str]) -> int | None:
    """The place of the first gold page among the first ten distinct pages."""
    distinct = list(dict.fromkeys(paths))[:DEPTH]
    return next((n for n, path in enumerate(distinct, 1) if path in gold), None)


def rank_scores(place: int | None) -> dict[str, float]:
    hits = {f"hit@{k}": float(place is not None and place <= k) for k in (1, 5, DEPTH)}
    return {**hits, f"mrr@{DEPTH}": 1 / place if place else 0.0}


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% confidence interval."""

    mean: float
    low: float
    high: float


def share(scores: Sequence[float]) -> Estimate:
    """For scores from 0 to 1.

    The bootstrap claims certainty when all scores agree, as they often do in a small set. Wilson's
    interval does not, so it serves for those and for yes-or-no scores.
    """
    if len(set(scores)) > 1 and not set(scores) <= {0, 1}:
        return bootstrap(scores)
    n, mean = len(scores), math.fsum(scores) / len(scores)
    centre = (n * mean + Z * Z / 2) / (n + Z * Z)
    reach = Z * math.sqrt(n * mean * (1 - mean) + Z * Z / 4) / (n + Z * Z)
    return Estimate(mean, min(mean, max(0, centre - reach)), max(mean, min(1, centre + reach)))


def bootstrap(scores: Sequence[float]) -> Estimate:
    """The percentile bootstrap, seeded so that a report can be made again."""
    values, random = np.array(scores), np.random.default_rng(0)
    means = [random.choice(values, len(values)).mean() for _ in range(RESAMPLES)]
    low, high = np.quantile(means, [0.025, 0.975]).tolist()
    return Estimate(math.fsum(scores) / len(scores), low, high)
