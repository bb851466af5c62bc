"""The usual way to keep docs in Chroma, which the sync is measured against."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import chromadb
import numpy as np

from evals.baseline import sections
from store.backends.records import batches


class UsualSync:
    """A chunk per heading, whole pages embedded again, and the whole collection read to compare.

    Like a running worker, it keeps its client open. It reads no vectors to compare.
    """

    def __init__(self, folder: Path, embed: Callable[[Sequence[str]], np.ndarray]) -> None:
        self.embed = embed
        self.client: Any = chromadb.PersistentClient(
            folder, chromadb.Settings(anonymized_telemetry=False)
        )
        self.collection: Any = self.client.get_or_create_collection("docs", embedding_function=None)

    def run(self, docs: Path) -> int:
        """The number of chunks embedded."""
        files = sorted(file for file in docs.rglob("*.md*") if file.is_file())
        data = {file.relative_to(docs).as_posix(): file.read_bytes() for file in files}
        hashes = {path: hashlib.sha256(content).hexdigest() for path, content in data.items()}
        stored = self.collection.get()
        stale, current = [], set()
        for id, metadata in zip(stored["ids"], stored["metadatas"], strict=True):
            if hashes.get(metadata["path"]) == metadata["hash"]:
                current.add(metadata["path"])
            else:
                stale.append(id)
        for ids in batches(stale, 1000):
            self.collection.delete(ids=ids)
        new = [
            section
            for path in sorted(data.keys() - current)
            for section in sections(path, data[path].decode(errors="replace"))
        ]
        for batch in batches(new, 1000):
            texts = [section.text for section in batch]
            self.collection.add(
                ids=[f"{section.path}:{section.first}" for section in batch],
                documents=texts,
                embeddings=self.embed(texts),
                metadatas=[{"path": each.path, "hash": hashes[each.path]} for each in batch],
            )
        return len(new)
