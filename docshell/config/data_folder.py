"""The data folder: the signing secret, and a folder for each site."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from store.chunk import digest
from store.errors import DocshellError
from store.files import replace_file

SHORTEST_SECRET = 16


@dataclass(frozen=True)
class DataFolder:
    path: Path

    def site_path(self, source: str | None) -> Path:
        """The folder of the configured site, or of a SOURCE given by itself."""
        return self.path / (f"source-{digest(source)[:12]}" if source else "site")

    def site(self, source: str | None) -> Path:
        self._made()
        self.site_path(source).mkdir(exist_ok=True)
        return self.site_path(source)

    def secret(self) -> str:
        file = self.path / "secret"

        def saved() -> str:
            return (
                file.read_text(errors="replace").replace("\0", "").strip() if file.exists() else ""
            )

        # A crash or a full disk leaves the file empty or all zeros, and anyone could then sign.
        if not saved():
            with FileLock(self._made() / "new-secret.lock"):
                if not saved():  # Of two racing processes, the first one makes it.
                    replace_file(file, secrets.token_hex(32).encode())
        if len(secret := saved()) < SHORTEST_SECRET:
            raise DocshellError(f"The secret in {file} is short enough to guess. Delete the file.")
        return secret

    def was_restricted(self) -> bool:
        """Whether the config kept any page back when it was last synced."""
        return (self.path / "restricted").exists()

    def note_restricted(self, restricted: bool) -> None:
        if restricted != self.was_restricted():
            with suppress(OSError):  # A full disk must not stop a sync that is hiding pages.
                file = self._made() / "restricted"
                file.touch() if restricted else file.unlink()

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
