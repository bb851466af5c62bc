"""Storing every chunk that the new tree names, and embedding as few of them as possible."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass

import numpy as np

from ingest.planning.inventory import Inventory
from store.chunk import Chunk, passage_id
from store.chunk_set import ChunkSet
from store.embedding.embedder import open_embedder
from store.format.head import ChunkSetFacts, Head
from store.tree import Tree, differing
from store.writer import State, Writer

BATCH_SECONDS = 3
"""About the most work that a kill loses."""
SMALLEST_BATCH, LARGEST_BATCH = 32, 2000


def choose_chunk_set(
    head: Head, space: str, chunks: int, rebuild: bool, broken: Set[ChunkSet]
) -> tuple[ChunkSet, ChunkSet | None]:
    """Where the chunks go, and the retained set, if any, whose vectors may be copied there."""
    donor = next(
        (chunk_set for chunk_set in head.chunk_sets if chunk_set.space == space and not rebuild),
        None,
    )
    usage = head.usage.get(donor.name if donor else "", ChunkSetFacts())
    if donor and donor not in broken and not donor.is_crowded(usage.written):
        return donor, donor
    started = head.building
    if started and started.space == space and started not in (*head.chunk_sets, *broken):
        return started, donor
    return ChunkSet.sized_for(chunks, space, head.generations), donor


@dataclass(frozen=True)
class Work:
    tree: Tree
    passages: dict[str, list[str]]
    """The chunks to write, by passage id."""
    donors: dict[str, tuple[ChunkSet, str]]
    """For some of those passages, a stored chunk that has the vector."""

    @classmethod
    def plan(
        cls,
        tree: Tree,
        base: State,
        damaged: Set[str],
        donor: ChunkSet | None,
        inventory: Inventory,
    ) -> "Work":
        """`damaged` names the pages of `base` that lack a chunk. The others need no second look."""
        named = base.tree if base.tree and base.tree.chunk_set == tree.chunk_set else None
        paths = [*differing(named.pages if named else {}, tree.pages), *damaged]
        ids = {id for path in paths if path in tree.pages for id in tree.pages[path].chunks}
        wanted = inventory.missing(tree.chunk_set, ids)
        if not inventory.store.local and tree.chunk_set in base.head.chunk_sets:
            # A stalled sync may still delete chunks that the head does not name. A sweep spares
            # newer writes, so those that the new tree needs are written again.
            wanted |= ids - (named.chunk_ids if named else set())
        passages = defaultdict(list)
        for id in sorted(wanted):
            passages[passage_id(id)].append(id)
        donors = {
            passage: (chunk_set, id)
            for chunk_set in dict.fromkeys([donor, tree.chunk_set])
            if chunk_set and passages
            for passage, id in inventory.holders(chunk_set, passages).items()
        }
        return cls(tree, passages, donors)

    @property
    def to_embed(self) -> int:
        return len(self.passages) - len(self.donors)

    def run(
        self,
        writer: Writer,
        rendered: Mapping[str, Chunk],
        old: Tree | None,
        progress: Callable[[int, int], None],
    ) -> int:
        """Stores each batch as it is embedded, and returns the number of chunks embedded."""
        queue, done, embedded, size = list(self.passages), 0, 0, SMALLEST_BATCH
        while done < len(queue):
            progress(embedded, max(self.to_embed, embedded))
            batch = queue[done : done + size]
            new, seconds = self._store(batch, writer, rendered, old)
            done, embedded = done + len(batch), embedded + new
            # Only the embedder's time counts. Opening the store costs the same for any batch, so
            # on a busy machine that would shrink the batches until it was all that got done.
            fitting = int(size * BATCH_SECONDS / max(seconds, 0.001))
            size = max(SMALLEST_BATCH, min(fitting, 3 * done, LARGEST_BATCH))
        if embedded:
            progress(embedded, embedded)
        return embedded

    def _store(
        self, batch: list[str], writer: Writer, rendered: Mapping[str, Chunk], old: Tree | None
    ) -> tuple[int, float]:
        """Returns the number of chunks embedded, and the seconds that the embedder took."""
        store = writer.store
        ids = [id for passage in batch for id in self.passages[passage]]
        chunks = {id: rendered[id] for id in ids if id in rendered}
        donors = [self.donors[passage] for passage in batch if passage in self.donors]
        vectors: dict[str, np.ndarray] = {}
        with store.reading():
            if old and (unrendered := [id for id in ids if id not in chunks]):
                chunks.update(zip(unrendered, store.chunks(old, unrendered), strict=True))
            for chunk_set in {chunk_set for chunk_set, _ in donors}:
                found = store.find_vectors(
                    chunk_set, [id for place, id in donors if place == chunk_set]
                )
                vectors.update((passage_id(id), vector) for id, vector in found.items())
        started = time.monotonic()
        if new := [passage for passage in batch if passage not in vectors]:
            texts = [chunks[self.passages[passage][0]].passage for passage in new]
            vectors.update(
                zip(new, open_embedder(self.tree.embedding).documents(texts), strict=True)
            )
        seconds = time.monotonic() - started
        rows = [vectors[passage_id(id)] for id in ids]
        writer.put(self.tree.chunk_set, {id: chunks[id] for id in ids}, rows)
        return len(new), seconds
