"""The latest figures of every benchmark, in `figures.csv`. The page shows a few of them."""

import csv
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from benchmarks.figure import Figure

FILE = Path(__file__).with_name("figures.csv")


@dataclass(frozen=True)
class Measured:
    benchmark: str
    code: str
    """The commit or version that was measured."""
    figure: Figure


def read(file: Path) -> list[Measured]:
    with file.open(newline="") as lines:
        _, *rows = csv.reader(lines)
    return [
        Measured(
            benchmark,
            code,
            Figure(name, docs, float(value), unit, peer, float(theirs) if theirs else None),
        )
        for benchmark, code, name, docs, value, unit, peer, theirs in rows
    ]


def write(file: Path, results: Sequence[Measured]) -> None:
    with file.open("w", newline="") as lines:
        writer = csv.writer(lines, lineterminator="\n")
        writer.writerow(["benchmark", "code", *(field.name for field in fields(Figure))])
        for each in sorted(results, key=lambda each: each.benchmark):
            cells = (f"{c:.6g}" if isinstance(c, float) else c for c in astuple(each.figure))
            writer.writerow([each.benchmark, each.code, *cells])


def replaced(old: Sequence[Measured], new: Sequence[Measured], tree: str | None) -> list[Measured]:
    """A run replaces all of its benchmark's figures, or those of the one tree that it ran on."""
    ran = {each.benchmark for each in new}

    def is_stale(each: Measured) -> bool:
        return each.benchmark in ran and tree in (None, each.figure.docs.split(",")[0])

    first = next((n for n, each in enumerate(old) if is_stale(each)), len(old))
    return [*old[:first], *new, *(each for each in old[first:] if not is_stale(each))]
