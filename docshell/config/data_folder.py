"""The data folder: the signing secret, and a folder for each site."""

import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from store.chunk import digest


@dataclass(frozen=True)
class DataFolder:
    path: Path

    def site(self, source: str | None) -> Path:
        """The folder of the configured site, or of a SOURCE given by itself."""
        folder = self._made() / (f"source-{digest(source)[:12]}" if source else "site")
        folder.mkdir(exist_ok=True)
        return folder

    def secret(self) -> str:
        file = self.path / "secret"
        if not file.exists():
            # A link appears whole or not at all, and the first of two racing processes wins.
            with tempfile.NamedTemporaryFile(dir=self._made()) as draft, suppress(FileExistsError):
                draft.write(secrets.token_hex(32).encode())
                draft.flush()
                os.link(draft.name, file)
        return file.read_text().strip()

    def last_source(self) -> str | None:
        file = self.path / "last-source"
        return file.read_text(encoding="utf-8") if file.exists() else None

    def remember(self, source: str) -> None:
        replace(self._made() / "last-source", source)

    def _made(self) -> Path:
        if not (self.path / ".gitignore").exists():
            self.path.mkdir(mode=0o700, exist_ok=True)
            (self.path / ".gitignore").write_text("*\n")
        return self.path


def replace(file: Path, text: str) -> None:
    """Write so that a reader sees the old text or the new, and only the owner sees either."""
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        draft.write(text.encode())
    os.replace(draft.name, file)
