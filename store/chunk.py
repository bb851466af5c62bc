"""A chunk: an immutable piece of a page, named by its content."""

import hashlib
import re
from dataclasses import dataclass

import stringzilla

HALF_ID = 16
LINK_TARGET = re.compile(
    r"\]\((?:<[^<>\n]{0,2000}+>|(?:[^()\s]{1,2000}+|\([^()\s]{0,200}+\)){0,9}+)"
    r"""(?: "[^"\n]{0,500}+"| '[^'\n]{0,500}+')?\)"""
)
DEFINED_TARGET = re.compile(r"\]: +(?:<[^<>\n]++>|[^\s/.]*+[/.]\S*+)(?= *(?:$|\"))", re.MULTILINE)
ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
BLOB = re.compile(r"[A-Za-z0-9+/]{100,}")
BASE64 = bytes(bool(BLOB.match(chr(byte) * 100)) for byte in range(256))


def digest(*parts: str | bytes) -> str:
    """A 128-bit name for a sequence of values."""
    state = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        state.update(b"%d:" % len(data))
        state.update(data)
    return state.hexdigest()[:32]


def passage_id(chunk_id: str) -> str:
    """The first half of a chunk's id. Chunks that share it share a vector."""
    return chunk_id[:HALF_ID]


def plain(text: str) -> str:
    """Markdown without link targets and escapes, which mean nothing to a ranker."""
    if "]" in text:
        text = DEFINED_TARGET.sub("]", LINK_TARGET.sub("]", text))
    return "".join(ESCAPE.split(text)) if "\\" in text else text


@dataclass(frozen=True, slots=True)
class Chunk:
    text: str
    context: str
    """The page's title and the heading trail, joined by " > "."""

    @property
    def id(self) -> str:
        """Its first half names the passage, so a list of ids shows which vectors can be reused."""
        return digest(self.passage)[:HALF_ID] + self.checksum

    @property
    def checksum(self) -> str:
        """The second half of its id."""
        return digest(self.context, self.text)[:HALF_ID]

    @property
    def passage(self) -> str:
        """What the embedder is given. Chunks with the same passage share a vector."""
        # Base64 stays in the page, but it means nothing and can fill thousands of chunks.
        text = plain(f"{self.context}\n{self.text}")
        # The regex would try every letter, which takes forty times as long as this look.
        marks = stringzilla.translate(text.encode(errors="replace"), BASE64)
        return (BLOB.sub("", text) if stringzilla.contains(marks, b"\1" * 100) else text).rstrip()
