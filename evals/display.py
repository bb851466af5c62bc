"""A report as rows of figures, and as one HTML file."""

from importlib.resources import files

import jinja2

from evals.report import EvalReport, SystemSummary


def rows(report: EvalReport) -> dict[str, list[tuple[str, str]]]:
    """For each measure, a figure and its interval for each system."""
    columns = [cells(summary) for summary in report.systems.values()]
    names = dict.fromkeys([*report.scores, *(name for column in columns for name in column)])
    return {name: [column.get(name, ("-", "")) for column in columns] for name in names}


def cells(summary: SystemSummary) -> dict[str, tuple[str, str]]:
    return {
        **{n: (f"{s.mean:.2f}", f"{s.low:.2f}-{s.high:.2f}") for n, s in summary.scores.items()},
        **{n: (f"{cost:,.{int(cost < 100)}f}", "") for n, cost in summary.costs.items()},
        **{n: (str(count), "") for n, count in summary.counts.items()},
    }


def html(report: EvalReport) -> str:
    source = files("evals").joinpath("report.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    return template.render(report=report, rows=rows(report))
