"""What a sync did."""

from dataclasses import dataclass, field
from typing import Any

from ingest.render.renderer import Problem
from store.tree import Changes

SHOWN_PROBLEMS = 20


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

    def notes(self, last: "SyncReport | None" = None) -> list[str]:
        """Warnings and problems for a person, without those that the last run has shown."""
        notes = [warning for warning in self.warnings if not last or warning not in last.warnings]
        shown = set(last.problems if last else ())
        new = [problem for problem in self.problems if problem not in shown]
        notes += [f"{path}: {message}" for path, message in new[:SHOWN_PROBLEMS]]
        if len(new) > SHOWN_PROBLEMS:
            notes.append(
                f"And {len(new) - SHOWN_PROBLEMS:,} more. `docshell sync --json` lists all."
            )
        if self.left_out and not last and (self.added or self.removed):
            counts = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
            notes.append(f"Left out: {counts}.")
        return notes

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "problems": [problem._asdict() for problem in self.problems]}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
