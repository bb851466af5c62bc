"""Run the benchmarks beside their peers, keep their figures, and publish the headline ones."""

import argparse
import os
import subprocess
import sys
from importlib import import_module
from itertools import chain
from pathlib import Path

from benchmarks import page, results
from benchmarks.headlines import TABLES
from benchmarks.results import Measured

NAMES = (
    "answers",
    "claims",
    "grouping",
    "shell",
    "shell_fidelity",
    "search",
    "sync",
    "render",
    "builds",
    "agent",
    "interfaces",
    "admin",
    "scale",
    "soak",
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the documentation trees")
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(NAMES)}; default: all")
    parser.add_argument("--only", metavar="TREE", help="run `search` or `sync` on this tree alone")
    parser.add_argument("--dry-run", action="store_true", help="print the figures, and keep none")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"no folder at {options.data}")
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark named {unknown.pop()}")
    if options.only and set(options.names or NAMES) - {"search", "sync"}:
        parser.error("--only is for search and sync")
    # One caller makes all the requests, and the servers that are started inherit these.
    os.environ.update(DOCSHELL_RATE_PER_MINUTE="0", DOCSHELL_LIMITS_TOKENS_PER_DAY="0")
    describe = ["git", "describe", "--always"]
    code = subprocess.check_output(describe, cwd=Path(__file__).parent, text=True).strip()
    only = {"only": options.only} if options.only else {}
    for name in options.names or NAMES:
        measured = []
        for figure in import_module(f"benchmarks.{name}").run(options.data.resolve(), **only):
            measured.append(Measured(name, code, figure))
            print(page.row(figure), flush=True)
        if not options.dry_run:
            keep(name, measured, options.only)


def keep(name: str, measured: list[Measured], only: str | None) -> None:
    latest = results.replaced(results.read(results.FILE), measured, only)
    results.write(results.FILE, latest)
    page.publish()
    for headline in chain(*TABLES.values()):
        if headline.benchmark == name and not headline.among(latest):
            print(
                f"No figure of {name} is named {headline.name!r}, so the page lacks it. Correct "
                "benchmarks/headlines.py, and run `python -m benchmarks.page`.",
                file=sys.stderr,
            )


if __name__ == "__main__":
    main()
