"""`docshell doctor`."""

import sys

import typer

from docshell.cli.options import ConfigOption
from docshell.terminal import write


def doctor(config_file: ConfigOption = None) -> None:
    """Try the config, the store, the embedder and each model, and name each fix."""
    from docshell.cli.checkup import findings

    failed = False
    for finding in findings(config_file):
        failed |= finding.verdict == "FAIL"
        text = "\n      ".join(finding.lines)
        write(sys.stdout, f"{finding.verdict:<6}{finding.subject}: {text}\n")
    raise typer.Exit(failed)
