"""The tree: every page of one revision."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, compress
from operator import is_not

from store.chunk_set import ChunkSet
from store.embedding.settings import EmbeddingSettings
from store.page import Page


@dataclass(frozen=True)
class Tree:
    pages: Mapping[str, Page]
    embedding: EmbeddingSettings
    """The model that embedded its chunks, and so must embed its queries."""
    chunk_set: ChunkSet = field(default_factory=ChunkSet)

    @cached_property
    def chunk_ids(self) -> frozenset[str]:
        return frozenset(chain.from_iterable(page.chunks for page in self.pages.values()))


@dataclass(frozen=True)
class Changes:
    added: list[str]
    changed: list[str]
    removed: list[str]

    @classmethod
    def between(cls, old: Mapping[str, Page], new: Mapping[str, Page]) -> "Changes":
        """What a reader could notice: a new fingerprint alone is no change."""
        touched = differing(old, new)
        added = sorted(path for path in touched if path not in old)
        return cls(
            added,
            changed=sorted(p for p in touched if p in old and _shown(old[p]) != _shown(new[p])),
            removed=sorted(old.keys() - new.keys()) if len(new) - len(added) < len(old) else [],
        )

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)

    def __str__(self) -> str:
        return ", ".join(f"{len(paths):,} {kind}" for kind, paths in vars(self).items())


def differing(old: Mapping[str, Page], new: Mapping[str, Page]) -> list[str]:
    """The paths of the new pages that `old` lacks or has otherwise. Most are the same objects."""
    others = compress(new, map(is_not, map(old.get, new), new.values()))
    return [path for path in others if old.get(path) != new[path]]


def _shown(page: Page) -> Page:
    return replace(page, fingerprint="", origin="", position=0)
