"""What the renderer hands to a sync."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from store.chunk import Chunk
from store.page import Access, Page

Rule = Callable[[str], Access]
"""What `[access]` demands of a path."""


class Problem(NamedTuple):
    path: str
    message: str


@dataclass
class Rendering:
    pages: dict[str, Page] = field(default_factory=dict)
    chunks: dict[str, Chunk] = field(default_factory=dict)
    """By id: the chunks of every page that is not known unchanged."""
    failed: set[str] = field(default_factory=set)
    """Paths that could not be read, whose last version may stay."""
    problems: list[Problem] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    withdrawn: set[str] = field(default_factory=set)
    """Paths of files that a marker or the generator's config takes out."""
    counts: list[int] = field(default_factory=list)
    """For each source, its pages and those that failed."""

    def leave_out(self, reason: str, count: int = 1) -> None:
        self.left_out[reason] = self.left_out.get(reason, 0) + count
