"""Patterns as `.gitignore` has them, with which `exclude` and generators hide files."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ingest.access.policy import folded
from ingest.files import upwards
from ingest.settings import SourceSettings
from ingest.values import word_set
from store.errors import DocshellError

USUAL = word_set(
    "node_modules __pycache__ site-packages venv vendor build _build dist out target site _site "
    "tmp temp cache coverage htmlcov thumbs 404 readme changelog changes release-notes license "
    "licence contributing code_of_conduct authors agents claude"
)
"""The names of what tools make, and of a repository's standard files, without an extension."""


@dataclass(frozen=True)
class Patterns:
    start: int
    """The length of the path that leads to the file's folder."""
    lines: re.Pattern[str]
    """One group a line, the last line first."""
    verdicts: list[bool]

    @classmethod
    def of(cls, lines: Iterable[str], start: int = 0) -> "Patterns":
        groups, verdicts = [], []
        for line in reversed(list(lines)):
            with suppress(ValueError, re.error):  # git, too, passes over a malformed line
                pattern = GitIgnoreSpecPattern(re.sub(r"/\*\*(/?) *$", r"/**/*\1", line))
                if pattern.regex:
                    # pathspec would let a line also match all that lies below its match, so
                    # that `!sub/` brought back files which git ignores. Hence a full match.
                    regex = str(pattern.regex.pattern).replace("(?P<ps_d>/)", "/")
                    groups.append(f"({regex})" if regex.startswith("^") else f"(.*{regex})")
                    verdicts.append(bool(pattern.include))
        return cls(start, re.compile("|".join(groups)), verdicts)

    def verdict(self, path: str) -> bool | None:
        match = self.lines.fullmatch(path[self.start :])
        return self.verdicts[match.lastindex - 1] if match and match.lastindex else None


def chooser(source: SourceSettings) -> tuple[Callable[[str], bool], Callable[[str], bool]]:
    """Tell the names that `include` asks for, and those that `exclude` rules out."""
    try:
        GitIgnoreSpec.from_lines(source.exclude, backend="simple")
        include = GitIgnoreSpec.from_lines(source.include, backend="simple")
    except (ValueError, re.error) as error:
        raise DocshellError(f"include or exclude is not valid: {error}. Correct it.") from None
    # A `!` line excludes as `exclude` does, less what a line after it asks for again.
    rest = list(dropwhile(lambda line: not line.startswith("!"), source.include))
    negated = hiding([line[1:] for line in rest if line.startswith("!")])
    again = GitIgnoreSpec.from_lines(rest, backend="simple")

    def included(name: str) -> bool:
        return include.match_file(name) and (not negated(name) or again.match_file(name))

    return included if source.include else lambda name: True, hiding(source.exclude)


def hiding(lines: Collection[str]) -> Callable[[str], bool]:
    """Tells the files that `exclude` hides. Like an access rule, it covers any letter case."""
    if not lines:
        return lambda name: False
    exactly, loosely = ignoring(lines), ignoring(caseless(lines))
    return lambda name: exactly(name) or loosely(folded(name))


def caseless(lines: Iterable[str]) -> list[str]:
    """Less those whose case is their point: `[A-Z]*`, or CHANGELOG.md beside a changelog.md."""

    def is_exact(line: str) -> bool:
        stem = line.strip("/* ").rpartition("/")[2].partition(".")[0]
        return "[" in line or stem in USUAL

    return [line for line in map(folded, lines) if line.startswith("!") or not is_exact(line)]


def ignoring(lines: Iterable[str], exceptions: bool = True) -> Callable[[str], bool]:
    """Tells the files that `lines` match. No `!folder/` brings back what another line hides.

    With `exceptions`, `!file` brings a file back from a hidden folder, which in git it does not.
    """
    rules = Patterns.of(lines)

    def hidden(name: str) -> bool:
        own = rules.verdict(name)
        if own or (own is False and exceptions):
            return own
        return any(rules.verdict(f"{folder}/") for folder in upwards(name.rpartition("/")[0]))

    return hidden
