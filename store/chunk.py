"""A chunk: an immutable piece of a page, named by its content."""

import hashlib
import re
from dataclasses import dataclass

LINK_TARGET = re.compile(r"\]\([^()\s]{0,2000}(?:\([^()\s]{0,200}\)[^()\s]{0,2000})?\)")
ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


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
    return ESCAPE.sub(r"\1", LINK_TARGET.sub("]", text))


@dataclass(frozen=True, slots=True)
class Chunk:
    text: str
    context: str
    """The page's title and the heading trail, joined by " > "."""

    @property
    def id(self) -> str:
        return digest(self.context, self.text)

    @property
    def passage(self) -> str:
        """What the embedder is given. Chunks with the same passage share a vector."""
        return plain(f"{self.context}\n{self.text}")
