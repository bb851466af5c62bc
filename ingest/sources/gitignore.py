"""The `.gitignore` files that are in force in a folder."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ingest.access.patterns import Patterns


@dataclass(frozen=True)
class Ignore:
    files: tuple[Patterns, ...] = ()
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
        return Ignore((Patterns.of(text.split("\n"), start), *self.files))

    def ignores(self, path: str) -> bool:
        """Takes an absolute path, which ends in a slash if it is a folder."""
        for rules in self.files:
            if (verdict := rules.verdict(path)) is not None:
                return verdict
        return False
