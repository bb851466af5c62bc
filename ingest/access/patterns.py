"""Patterns as `.gitignore` has them, with which `exclude` and generators hide files."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ingest.files import upwards
from ingest.settings import SourceSettings
from store.errors import DocshellError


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
    return include.match_file if source.include else lambda name: True, hiding(source.exclude)


def hiding(lines: Iterable[str], exceptions: bool = True) -> Callable[[str], bool]:
    """Tells the files that `lines` hide. No `!folder/` brings back what another line hides.

    With `exceptions`, `!file` brings a file back from a hidden folder, which in git it does not.
    """
    rules = Patterns.of(lines)

    def hidden(name: str) -> bool:
        own = rules.verdict(name)
        if own or (own is False and exceptions):
            return own
        return any(rules.verdict(f"{folder}/") for folder in upwards(name.rpartition("/")[0]))

    return hidden
