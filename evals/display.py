"""A report as a table for the terminal, and as one HTML file."""

from importlib.resources import files

import jinja2
from rich import box
from rich.console import Console
from rich.table import Table

from docshell.terminal import inert
from evals.report import WORST, EvalReport, Summary


def rows(report: EvalReport) -> dict[str, list[tuple[str, str]]]:
    """For each measure, a figure and its interval for each system."""
    columns = [cells(summary) for summary in report.systems.values()]
    names = dict.fromkeys([*report.scores, *(name for column in columns for name in column)])
    return {name: [column.get(name, ("-", "")) for column in columns] for name in names}


def cells(summary: Summary) -> dict[str, tuple[str, str]]:
    return {
        **{n: (f"{s.mean:.2f}", f"{s.low:.2f}-{s.high:.2f}") for n, s in summary.scores.items()},
        **{n: (f"{cost:,.{int(cost < 100)}f}", "") for n, cost in summary.costs.items()},
        **{n: (str(count), "") for n, count in summary.counts.items()},
    }


def print_table(report: EvalReport) -> None:
    console = Console(markup=False, emoji=False, highlight=False)

    def say(text: str = "", style: str = "") -> None:
        line = inert(text.replace("\n", " ")).encode(console.encoding, "replace")
        console.print(line.decode(console.encoding), style=style, soft_wrap=True)

    say(report.title, "bold")
    say(", ".join(f"{name} {value}" for name, value in report.facts.items()), "dim")
    table = Table("", *report.systems, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name, row in rows(report).items():
        table.add_row(name, *(f"{figure} ({span})" if span else figure for figure, span in row))
    console.print(table)
    say("In brackets: 95% confidence intervals.", "dim")
    for lead in report.leads:
        say(lead)
    if misses := report.systems[report.subject].misses:
        say()
        say(f"Worst misses of {report.subject} ({len(misses[:WORST])} of {len(misses)})", "bold")
    for miss in misses[:WORST]:
        say(f"{miss.id}: {miss.question}")
        say(f"    expected  {miss.expected}", "dim")
        say(f"    got       {miss.got}", "dim")
    for system, link in report.links.items():
        say(f"{system} on LangSmith: {link}")


def html(report: EvalReport) -> str:
    source = files("evals").joinpath("report.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    return template.render(report=report, rows=rows(report))
