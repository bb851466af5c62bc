"""The store, as a sync sees it: store chunks, commit a tree, sweep up.

A writer may stall, and wake up after its lease has passed to another. It cannot commit then: the
head names the lease's holder and changes by compare-and-swap. Nor can it delete the other's work:
every record is marked with the number of a head, and a sweep spares those newer than its own.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec
import numpy as np
from msgspec.structs import replace

from store.backends.records import Record
from store.chunk import Chunk
from store.chunk_set import ChunkSet
from store.errors import EmbeddingError, StoreError
from store.format import blobs
from store.format.head import Carryover, ChunkSetFacts, Head, LogEntry
from store.locking.lease import lease, lock_file
from store.page import Page
from store.status import now
from store.store import Store
from store.tree import Changes, Tree

LOG_ENTRIES = 50
LOG_PATHS = 100


@dataclass(frozen=True)
class State:
    """The head, with as much of its tree as can be read."""

    number: int
    head: Head
    tree: Tree | None
    carryover: Carryover
    whole: bool

    @property
    def revision(self) -> str | None:
        return self.head.revisions[0].id if self.head.revisions else None

    @property
    def pages(self) -> Mapping[str, Page]:
        return self.tree.pages if self.tree else {}


Proposal = Callable[[State], tuple[Tree, Carryover] | None]
"""The next tree, given the present one. Asked again if another commit comes between."""


class Writer:
    """Anyone may commit a tree that names no new chunk. All else needs `locked`."""

    def __init__(
        self, store: Store, keep: int, say: Callable[[str], None] = lambda _: None
    ) -> None:
        self.store = store
        self._say = say
        self._keep = keep
        self._token = ""
        self._written = 0

    @contextmanager
    def locked(self, pause: Callable[[], None] = lambda: None) -> Iterator[bool]:
        """Yields whether it had to wait. `pause` is called while it does, and may raise."""
        store, holders = self.store, set()

        def waiting(holder: str) -> None:
            if holder not in holders:
                holders.add(holder)
                self._say(f"Waiting for the sync of {holder}.")
            pause()

        if store.lock:
            with lock_file(store.lock, waiting):
                yield bool(holders)
            return
        with lease(store.lease, store.settings.lease_seconds, waiting) as token:
            self._update(lambda _, head: replace(head, writer=token))
            self._token = token
            yield bool(holders)

    def state(self) -> State:
        with self.store.reading():
            return self._state(*self._read())

    def put(
        self, chunk_set: ChunkSet, chunks: Mapping[str, Chunk], vectors: Sequence[np.ndarray]
    ) -> None:
        """Raises EmbeddingError for vectors of another length than the chunk set's."""

        def start(_: int, head: Head) -> Head:
            if chunk_set.name in head.usage:
                return head
            usage = head.usage | {chunk_set.name: ChunkSetFacts(len(vectors[0]))}
            generations = max(head.generations, chunk_set.generation + 1)
            return replace(head, building=chunk_set, generations=generations, usage=usage)

        with self.store.reading():
            number, head = self._update(start)
            expected = head.usage[chunk_set.name].dimensions
            for length in {len(vector) for vector in vectors} - {expected}:
                if chunk_set == head.building:
                    # Else each sync would resume this chunk set, and fail in the same way.
                    self._update(lambda _, head: replace(head, building=None))
                raise EmbeddingError(
                    f"The model returned vectors of length {length}, but the store holds length "
                    f"{expected}. If the model has changed, run `docshell sync --rebuild`."
                )
            rows = dict(zip(chunks, vectors, strict=True))
            for collection, ids in chunk_set.split(chunks).items():
                records = [Record(id, chunks[id].text, chunks[id].context) for id in ids]
                matrix = np.stack([rows[id] for id in ids])
                self.store.records.put(collection, records, number, matrix)
        self._written += len(chunks)

    def commit(self, propose: Proposal, reason: str, *, final: bool = False) -> bool:
        """True if there is a new revision. A `final` commit ends the building of a chunk set."""
        before = ""

        def change(number: int, head: Head) -> Head:
            nonlocal before
            state = self._state(number, head)
            before = state.revision or ""
            if not (proposed := propose(state)):
                return head
            head = self._write(state, *proposed, reason)
            return (
                replace(self._finished(head), has_holds=bool(proposed[1].holds)) if final else head
            )

        revisions = self._update(change)[1].revisions
        return bool(revisions) and revisions[0].id != before

    def sweep(self) -> State:
        """Removes the chunks, blobs and collections that no retained revision names."""
        store, records = self.store, self.store.records
        with records.session():
            # List first: a collection that a later sync makes must not look like a leftover.
            collections = records.collections()
            number, head = self._read()
            store.trees.keep(head)
            trees = [store.trees.read(revision) for revision in head.revisions]
            unnamed = records.ids(blobs.COLLECTION) - set(blobs.ids(store.trees.names(head)))
            records.delete(blobs.COLLECTION, list(unnamed), number)
            chunk_sets = [*head.chunk_sets, *filter(None, [head.building])]
            for collection in set(collections).difference(*(s.collections for s in chunk_sets)):
                if collection.startswith("chunks-"):
                    records.drop(collection)
            for chunk_set in head.chunk_sets:
                named = [
                    tree.chunk_ids for tree, _ in trees if tree and tree.chunk_set == chunk_set
                ]
                for collection in chunk_set.collections:
                    leftovers = frozenset(records.ids(collection)).difference(*named)
                    records.delete(collection, list(leftovers), number)
            return self._state(number, head)

    def _write(self, state: State, tree: Tree, carryover: Carryover, reason: str) -> Head:
        """Stores the blobs that are not there, and returns the head that names them."""
        store, head = self.store, state.head
        present = store.records.ids(blobs.COLLECTION)
        # A blob that the head does not name may be on a sweep's list, so it is written again.
        named = store.trees.names(head)
        stored = {name for name in named if all(id in present for id in blobs.ids([name]))}
        if state.whole and stored == named and (tree, carryover) == (state.tree, state.carryover):
            return head
        sound = stored if state.whole else set()
        records: list[Record] = []

        def save(value: object) -> str:
            name, pieces = blobs.pack(value)
            if name not in sound:
                records.extend(pieces)
            return name

        revision = store.trees.pack(tree, sound, save)
        log, revisions = store.log_entries(head), list(head.revisions)
        if revision.id != state.revision:
            changes = Changes.between(state.pages, tree.pages)
            if not changes and state.tree and state.tree.chunk_set == tree.chunk_set:
                # No reader can tell the two apart, so this is no step to log or roll back.
                log = [*(replace(entry, revision=revision.id) for entry in log[:1]), *log[1:]]
                del revisions[0]
            else:
                log = [_entry(revision.id, reason, changes, len(tree.pages)), *log][:LOG_ENTRIES]
                if head.provisional:
                    del revisions[0]  # Else it would push out the revision that a rollback needs.
                provisional = reason == "retract" or (reason == "hide" and head.provisional)
                head = replace(head, provisional=provisional)
            revisions = list(dict.fromkeys([revision, *revisions]))[: self._keep]
        head = replace(head, revisions=tuple(revisions), carryover=save(carryover), log=save(log))
        store.records.put(blobs.COLLECTION, records, state.number + 1)
        return head

    def _finished(self, head: Head) -> Head:
        """The head at the end of a sync: nothing is being built, and its writes are counted."""
        usage = {s.name: head.usage[s.name] for s in head.chunk_sets if s.name in head.usage}
        if self._written and (name := head.chunk_sets[0].name) in usage:
            usage[name] = replace(usage[name], written=usage[name].written + self._written)
        generations = max(head.generations, head.chunk_sets[0].generation + 1)
        return replace(head, building=None, generations=generations, usage=usage, provisional=False)

    def _state(self, number: int, head: Head) -> State:
        tree, whole = self.store.trees.read(head.revisions[0]) if head.revisions else (None, True)
        carryover = self.store.carryover(head)
        return State(number, head, tree, carryover or Carryover(), whole and carryover is not None)

    def _read(self) -> tuple[int, Head]:
        number, head = self.store.read_head()
        if self._token and head.writer != self._token:
            raise StoreError(
                "This sync stalled past its lease and another took over, so it has stopped. "
                "If that happens often, raise [store] lease_seconds."
            )
        return number, head

    def _update(self, change: Callable[[int, Head], Head]) -> tuple[int, Head]:
        with self.store.reading():
            while True:
                number, head = self._read()
                changed = change(number, head)
                if changed == head:
                    return number, head
                text = msgspec.json.encode(changed).decode()
                if swapped := self.store.versioned.swap(number, text):
                    return swapped, changed


def _entry(revision: str, reason: str, changes: Changes, pages: int) -> LogEntry:
    lists = vars(changes)
    counts = {kind: len(paths) for kind, paths in lists.items()} | {"pages": pages}
    cut = {kind: paths[:LOG_PATHS] for kind, paths in lists.items()}
    return LogEntry(revision, now(), reason, counts=counts, **cut)
