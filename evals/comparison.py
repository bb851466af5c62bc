"""`--compare`: which questions score less than they did in a saved run."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat

from evals.questions import Question
from store.errors import DocshellError


class Scored(BaseModel, frozen=True):
    """One question's part in a run."""

    id: str
    question: str
    scores: dict[str, FiniteFloat]


class SavedSystem(BaseModel):
    results: list[Scored] = Field(min_length=1)


@dataclass(frozen=True)
class Changed:
    id: str
    question: str
    scores: Mapping[str, tuple[float, float]]
    """Before and now."""

    @property
    def how(self) -> str:
        return ", ".join(f"{name} {a:.2f} to {b:.2f}" for name, (a, b) in self.scores.items())


@dataclass(frozen=True)
class Comparison:
    worse: Sequence[Changed]
    better: Sequence[Changed]
    same: int
    new: int
    dropped: int

    @property
    def summary(self) -> str:
        counts = vars(self) | {"worse": len(self.worse), "better": len(self.better)}
        return ", ".join(f"{count} {name}" for name, count in counts.items())


def read_saved(file: Path, system: str, questions: Sequence[Question]) -> list[Scored]:
    """Before the run. A file with nothing to compare would let any run pass, so it is refused."""
    try:
        saved = SavedSystem.model_validate(json.loads(file.read_bytes())[system]).results
    except OSError as error:
        raise DocshellError(f"Cannot read the saved run {file}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise DocshellError(
            f"{file} holds no saved run of {system}. Make one with --save."
        ) from None
    if {one.question for one in saved}.isdisjoint(question.text for question in questions):
        raise DocshellError(f"{file} has none of these questions. Save a new run with --save.")
    return saved


def compare(saved: Iterable[Scored], run: Iterable[Scored], names: Sequence[str]) -> Comparison:
    """A question is worse if any of the named scores fell, even if another rose."""
    before, now = _by_text(saved), _by_text(run)
    worse, better = [], []
    for key, new in now.items():
        old = before[key].scores if key in before else {}
        pairs = {n: (old[n], new.scores[n]) for n in names if n in old and n in new.scores}
        if fell := {n: (a, b) for n, (a, b) in pairs.items() if b < a}:
            worse.append(Changed(new.id, new.question, fell))
        elif rose := {n: (a, b) for n, (a, b) in pairs.items() if b > a}:
            better.append(Changed(new.id, new.question, rose))
    worse.sort(key=lambda one: sum(b - a for a, b in one.scores.values()))
    both = len(before.keys() & now.keys())
    same = both - len(worse) - len(better)
    return Comparison(worse, better, same, len(now) - both, len(before) - both)


def _by_text(results: Iterable[Scored]) -> dict[tuple[str, int], Scored]:
    """An id is by default a line's number, which shifts. Repeats of a text pair up in order."""
    seen, found = Counter[str](), {}
    for one in results:
        seen[one.question] += 1
        found[one.question, seen[one.question]] = one
    return found
