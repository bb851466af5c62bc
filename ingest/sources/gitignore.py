"""The `.gitignore` files in force in a folder."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


@dataclass(frozen=True)
class _Rules:
    start: int
    """The length of the path that leads to the file's folder."""
    lines: re.Pattern[str]
    """One group a line, the last line first."""
    verdicts: list[bool]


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
        groups, verdicts = [], []
        for line in reversed(text.split("\n")):
            with suppress(ValueError, re.error):  # git, too, passes over a malformed line
                pattern = GitIgnoreSpecPattern(re.sub(r"/\*\*(/?) *$", r"/**/*\1", line))
                if pattern.regex:
                    # pathspec would let a line also match all that lies below its match, so
                    # that `!sub/` brought back files which git ignores. Hence a full match.
                    regex = str(pattern.regex.pattern).replace("(?P<ps_d>/)", "/")
                    groups.append(f"({regex})" if regex.startswith("^") else f"(.*{regex})")
                    verdicts.append(bool(pattern.include))
        start = len(folder.as_posix().rstrip("/")) + 1
        return Ignore((_Rules(start, re.compile("|".join(groups)), verdicts), *self.files))

    def ignores(self, path: str) -> bool:
        """Takes an absolute path, which ends in a slash if it is a folder."""
        for rules in self.files:
            match = rules.lines.fullmatch(path[rules.start :])
            if match and match.lastindex:
                return rules.verdicts[match.lastindex - 1]
        return False
