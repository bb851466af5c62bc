"""The `.gitignore` files in force in a folder."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


@dataclass(frozen=True)
class Ignore:
    specs: tuple[tuple[int, GitIgnoreSpec], ...] = ()
    """Innermost first, each with the length of the path that leads to its folder."""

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
        patterns = []
        for line in text.split("\n"):
            with suppress(ValueError):  # git, too, passes over a malformed line
                patterns.append(GitIgnoreSpecPattern(line))
        start = len(folder.as_posix().rstrip("/")) + 1
        return Ignore(((start, GitIgnoreSpec(patterns)), *self.specs))

    def ignores(self, path: str) -> bool:
        """Takes an absolute path, which ends in a slash if it is a folder."""
        for start, spec in self.specs:
            verdict = spec.check_file(path[start:]).include
            if verdict is not None:
                return verdict
        return False
