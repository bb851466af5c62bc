"""The data folder: the signing secret, and a folder for each site."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from store.chunk import digest
from store.files import replace_file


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
            with FileLock(self._made() / "new-secret.lock"):
                if not file.exists():  # Of two racing processes, the first one makes it.
                    replace_file(file, secrets.token_hex(32).encode())
        return file.read_text().strip()

    def last_source(self) -> str | None:
        file = self.path / "last-source"
        return file.read_text(encoding="utf-8") if file.exists() else None

    def remember(self, source: str) -> None:
        replace_file(self._made() / "last-source", source.encode())

    def _made(self) -> Path:
        if not (self.path / ".gitignore").exists():
            self.path.mkdir(mode=0o700, exist_ok=True)
            (self.path / ".gitignore").write_text("*\n")
        return self.path
