"""Reads a vector index as embedded Chroma saves it, twenty times as fast as its client does."""

import pickle
import struct
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

HEADER = struct.Struct("<i6Q")
VERSION = 1


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("The file names code, where only data belongs.")


class SavedIndex:
    """Raises almost any error if the files are damaged or of another version."""

    def __init__(self, folder: Path) -> None:
        header = HEADER.unpack_from((folder / "header.bin").read_bytes())
        version, _, _, self._count, size, label_at, vector_at = header
        if version != VERSION:
            raise ValueError(f"The index has version {version}.")
        formats = [("<f4", ((label_at - vector_at) // 4,)), "<u8"]
        layout: Any = {"names": ["vector", "label"], "formats": formats}
        self._row = np.dtype(layout | {"offsets": [vector_at, label_at], "itemsize": size})
        self._file = folder / "data_level0.bin"
        with (folder / "index_metadata.pickle").open("rb") as file:
            self._labels = _PlainData(file).load()["id_to_label"]
        self._places = dict(zip(self._rows()["label"].tolist(), count()))

    def vectors(self, ids: Iterable[str]) -> dict[str, np.ndarray]:
        """Those that it has."""
        found = [id for id in ids if id in self._labels]
        places = [self._places[self._labels[id]] for id in found]
        return dict(zip(found, self._rows()["vector"][places], strict=True))

    def _rows(self) -> np.ndarray:
        # Mapped anew for each use, since Chroma may rewrite the file once the lock is given up.
        return np.asarray(np.memmap(self._file, self._row, "r", shape=self._count))
