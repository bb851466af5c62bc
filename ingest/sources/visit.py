"""What one sync found on a website. Kept, so that the next asks only what has changed."""

from dataclasses import dataclass, field
from pathlib import Path

import httpx
import msgspec

from ingest.sources.download import Copy
from ingest.sources.location import shown
from store.files import replace_file

MANIFEST = "manifest.json"


@dataclass
class Visit:
    copies: dict[str, Copy] = field(default_factory=dict)
    """By the URL that was asked for."""
    pages: dict[str, Copy] = field(default_factory=dict)
    """By name."""
    originals: dict[str, str] = field(default_factory=dict)
    """For the URL of a Markdown file, that of the page which people open. Empty if noindex."""
    order: list[str] = field(default_factory=list)
    """The names in the order of the site's llms.txt."""
    passed_over: list[str] = field(default_factory=list)
    """The names that root, include and exclude have ruled out."""
    unreadable: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def load(folder: Path) -> "Visit":
        try:
            return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Visit)
        except (OSError, msgspec.DecodeError):
            return Visit()

    def save(self, folder: Path) -> None:
        replace_file(folder / MANIFEST, msgspec.json.encode(self))
        copies = *self.copies.values(), *self.pages.values()
        kept = {MANIFEST, *(copy.digest for copy in copies)}
        for file in folder.iterdir():
            if file.name not in kept:
                file.unlink()

    def leave_out(self, url: httpx.URL | str, reason: str) -> None:
        self.left_out[shown(str(url))] = reason
