"""The performance page's tables and chart. `python -m benchmarks.page` writes them, with no run.

The prose is written by hand. Each table stands between a comment that names it and `<!-- end -->`.
"""

import math
import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from benchmarks import results
from benchmarks.figure import Figure, ratio
from benchmarks.headlines import TABLES
from benchmarks.results import Measured

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
TABLE = re.compile(r"(<!-- figures: (\w+) -->\n).*?(?=<!-- end -->)", re.DOTALL)
HEADER = "| Measure | Docs | docshell | Against |\n|---|---|--:|---|"
LABELS, WIDTH, ROW = 520, 900, 22


def row(*figures: Figure) -> str:
    """One measure, beside each of its peers."""
    first = figures[0]
    against = "; ".join(filter(None, (each.comparison for each in figures)))
    cells = (first.name, first.docs, first.shown, against)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def files(page: Path, measured: Sequence[Measured]) -> dict[Path, str]:
    """The page and its chart as they should be."""
    shown = {
        name: [each for headline in headlines for each in headline.among(measured)]
        for name, headlines in TABLES.items()
    }
    text = TABLE.sub(lambda found: f"{found[1]}\n{_table(shown[found[2]])}\n\n", page.read_text())
    chart = _chart(each for table in shown.values() for each in table)
    return {page: text, page.with_suffix(".svg"): chart}


def publish() -> None:
    for file, text in files(PAGE, results.read(results.FILE)).items():
        file.write_text(text)


def _table(shown: Iterable[Measured]) -> str:
    measures: dict[tuple[str, str], list[Figure]] = {}
    for each in shown:
        measures.setdefault((each.figure.name, each.figure.docs), []).append(each.figure)
    return "\n".join([HEADER, *(row(*same) for same in measures.values())])


def _chart(shown: Iterable[Measured]) -> str:
    """A bar for each time that has a peer, on a log scale that starts at the peer."""
    bars = [
        (f"{figure.name} ({figure.docs}, against {figure.peer})", speedup)
        for each in shown
        if (speedup := (figure := each.figure).speedup)
    ]
    low = min([1, *(speedup for _, speedup in bars)])
    high = max([10, *(speedup for _, speedup in bars)])

    def x(speedup: float) -> int:
        return round(LABELS + (WIDTH - LABELS - 90) * math.log(speedup / low, high / low))

    marks = [f'<text x="{x(1)}" y="15">Speed beside each peer, on a log scale</text>']
    for n, (label, speedup) in enumerate(bars, 1):
        left, right = sorted((x(1), x(speedup)))
        y, colour = ROW * n + 4, "#4f46e5" if speedup >= 1 else "#dc2626"
        words = escape(label.replace("`", ""))
        marks += [
            f'<text x="{LABELS - 8}" y="{y + 12}" text-anchor="end">{words}</text>',
            f'<rect x="{left}" y="{y}" width="{right - left + 1}" height="16" fill="{colour}"/>',
            f'<text x="{right + 6}" y="{y + 12}">{ratio(speedup)}</text>',
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{ROW * (len(bars) + 2)}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(marks)
        + "\n</svg>\n"
    )


if __name__ == "__main__":
    publish()
