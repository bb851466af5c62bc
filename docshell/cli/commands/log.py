"""`docshell log`."""

import json
import sys
from typing import Annotated

import typer

from docshell.cli.options import ConfigOption, JsonOption
from docshell.terminal import write

MARKS = {"added": "+", "changed": "~", "removed": "-"}


def log(
    count: Annotated[int, typer.Option("-n", min=1, help="Show so many revisions.")] = 50,
    as_json: JsonOption = False,
    config_file: ConfigOption = None,
) -> None:
    """Show what each revision changed, newest first."""
    from docshell.config.loading import load_config
    from store.store import open_store

    config = load_config(config_file)
    entries = open_store(config.store, config.data).log()[:count]
    if as_json:
        write(sys.stdout, json.dumps(entries) + "\n")
        return
    lines = []
    for entry in entries:
        counts = ", ".join(f"{entry['counts'][kind]:,} {kind}" for kind in MARKS)
        lines.append(f"{entry['revision']}  {entry['time']}  {entry['reason']}: {counts}")
        for kind, mark in MARKS.items():
            lines += [f"  {mark} {path}" for path in entry[kind]]
            if more := entry["counts"][kind] - len(entry[kind]):
                lines.append(f"  {mark} and {more:,} more")
    write(sys.stdout, "\n".join(lines or ["No revisions yet. Run `docshell sync`."]) + "\n")
