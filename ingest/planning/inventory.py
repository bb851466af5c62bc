"""Which chunks the store really has."""

from collections.abc import Set

import numpy as np

from store.backends.records import batches
from store.chunk_set import ChunkSet
from store.errors import StoreError
from store.store import Store
from store.tree import Tree


class Inventory:
    """The sound chunks of each chunk set, taken once in a sync."""

    def __init__(self, store: Store, verify: bool) -> None:
        self.store = store
        self._verify = verify
        self._sound: dict[ChunkSet, Set[str]] = {}
        self.broken: set[ChunkSet] = set()
        """Chunk sets with a collection that cannot be read at all."""

    def sound(self, chunk_set: ChunkSet) -> Set[str]:
        if chunk_set not in self._sound:
            ids = self.store.chunk_ids(chunk_set)
            self._sound[chunk_set] = self._verified(chunk_set) if self._verify else ids
        return self._sound[chunk_set]

    def missing(self, tree: Tree) -> frozenset[str]:
        return tree.chunk_ids - self.sound(tree.chunk_set)

    def damaged(self, tree: Tree | None) -> set[str]:
        """The paths of the pages that lack a chunk."""
        if not tree or not (lost := self.missing(tree)):
            return set()
        return {path for path, page in tree.pages.items() if not lost.isdisjoint(page.chunks)}

    def _verified(self, chunk_set: ChunkSet) -> set[str]:
        store = self.store
        sound: set[str] = set()
        for collection in chunk_set.collections:
            ids = sorted(store.records.ids(collection))
            try:
                for some in batches(ids, 5000):
                    with store.reading():
                        vectors = store.records.vectors(collection, some, verify=True)
                        unit = [
                            id for id, v in vectors.items() if abs(np.linalg.norm(v) - 1) < 0.01
                        ]
                        sound.update(store.find_chunks(chunk_set, unit))
            except StoreError:
                store.head()  # Raises if it is the whole store that is down.
                self.broken.add(chunk_set)
        return sound
