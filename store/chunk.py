"""A chunk: an immutable piece of a page, named by its content."""

import hashlib
import re
from dataclasses import dataclass

LINK_TARGET = re.compile(
    r"\]\((?:<[^<>\n]{0,2000}+>|(?:[^()\s]{1,2000}+|\([^()\s]{0,200}+\)){0,9}+)"
    r"""(?: "[^"\n]{0,500}+"| '[^'\n]{0,500}+')?\)"""
)
DEFINED_TARGET = re.compile(r"\]: +(?:<[^<>\n]++>|[^\s/.]*+[/.]\S*+)(?= *(?:$|\"))", re.MULTILINE)
ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
BLOB = re.compile(r"[A-Za-z0-9+/]{100,}")
BLOB_BYTES = bytes(BLOB.match(chr(byte) * 100) is not None for byte in range(256))


def digest(*parts: str | bytes) -> str:
    """A 128-bit name for a sequence of values."""
    state = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        state.update(b"%d:" % len(data))
        state.update(data)
    return state.hexdigest()[:32]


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
        return digest(self.passage)[:16] + digest(self.context, self.text)[:16]

    @property
    def passage(self) -> str:
        """What the embedder is given. Chunks with the same passage share a vector."""
        text = plain(f"{self.context}\n{self.text}")
        # Base64 in a code block stays in the page, but means nothing and can fill thousands of
        # chunks. Looking for it in bytes first is much quicker than the pattern.
        if b"\1" * 100 in text.encode().translate(BLOB_BYTES):
            text = BLOB.sub("", text)
        return text.rstrip()
