"""The head, which is the one small record that a commit replaces, and the values it names.

A field with a `name` is stored under that name, which format 1 fixes.
"""

from typing import Any

import msgspec
from msgspec import Struct, field

from store.chunk_set import ChunkSet
from store.errors import StoreError

FORMAT = 1

Rules = dict[str, tuple[str, ...]]
"""An `[access]` table."""
Exclusions = dict[str, dict[str, bool | tuple[str, ...]]]
"""By mount: each `exclude` pattern, with the places that it hides, or else whether it ever did."""


class Revision(Struct, frozen=True):
    manifest: str
    chunk_set: ChunkSet = field(name="shelf")
    pages: int

    @property
    def id(self) -> str:
        return self.manifest[:12]


class Manifest(Struct, frozen=True):
    embedding: dict[str, Any]
    chunk_set: ChunkSet = field(name="shelf")
    parts: tuple[str, ...]


class Carryover(Struct, frozen=True):
    """What a sync must remember besides the tree, committed with it."""

    rules: tuple[Rules, ...] = ()
    """The table of the last whole sync, then those that have hidden pages since."""
    holds: dict[str, tuple[str, ...]] = {}
    """Where restricted pages moved to -> the former paths, whose rules still govern them."""
    gone: dict[str, tuple[str, ...]] = {}
    """The same for lately removed restricted pages, by origin, in case they turn up elsewhere."""
    pinned: str = ""
    """After a rollback, the digest of the pages that were rolled back."""
    exclusions: Exclusions = {}
    """Those of the last whole sync."""


class LogEntry(Struct, frozen=True):
    revision: str
    time: str
    reason: str
    added: list[str]
    changed: list[str]
    removed: list[str]
    counts: dict[str, int]
    """Of all the paths: the lists are cut short."""


class ChunkSetFacts(Struct, frozen=True):
    dimensions: int = 0
    written: int = 0


class Head(Struct, frozen=True):
    format: int = FORMAT
    revisions: tuple[Revision, ...] = ()
    """Those retained, newest first."""
    carryover: str = field(default="", name="ledger")
    log: str = ""
    has_holds: bool = field(default=False, name="held")
    """Whether the carryover should have holds, so that losing it opens no page unasked."""
    building: ChunkSet | None = None
    """A chunk set that no revision names yet, for a stopped sync to resume."""
    generations: int = 0
    usage: dict[str, ChunkSetFacts] = {}
    """By the chunk set's name."""
    provisional: bool = False
    """Whether the newest revision only stands in for a sync that has not finished."""
    writer: str = ""
    """The token of the last sync that took the lease. No other sync may commit."""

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
    def chunk_sets(self) -> list[ChunkSet]:
        """Those of the retained revisions, newest first."""
        return list(dict.fromkeys(revision.chunk_set for revision in self.revisions))
