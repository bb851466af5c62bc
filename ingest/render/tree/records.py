"""What is remembered of each file, so that an unchanged one is not read again. It has no text."""

import math
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from ingest.render.generators.navigation import Placement
from ingest.render.text.placeholders import Link
from store.chunk import digest
from store.files import replace_file
from store.page import Access, Heading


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
    links: tuple[Link, ...]
    labels: dict[str, tuple[str, str]]
    draft: str
    """The digest of its draft."""
    sections: tuple[Heading, ...] = ()
    """The headings under its title, where other pages' tables of contents may list them."""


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
    config_hides: dict[str, str] = {}
    known_groups: dict[str, bool] = {}
    includes: dict[str, bool] = {}
    operations: list[str] = []
    placement: Placement = Placement()
    expires: float = math.inf


class RenderCache(msgspec.Struct):
    version: str = ""
    sources: dict[str, dict[str, FileRecord]] = {}


@cache
def code_digest(pattern: str) -> str:
    """A change to the code outdates what it made, with no version number to remember."""
    return digest(*(file.read_bytes() for file in sorted(Path(__file__).parents[3].glob(pattern))))


@cache
def chunker() -> str:
    files = "ingest/render/text/chunks.py", "ingest/render/text/pieces.py", "store/chunk.py"
    return digest(*map(code_digest, files))


def load(file: Path) -> RenderCache:
    version = digest(code_digest("ingest/**/*.py"), chunker())
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
        memory = msgspec.msgpack.decode(file.read_bytes(), type=RenderCache)
        if memory.version == version:
            return memory
    return RenderCache(version)


def save(memory: RenderCache, file: Path) -> None:
    """A cache that cannot be written only makes the next start slower."""
    with suppress(OSError):
        replace_file(file, msgspec.msgpack.encode(memory))
