"""What is remembered of each file, so that an unchanged one is not read again. It holds no text."""

import math
import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from store.chunk import digest
from store.page import Access


class PageRecord(msgspec.Struct, array_like=True, gc=False):
    """One page of a file."""

    path: str
    title: str
    route: str
    url: str
    aliases: tuple[str, ...]
    groups: tuple[str, ...]
    stated_language: str
    detected_language: str
    links: str
    """One a line: kind, target and label, with tabs between."""
    labels: dict[str, tuple[str, str]]
    draft: str
    """The digest of its draft."""
    outline: str
    """The digest of what other pages can learn of it, its title aside."""
    fingerprint: str = ""


class FileRecord(msgspec.Struct, array_like=True, gc=False):
    stamp: str
    site: str
    origin: str = ""
    entries: tuple[PageRecord, ...] = ()
    hidden: str = ""
    failed: bool = False
    groups: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    stamps: dict[str, str] = {}
    rules: dict[str, Access] = {}
    secrets: dict[str, str] = {}
    includes: dict[str, bool] = {}
    expires: float = math.inf


class Memory(msgspec.Struct):
    version: str = ""
    outline: str = ""
    """The digest of every page's outline and access when the fingerprints were made."""
    sources: dict[str, dict[str, FileRecord]] = {}


@cache
def code_digest(pattern: str) -> str:
    """Stands for a version number that nobody can forget to raise."""
    return digest(*(file.read_bytes() for file in sorted(Path(__file__).parents[2].glob(pattern))))


@cache
def chunker() -> str:
    return digest(
        *map(code_digest, ("ingest/render/chunks.py", "ingest/render/pieces.py", "store/chunk.py"))
    )


def load(file: Path) -> Memory:
    version = digest(code_digest("ingest/render/**/*.py"), chunker())
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
        memory = msgspec.msgpack.decode(file.read_bytes(), type=Memory)
        if memory.version == version:
            return memory
    return Memory(version)


def save(memory: Memory, file: Path) -> None:
    """A cache that cannot be written only makes the next start slower."""
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            Path(folder, file.name).write_bytes(msgspec.msgpack.encode(memory))
            os.replace(Path(folder, file.name), file)
