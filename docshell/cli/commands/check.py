"""`docshell check`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from docshell.cli.options import ConfigOption, JsonOption, SourceArgument
from docshell.terminal import write

if TYPE_CHECKING:
    from docshell.insights.check import CheckReport

SHOWN = {"error": 20, "warning": 10, "note": 3}


def check(
    source: SourceArgument = None,
    as_json: JsonOption = False,
    links: Annotated[
        bool, typer.Option("--links", help="Also try the links to other sites.")
    ] = False,
    private_links: Annotated[
        bool,
        typer.Option("--private-links", help="As --links, and also try private addresses."),
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 on warnings too, not only on errors.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="List every file, not only the first of each finding.")
    ] = False,
    config_file: ConfigOption = None,
) -> None:
    """Show what a sync would refuse, skip, lose or leave unlinked."""
    import msgspec

    from docshell.config.loading import load_config
    from docshell.insights.check import check_docs

    config = load_config(config_file, source, lenient=True)
    with TemporaryDirectory() as scratch:
        # Where nothing was ever synced, the check leaves nothing behind.
        data = config.data if config.folder.path.exists() else Path(scratch)
        report = check_docs(config, data, Path(scratch), links or private_links, private_links)
    if as_json:
        fields = {"passed": not report.fails(strict), **vars(report)}
        write(sys.stdout, msgspec.json.encode(fields).decode() + "\n")
    else:
        write(sys.stdout, "".join(f"{line}\n" for line in _lines(report, everything)))
    raise typer.Exit(int(report.fails(strict)))


def _lines(report: "CheckReport", everything: bool) -> Iterator[str]:
    from ingest.report import counted, generators_line, tally

    yield f"{counted(report.pages, 'page')}. Generator: {generators_line(report.generators)}."
    for finding in report.findings:
        yield f"\n{finding.level}: {finding.title} ({finding.count:,})"
        shown = finding.places if everything else finding.places[: SHOWN[finding.level]]
        for place in shown:
            yield f"  {place}"
        if more := len(finding.places) - len(shown):
            yield f"  And {more:,} more, which --all lists."
        yield f"  Fix: {finding.fix}"
    yield f"\nCheck: {tally(report.findings) or 'nothing to fix'}."
