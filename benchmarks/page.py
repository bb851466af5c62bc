"""The performance page: a section for each benchmark, and a chart of the ratios in its tables."""

import math
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from benchmarks.figure import Figure

HEADER = "| Measure | Docs | docshell | Peer | Peer's figure | Ratio |\n|---|---|--:|---|--:|--:|"
# A name with a colon is a detail, which a mean below it stands for in the chart.
RATIO_ROW = re.compile(
    r"^\| ([^:\n]+) \| (.+) \| .+ m?s \| (.+) \| .+ \| ([\d.,]+)x \|$", re.MULTILINE
)
LABELS, WIDTH, ROW = 470, 860, 22


def row(figure: Figure) -> str:
    cells = [
        figure.name,
        figure.docs,
        f"{_number(figure.value)} {figure.unit}",
        figure.peer,
        "",
        "",
    ]
    if figure.peer_value is not None:
        cells[4] = f"{_number(figure.peer_value)} {figure.unit}"
        if figure.value and figure.peer_value:
            cells[5] = f"{_number(figure.peer_value / figure.value)}x"
    return _line(cells)


def table(figures: Sequence[Figure]) -> list[str]:
    """Figures without peers get a column for each tree."""
    if any(figure.peer_value is not None for figure in figures):
        return [HEADER, *map(row, figures)]
    trees = list(dict.fromkeys(figure.docs for figure in figures))
    measures: dict[str, dict[str, str]] = {}
    for figure in figures:
        cells = measures.setdefault(figure.name, dict.fromkeys(trees, ""))
        cells[figure.docs] = f"{_number(figure.value)} {figure.unit}"
    rows = [_line([name, *cells.values()]) for name, cells in measures.items()]
    return [_line(["Measure", *trees]), "|---|" + "--:|" * len(trees), *rows]


def rewrite(page: Path, order: Sequence[str], name: str, method: str, rows: list[str]) -> None:
    """Replace one section, keeping the introduction and the others."""
    introduction, *parts = re.split(r"(?m)^## `(\w+)`\n", page.read_text() if page.exists() else "")
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    sections[name] = "\n".join([method.strip(), "", *rows])
    kept = [f"## `{each}`\n\n{sections[each].strip()}" for each in order if each in sections]
    text = "\n\n".join([introduction.strip(), *kept]) + "\n"
    page.write_text(text)
    page.with_suffix(".svg").write_text(_chart(text))


def _line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.strip().replace("|", "\\|") for cell in cells) + " |"


def _number(value: float) -> str:
    if 99 < value < 100:  # Nearly all must not read as all.
        return f"{math.floor(value * 100) / 100:g}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _chart(text: str) -> str:
    """A bar for each time that has a peer, on a log scale that starts at the peer."""
    bars = [
        (f"{name} ({docs}, against {peer})".replace("\\|", "|"), float(ratio.replace(",", "")))
        for name, docs, peer, ratio in RATIO_ROW.findall(text)
    ]
    low = min([1, *(ratio for _, ratio in bars)])
    high = max([10, *(ratio for _, ratio in bars)])
    height = ROW * (len(bars) + 2)

    def x(ratio: float) -> int:
        return round(LABELS + (WIDTH - LABELS - 60) * math.log(ratio / low) / math.log(high / low))

    marks = [f'<text x="{x(1)}" y="15">Times as fast as the peer; the dashed line is 2x</text>']
    for n, (label, ratio) in enumerate(bars, 1):
        left, right = sorted((x(1), x(ratio)))
        y, colour = ROW * n + 4, "#4f46e5" if ratio >= 1 else "#dc2626"
        marks += [
            f'<text x="{LABELS - 8}" y="{y + 12}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{left}" y="{y}" width="{right - left + 1}" height="16" fill="{colour}"/>',
            f'<text x="{right + 6}" y="{y + 12}">{_number(ratio)}x</text>',
        ]
    marks.append(f'<path d="M{x(2)} {ROW}V{height - ROW}" stroke="#999" stroke-dasharray="3"/>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(marks)
        + "\n</svg>\n"
    )
