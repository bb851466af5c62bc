"""Which chunks the store really has."""

from collections.abc import Collection, Iterable, Set

import numpy as np

from store.backends.records import batches
from store.chunk import passage_id
from store.chunk_set import ChunkSet
from store.errors import StoreError
from store.store import Store
from store.tree import Tree


class Inventory:
    """The sound chunks of each chunk set, taken once in a sync."""

    def __init__(self, store: Store, verify: bool) -> None:
        self.store = store
        self._verify = verify
        self._sound: dict[str, Set[str]] = {}
        self.broken: set[ChunkSet] = set()
        """Chunk sets with a collection that cannot be read at all."""

    def missing(self, chunk_set: ChunkSet, ids: Iterable[str]) -> set[str]:
        lost = set(ids)
        for sound in self._collections(chunk_set).values():
            lost -= sound if len(sound) < len(lost) else lost & sound
        return lost

    def holders(self, chunk_set: ChunkSet, passages: Collection[str]) -> dict[str, str]:
        """For each of the passages that the chunk set has, the id of a chunk with it."""
        sound = self._collections(chunk_set)
        ids = (id for collection in chunk_set.split(passages) for id in sound[collection])
        return {passage_id(id): id for id in ids if passage_id(id) in passages}

    def damaged(self, tree: Tree | None) -> set[str]:
        """The paths of the pages that lack a chunk."""
        if not tree or not (lost := self.missing(tree.chunk_set, tree.chunk_ids)):
            return set()
        return {path for path, page in tree.pages.items() if not lost.isdisjoint(page.chunks)}

    def _collections(self, chunk_set: ChunkSet) -> dict[str, Set[str]]:
        if unread := [name for name in chunk_set.collections if name not in self._sound]:
            with self.store.reading():
                found = {name: self.store.records.ids(name) for name in unread}
            for name, ids in found.items():
                self._sound[name] = self._verified(chunk_set, name, ids) if self._verify else ids
        return {name: self._sound[name] for name in chunk_set.collections}

    def _verified(self, chunk_set: ChunkSet, collection: str, ids: Set[str]) -> set[str]:
        store = self.store
        sound: set[str] = set()
        try:
            for some in batches(sorted(ids), 5000):
                with store.reading():
                    vectors = store.records.vectors(collection, some, verify=True)
                    unit = [id for id, v in vectors.items() if abs(np.linalg.norm(v) - 1) < 0.01]
                    sound.update(store.find_chunks(chunk_set, unit))
        except StoreError:
            store.head()  # Raises if it is the whole store that is down.
            self.broken.add(chunk_set)
        return sound
