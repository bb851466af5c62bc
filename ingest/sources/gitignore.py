"""Patterns as `.gitignore` has them, and those files as they are in force in a folder."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ingest.settings import SourceSettings
from store.errors import DocshellError


@dataclass(frozen=True)
class _Rules:
    start: int
    """The length of the path that leads to the file's folder."""
    lines: re.Pattern[str]
    """One group a line, the last line first."""
    verdicts: list[bool]

    @classmethod
    def of(cls, lines: Iterable[str], start: int = 0) -> "_Rules":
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
    rules = _Rules.of(lines)

    @cache
    def folder_hidden(folder: str) -> bool:
        ends = (slash.end() for slash in re.finditer("/", folder))
        return any(rules.verdict(folder[:end]) for end in ends)

    def hidden(name: str) -> bool:
        own = rules.verdict(name)
        if own or (own is False and exceptions):
            return own
        return folder_hidden(name[: name.rfind("/") + 1])

    return hidden


@dataclass(frozen=True)
class Ignore:
    files: tuple[_Rules, ...] = ()
    """Innermost first."""

    @classmethod
    def above(cls, top: Path) -> "Ignore":
        """The rules that `top` inherits from the checkout it lies in.

        There are none if they ignore `top` itself: whoever names `build/docs` means it.
        """
        folders = [top, *top.parents]
        depth = next((i for i, folder in enumerate(folders) if (folder / ".git").exists()), 0)
        ignore = cls()
        for i in range(depth, 0, -1):
            with suppress(FileNotFoundError):
                ignore = ignore.entering(folders[i])
            if ignore.ignores(f"{folders[i - 1].as_posix()}/"):
                return cls()
        return ignore

    def entering(self, folder: Path) -> "Ignore":
        """Add the folder's own `.gitignore`."""
        text = (folder / ".gitignore").read_text("utf-8-sig", errors="surrogateescape")
        start = len(folder.as_posix().rstrip("/")) + 1
        return Ignore((_Rules.of(text.split("\n"), start), *self.files))

    def ignores(self, path: str) -> bool:
        """Takes an absolute path, which ends in a slash if it is a folder."""
        for rules in self.files:
            if (verdict := rules.verdict(path)) is not None:
                return verdict
        return False
