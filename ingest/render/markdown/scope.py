"""What is known inside one Markdown file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ingest.render.markdown import references
from ingest.render.reading.reading import Included, Reading


@dataclass
class Scope:
    """What one file's expressions and tags can refer to."""

    mdx: bool
    convert: Callable[[str, Reading, "Scope"], str]
    myst: bool = False
    names: dict[str, Any] = field(default_factory=dict)
    imports: dict[str, tuple[str, str]] = field(default_factory=dict)
    """A local name's module and its name there."""

    def nested(self, text: str, reading: Reading) -> str:
        """Convert Markdown that stands inside a directive of this file."""
        with reading.inside(reading.current):
            return self.convert(text, reading, self)

    def included(self, file: Included, reading: Reading, names: dict[str, Any]) -> str:
        mdx = self.mdx or file.name.lower().endswith(".mdx")
        with reading.inside(file.name):
            text = self.convert(file.text, reading, Scope(mdx, self.convert, self.myst, names))
        return references.inlined(text, reading)
