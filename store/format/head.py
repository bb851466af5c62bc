"""The head, which is the one small record that a commit replaces, and the values it names."""

from typing import Any

import msgspec
from msgspec import Struct

from store.chunk_set import Shelf
from store.errors import StoreError

FORMAT = 1

Rules = dict[str, tuple[str, ...]]
"""An `[access]` table."""


class Revision(Struct, frozen=True):
    manifest: str
    shelf: Shelf
    pages: int

    @property
    def id(self) -> str:
        return self.manifest[:12]


class Manifest(Struct, frozen=True):
    embedding: dict[str, Any]
    shelf: Shelf
    parts: tuple[str, ...]


class Ledger(Struct, frozen=True):
    """What a sync must remember besides the tree, committed with it."""

    rules: tuple[Rules, ...] = ()
    """The table of the last whole sync, then those that have hidden pages since."""
    holds: dict[str, tuple[str, ...]] = {}
    """Where restricted pages moved to -> the former paths, whose rules still govern them."""
    gone: dict[str, tuple[str, ...]] = {}
    """The same for lately removed restricted pages, by origin, in case they turn up elsewhere."""
    pinned: str = ""
    """After a rollback, the digest of the pages that were rolled back."""


class LogEntry(Struct, frozen=True):
    revision: str
    time: str
    reason: str
    added: list[str]
    changed: list[str]
    removed: list[str]
    counts: dict[str, int]
    """Of all the paths: the lists are cut short."""


class Usage(Struct, frozen=True):
    dimensions: int = 0
    written: int = 0


class Head(Struct, frozen=True):
    format: int = FORMAT
    revisions: tuple[Revision, ...] = ()
    """Those retained, newest first."""
    ledger: str = ""
    log: str = ""
    held: bool = False
    """Whether the ledger should have holds, so that losing it opens no page unasked."""
    building: Shelf | None = None
    """A shelf that no revision names yet, for a stopped sync to resume."""
    generations: int = 0
    usage: dict[str, Usage] = {}
    """By the shelf's name."""
    writer: str = ""
    """The fence: the token of the last sync that took the lease."""

    @classmethod
    def parse(cls, text: str) -> "Head":
        try:
            found = msgspec.json.decode(text or "{}", type=dict)
            if found.get("format", FORMAT) == FORMAT:
                return msgspec.convert(found, cls)
            cause = f"has format {found['format']}, and this docshell reads format {FORMAT}"
        except msgspec.MsgspecError as error:
            cause = f"has a head that cannot be read ({error})"
        raise StoreError(
            f"The store {cause}. Use the docshell that wrote it, or set a new [store] prefix."
        )

    @property
    def shelves(self) -> list[Shelf]:
        """Those of the retained revisions, newest first."""
        return list(dict.fromkeys(revision.shelf for revision in self.revisions))
