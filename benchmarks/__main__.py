"""Run the benchmarks beside their peers, and write the figures to docs/performance.md."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.page import rewrite, row, table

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
    parser.add_argument("--page", type=Path, default=Path("docs/performance.md"))
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"no folder at {options.data}")
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark named {unknown.pop()}")
    # One caller makes all the requests, and the servers that are started inherit these.
    os.environ.update(DOCSHELL_RATE_PER_MINUTE="0", DOCSHELL_LIMITS_TOKENS_PER_DAY="0")
    for name in options.names or NAMES:
        benchmark = import_module(f"benchmarks.{name}")
        figures = []
        for figure in benchmark.run(options.data.resolve()):
            figures.append(figure)
            print(row(figure), file=sys.stderr, flush=True)
        rewrite(options.page, NAMES, name, benchmark.__doc__ or "", table(figures))


if __name__ == "__main__":
    main()
