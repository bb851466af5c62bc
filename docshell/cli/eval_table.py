"""An eval's report in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from docshell.terminal import inert
from evals.display import rows
from evals.report import WORST, EvalReport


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
    if comparison := report.comparison:
        say()
        say(f"Against the saved run: {comparison.summary}", "bold")
        for one in comparison.worse:
            say(f"{one.id}: {one.question}")
            say(f"    worse     {one.how}", "dim")
    for system, link in report.links.items():
        say(f"{system} on LangSmith: {link}")
