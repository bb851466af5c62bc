"""What a sync did."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ingest.render.renderer import Problem
from store.status import Finding
from store.tree import Changes

SHOWN_PROBLEMS = 20
SHOWN_NAMES = 5
NOUNS = {
    "refused": "refusal",
    "unreadable": "unreadable file",
    "missing-include": "missing include",
    "problem": "problem",
    "site": "warning",
    "skipped": "skipped document",
    "broken-link": "broken link",
    "dead-link": "dead outside link",
    "leftover-markup": "markup leftover",
    "needs-build": "build-only part",
    "nearly-empty": "nearly empty page",
}
"""For each kind of finding that can be more than a note."""


@dataclass(frozen=True)
class SyncReport:
    revision: str | None
    """The head after the sync. A dry run leaves it as it was."""
    added: list[str]
    changed: list[str]
    removed: list[str]
    chunks_embedded: int = 0
    problems: list[Problem] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    pages: int = 0
    warnings: list[str] = field(default_factory=list)
    """About the site as a whole, where a problem is about one path."""
    dry_run: bool = False
    generators: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def summary(self) -> str:
        counts = Changes(self.added, self.changed, self.removed)
        chunks = counted(self.chunks_embedded, "chunk")
        if self.dry_run:
            line = f"Dry run: {counts}, {chunks} to embed"
        elif counts or self.chunks_embedded:
            line = f"Revision {self.revision}: {counts}, {chunks} embedded"
        else:
            line = f"Revision {self.revision} is up to date: {counted(self.pages, 'page')}"
        if self.problems:
            line += f", {counted(len(self.problems), 'problem')}"
        return f"{line}."

    def check_line(self) -> str:
        if found := tally(self.findings):
            return f"Check: {found}. `docshell check` shows each with its fix."
        return "Check: nothing to fix."

    def notes(self, last: "SyncReport | None" = None) -> list[str]:
        """For a server's log, which repeats nothing."""
        is_new = not last or last.check_line() != self.check_line()
        return self.troubles(last) + [self.check_line()] * is_new

    def troubles(self, last: "SyncReport | None" = None) -> list[str]:
        """Warnings, problems and lost files, without those that the last run has shown."""
        notes = [warning for warning in self.warnings if not last or warning not in last.warnings]
        shown = set(last.problems if last else ())
        new = [problem for problem in self.problems if problem not in shown]
        notes += [f"{path}: {message}" for path, message in new[:SHOWN_PROBLEMS]]
        if len(new) > SHOWN_PROBLEMS:
            notes.append(
                f"And {len(new) - SHOWN_PROBLEMS:,} more. `docshell sync --json` lists all."
            )
        for finding in self.findings:
            is_loss = finding.kind == "skipped" and finding.level == "warning"
            if is_loss and not (last and finding in last.findings):
                names = [place.path for place in finding.places]
                notes.append(f"{finding.title}: {_first(names)}. {finding.fix}")
        if self.left_out and not last and (self.added or self.removed):
            counts = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
            notes.append(f"Left out: {counts}.")
        return notes

    def as_json(self) -> dict[str, Any]:
        fields = {key: value for key, value in vars(self).items() if key != "findings"}
        problems = [problem._asdict() for problem in self.problems]
        return {**fields, "problems": problems, "check": self.check_line()}


def tally(findings: list[Finding]) -> str:
    """The errors and warnings, counted by kind."""
    counts: Counter[str] = Counter()
    for finding in findings:
        if finding.level != "note":
            counts[NOUNS[finding.kind]] += finding.count
    return ", ".join(counted(number, noun) for noun, number in counts.items())


def generators_line(generators: dict[str, str]) -> str:
    return _first([f"{name} at {at}" for at, name in sorted(generators.items())]) or "none found"


def _first(names: list[str]) -> str:
    more = len(names) - SHOWN_NAMES
    return ", ".join(names[:SHOWN_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
