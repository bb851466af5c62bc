"""Trees as blobs: a manifest that lists parts, each a run of neighbouring pages.

A part ends after a page whose path has a certain hash. So its bounds depend on no other page,
an edit rewrites one part, and the same pages always give the same revision.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence, Set
from typing import Any

from store.backends.records import Records
from store.embedding.settings import EmbeddingSettings
from store.format import blobs
from store.format.head import Head, Manifest, Revision
from store.page import Page
from store.tree import Tree

PAGES_PER_PART = 32

Part = tuple[Page, ...]


class Trees:
    """Reads blobs, and remembers those of the retained revisions."""

    def __init__(self, records: Records) -> None:
        self._records = records
        # Replaced and never changed in place, so threads can share it without a lock.
        self._values: dict[str, Any] = {}
        self._whole: dict[str, Tree] = {}

    def values(self, names: Sequence[str], type: Any) -> dict[str, Any]:
        """Those of the blobs that are whole."""
        known = self._values
        found = {name: known[name] for name in names if name in known}
        if unknown := {name: type for name in names if name and name not in found}:
            found |= blobs.read(self._records, unknown)
            self._values = self._values | found
        return found

    def value(self, name: str, type: Any) -> Any:
        return self.values([name], type).get(name)

    def read(self, revision: Revision) -> tuple[Tree | None, bool]:
        """As much of the tree as can be read, and whether that is all of it."""
        if tree := self._whole.get(revision.manifest):
            return tree, True
        manifest = self.value(revision.manifest, Manifest)
        if manifest is None:
            return None, False
        parts = self.values(manifest.parts, Part)
        pages = {page.path: page for name in manifest.parts for page in parts.get(name, ())}
        tree = Tree(pages, EmbeddingSettings(**manifest.embedding), manifest.chunk_set)
        if whole := len(parts) == len(manifest.parts):
            self._whole = self._whole | {revision.manifest: tree}
        return tree, whole

    def names(self, head: Head) -> set[str]:
        """Every blob that the head needs."""
        names = [revision.manifest for revision in head.revisions]
        for manifest in self.values(names, Manifest).values():
            names += manifest.parts
        return {*names, head.carryover, head.log} - {""}

    def keep(self, head: Head) -> None:
        """Forgets all that the head does not need."""
        names = self.names(head)
        self._values = {name: value for name, value in self._values.items() if name in names}
        self._whole = {name: tree for name, tree in self._whole.items() if name in names}

    def pack(self, tree: Tree, stored: Set[str], save: Callable[[Any], str]) -> Revision:
        """Passes each blob that may not be among `stored` to `save`, which returns its name."""
        known = {
            part[0].path: (name, part)
            for name, part in self._values.items()
            if name in stored and isinstance(part, tuple)
        }
        names = []
        for part in _parts(tree):
            name, stored_part = known.get(part[0].path, ("", ()))
            names.append(name if stored_part == part else save(part))
        manifest = Manifest(tree.embedding.model_dump(mode="json"), tree.chunk_set, tuple(names))
        return Revision(save(manifest), tree.chunk_set, len(tree.pages))


def _parts(tree: Tree) -> Iterator[Part]:
    part = []
    for path in sorted(tree.pages):
        part.append(tree.pages[path])
        if zlib.crc32(path.encode()) % PAGES_PER_PART == 0:
            yield tuple(part)
            part = []
    if part:
        yield tuple(part)
