"""A snapshot's text and index in one file, so that a restart need not read the whole store."""

import logging
import unicodedata
import zipfile
from dataclasses import fields
from pathlib import Path

import numpy as np

from fsserver.snapshot.index import chinese, segment, terms, words
from fsserver.snapshot.index.segment import Segment
from fsserver.snapshot.index.term_index import TermIndex
from fsserver.snapshot.layout import Layout
from store import chunk
from store.files import replacing

log = logging.getLogger(__name__)

NAME = "snapshot.zip"
LAYOUT_ARRAYS = [field.name for field in fields(Layout) if field.name not in ("text", "ids")]


def write(folder: Path, chunk_set: str, layout: Layout, index: TermIndex) -> None:
    """Failing only makes the next start slower."""
    arrays = {name: getattr(layout, name) for name in LAYOUT_ARRAYS}
    arrays |= {"rows": index.rows, "segments": np.array(len(index.segments))}
    for n, part in enumerate(index.segments):
        arrays |= {f"{n}.{field.name}": getattr(part, field.name) for field in fields(Segment)}
    try:
        with replacing(folder / NAME) as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("stamp", _stamp(chunk_set))
            archive.writestr("text", layout.text)
            archive.writestr("ids", " ".join(layout.ids))
            for name, array in arrays.items():
                with archive.open(name, "w", force_zip64=True) as file:
                    np.save(file, array)
    except OSError as error:
        log.warning("Cannot write the search cache in %s: %s", folder, error.strerror)


def read(folder: Path, chunk_set: str) -> tuple[Layout, TermIndex] | None:
    """None if the file is missing, damaged, or made by other code or from another chunk set."""
    try:
        with zipfile.ZipFile(folder / NAME) as archive:
            if archive.read("stamp").decode() != _stamp(chunk_set):
                return None

            def array(name: str) -> np.ndarray:
                with archive.open(name) as file:
                    found = np.lib.format.read_array(file)
                    file.read()  # The checksum is compared at the end.
                return found

            layout = Layout(
                archive.read("text"),
                archive.read("ids").decode().split(),
                *map(array, LAYOUT_ARRAYS),
            )
            segments = tuple(
                Segment(*(array(f"{n}.{field.name}") for field in fields(Segment)))
                for n in range(array("segments"))
            )
            return layout, TermIndex(segments, array("rows"), layout.pages, len(layout.page_starts))
    except Exception as error:  # Damage can surface as almost any error.
        log.debug("Not using the search cache in %s: %r", folder, error)
        return None


def _stamp(chunk_set: str) -> str:
    """Changes with the code that shapes the file, so there is no version to remember to raise."""
    files = [__file__, *(module.__file__ for module in (chinese, chunk, segment, terms, words))]
    sources = [Path(file or "").read_bytes() for file in files]
    return chunk.digest(chunk_set, unicodedata.unidata_version, *LAYOUT_ARRAYS, *sources)
