"""What the renderer hands to a sync."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from store.chunk import Chunk
from store.page import Page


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
    left_out: Counter[str] = field(default_factory=Counter)
    withdrawn: set[str] = field(default_factory=set)
    """Paths of files that a marker or the generator's config takes out."""
    counts: list[int] = field(default_factory=list)
    """For each source, its pages and those that failed."""
