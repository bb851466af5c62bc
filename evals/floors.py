"""`--fail-under`: the scores that a run must reach."""

from collections.abc import Mapping, Sequence

from evals.report import EvalReport
from store.errors import DocshellError


def parse_floors(given: Sequence[str], names: Sequence[str], default: str) -> dict[str, float]:
    floors = {}
    for one in given:
        name, _, number = one.lower().rpartition("=")
        name = name.strip() or default
        if name not in names:
            raise DocshellError(f"--fail-under {one}: choose a score from {', '.join(names)}.")
        try:
            floors[name] = float(number)
        except ValueError:
            floors[name] = -1
        if not 0 <= floors[name] <= 1:
            raise DocshellError(f"--fail-under {one}: give a number from 0 to 1, such as 0.8.")
    return floors


def shortfalls(report: EvalReport, floors: Mapping[str, float]) -> list[str]:
    """Why the run does not pass. A system that never ran fails it even without a floor."""
    found = [
        f"Every run of {system} failed: {summary.error}"
        for system, summary in report.systems.items()
        if summary.counts["failed"] == summary.questions
    ]
    scores = report.systems[report.subject].scores
    for name, floor in floors.items():
        if name not in scores:
            found.append(f"No question measures {name}, so it cannot reach {floor:g}.")
        elif scores[name].mean < floor:
            found.append(f"{name} of {report.subject} is {scores[name].mean:.4f}, under {floor:g}.")
    return found
