"""The zip archive that a Word, PowerPoint or Excel file is."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from ingest.values import Unreadable, line

MAX_GROWTH = 40_000_000
"""Bytes that unpacking may add. Pictures hardly grow, so this bounds the XML that is parsed."""
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How the old formats start, and the new ones when they are encrypted."""
DAMAGE = (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, LookupError, ValueError, OSError)


@contextmanager
def opened(data: bytes, program: str) -> Iterator[io.BytesIO]:
    """Whatever a damaged file raises in the block becomes Unreadable."""
    if data.startswith(COMPOUND_FILE):
        raise Unreadable(
            f"It has a password or an old format. Save it anew in {program}, without a password."
        )
    try:
        # zipfile never yields more of a member than the size that the archive states for it.
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) > len(data) + MAX_GROWTH:
            raise Unreadable(f"It grows by over {MAX_GROWTH / 1e6:g} MB when unpacked. Split it.")
        yield io.BytesIO(data)
    except DAMAGE as error:
        cause = line(str(error))[:100]
        raise Unreadable(f"Not a readable {program} file ({cause}). Save it anew.") from None


def local_name(node: etree._Element) -> str:
    """Without the namespace. An XML comment has none."""
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""
