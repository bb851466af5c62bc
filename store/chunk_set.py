"""A chunk set: the chunks that one model embedded, in one collection or, for a large site, several.

Chroma loads a collection's whole vector index before it touches one record. Splitting by id
bounds the time and memory that an edit costs, however large the site.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

CHUNKS_PER_COLLECTION = 25_000


@dataclass(frozen=True)
class ChunkSet:
    space: str = ""
    generation: int = 0
    """Never reused, so a collection that was dropped is never needed again."""
    size: int = 1
    """The number of collections."""

    @classmethod
    def sized_for(cls, chunks: int, space: str, generation: int) -> "ChunkSet":
        return cls(space, generation, max(1, -(-chunks // CHUNKS_PER_COLLECTION)))

    @property
    def name(self) -> str:
        """Two trees with the same name here give the same vector for a chunk."""
        return f"chunks-{self.space}-{self.generation}"

    @property
    def collections(self) -> list[str]:
        return [f"{self.name}-{n + 1}of{self.size}" for n in range(self.size)]

    def is_crowded(self, written: int) -> bool:
        """Counts deleted chunks too: Chroma never frees their place in the vector index."""
        return written > 2 * CHUNKS_PER_COLLECTION * self.size

    def split(self, ids: Iterable[str]) -> dict[str, list[str]]:
        """The ids by collection. Ids that sort together stay together."""
        collections, split = self.collections, defaultdict(list)
        for id in ids:
            split[collections[int(id[:4], 16) * self.size >> 16]].append(id)
        return split
