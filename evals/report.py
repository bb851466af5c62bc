"""What an eval found, summed up for each system."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import numpy as np

from evals.comparison import Comparison, Scored
from evals.metrics import Estimate, bootstrap, share
from evals.runner import Trial

COSTS = ("tool_calls", "model_calls", "tokens")
WORST = 10


@dataclass(frozen=True)
class Miss:
    id: str
    question: str
    expected: str
    got: str


@dataclass(frozen=True)
class SystemSummary:
    scores: Mapping[str, Estimate]
    """Each over the questions it applies to. From 0 to 1, and higher is better."""
    costs: Mapping[str, float]
    """Of the runs that finished: a quick failure is no saving."""
    questions: int
    counts: Mapping[str, int]
    """Of the questions that could not be scored, and so count against the system."""
    error: str | None
    """The first one."""
    misses: Sequence[Miss]
    """Worst first."""
    results: Sequence[Scored]

    @classmethod
    def of(
        cls, trials: Sequence[Trial], names: Sequence[str], misses: Sequence[Miss]
    ) -> "SystemSummary":
        scores = {name: share(found) for name in names if (found := values(trials, name))}
        finished = [trial for trial in trials if not trial.error]
        costs = {name: fmean(found) for name in COSTS if (found := values(finished, name))}
        if times := [trial.milliseconds for trial in finished]:
            costs["p50_ms"], costs["p95_ms"] = np.quantile(times, [0.5, 0.95]).tolist()
        counts = {"failed": len(trials) - len(finished)}
        if unjudged := values(trials, "unjudged"):
            counts["unjudged"] = int(sum(unjudged))
        error = next((trial.error for trial in trials if trial.error), None)
        results = [
            Scored(
                id=trial.question.id,
                question=trial.question.text,
                scores={name: trial.scores[name] for name in names if name in trial.scores},
            )
            for trial in trials
        ]
        return cls(scores, costs, len(trials), counts, error, misses, results)

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: score.mean for name, score in self.scores.items()},
            **{name: round(cost, 2) for name, cost in self.costs.items()},
            "questions": self.questions,
            **self.counts,
            "intervals": {n: [round(s.low, 4), round(s.high, 4)] for n, s in self.scores.items()},
            "misses": [asdict(miss) for miss in self.misses[:WORST]],
            "results": [result.model_dump() for result in self.results],
        }


@dataclass(frozen=True)
class EvalReport:
    title: str
    facts: Mapping[str, str]
    systems: Mapping[str, SystemSummary]
    """The first is the one under test; the others are there for comparison."""
    leads: Sequence[str]
    links: Mapping[str, str]
    comparison: Comparison | None = None
    """Of the first system with its saved run."""

    @property
    def subject(self) -> str:
        return next(iter(self.systems))

    @property
    def scores(self) -> list[str]:
        return list(dict.fromkeys(name for one in self.systems.values() for name in one.scores))

    def as_json(self) -> dict[str, Any]:
        systems = {name: summary.as_json() for name, summary in self.systems.items()}
        if self.comparison:
            systems[self.subject]["comparison"] = asdict(self.comparison)
        return systems


def values(trials: Collection[Trial], name: str) -> list[float]:
    return [trial.scores[name] for trial in trials if name in trial.scores]


def leads(trials: Mapping[str, Sequence[Trial]], name: str) -> list[str]:
    """How the first system compares with each other one, question by question.

    Two intervals can overlap although one system is better on nearly every question.
    """
    (subject, ours), *others = ((system, values(each, name)) for system, each in trials.items())
    found = []
    for other, theirs in others if ours else ():
        lead = bootstrap([a - b for a, b in zip(ours, theirs, strict=True)])
        found.append(
            f"{name}, {subject} minus {other}: {lead.mean:+.2f}"
            f" ({lead.low:+.2f} to {lead.high:+.2f})"
        )
    return found
