"""What becomes of an eval's report: where it is written, and whether the run passes."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from docshell.cli.eval_table import print_table
from docshell.terminal import inert, write
from evals.comparison import Scored, compare
from evals.display import html
from evals.floors import shortfalls
from evals.report import EvalReport
from store.errors import DocshellError

NAMED = 10


@dataclass(frozen=True)
class EvalOutput:
    as_json: bool
    html: Path | None
    save: Path | None
    floors: Mapping[str, float]
    compare: Path | None
    fail_on_worse: bool
    allow_worse: int

    def __post_init__(self) -> None:
        """Checked before the run, which may take hours and cost money."""
        if (self.fail_on_worse or self.allow_worse) and not self.compare:
            raise DocshellError("Worse than what? Name a saved run with --compare FILE.")
        for file in filter(None, (self.html, self.save)):
            if file.is_dir() or not os.access(file.absolute().parent, os.W_OK):
                raise DocshellError(f"Cannot write {file}. Name a file in a folder that exists.")

    def finish(self, report: EvalReport, saved: Sequence[Scored], compared: Sequence[str]) -> None:
        reasons = shortfalls(report, self.floors)
        if saved:
            comparison = compare(saved, report.systems[report.subject].results, compared)
            report, worse = replace(report, comparison=comparison), comparison.worse
            if (self.fail_on_worse or self.allow_worse) and len(worse) > self.allow_worse:
                ids = inert(", ".join(one.id for one in worse[:NAMED]))
                more = f" and {len(worse) - NAMED} more" if worse[NAMED:] else ""
                reasons.append(f"Worse than in {self.compare}: {ids}{more}.")
        text = json.dumps(report.as_json(), ensure_ascii=False, indent=2) + "\n"
        if self.as_json:
            write(sys.stdout, text)
        else:
            print_table(report)
        if self.html:
            self.html.write_text(html(report), encoding="utf-8")
        # A run that failed must not become what the next one is measured against.
        if self.save and not (reasons and self._saves_over_compared()):
            self.save.write_text(text, encoding="utf-8", errors="backslashreplace")
        if reasons:
            raise DocshellError(" ".join(reasons))

    def _saves_over_compared(self) -> bool:
        return bool(self.save and self.compare and self.save.resolve() == self.compare.resolve())
