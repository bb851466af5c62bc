"""What the renderer hands to a sync."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.render.flaws import Flaws
from store.chunk import Chunk
from store.page import Page


class Problem(NamedTuple):
    path: str
    message: str


@dataclass
class Survey:
    """What became of each file, beyond the pages themselves."""

    generators: dict[str, str] = field(default_factory=dict)
    """The name of each one that has a page, by the path of its folder."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason for each document that is no page, by its path or URL."""
    other_files: Counter[str] = field(default_factory=Counter)
    """Pictures, code and the like, by extension."""
    flaws: dict[str, Flaws] = field(default_factory=dict)
    """By path, for the pages that have any."""
    unbuilt: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """What only a build can make: a page's directives and the like, or a site's plugins."""
    unaddressed: list[str] = field(default_factory=list)
    unjudged_links: set[tuple[str, str]] = field(default_factory=set)
    """The path and target of each link that leads to no page, yet may work on the site."""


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
    survey: Survey = field(default_factory=Survey)
