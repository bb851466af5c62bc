"""What the reader of a format makes of a file."""

from dataclasses import dataclass, field

from ingest.render.text.placeholders import Link
from store.page import Box, Heading

SLOT = "\0"


@dataclass(frozen=True)
class UnlinkedPage:
    """A page whose links are still open, since they depend on the other pages."""

    title: str
    text: str
    """With a SLOT for each of `links`."""
    links: tuple[Link, ...] = ()
    headings: tuple[Heading, ...] = ()
    labels: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Sphinx's labels, each with an anchor and a title."""
    language: str = ""
    """As the text itself suggests."""
    boxes: tuple[Box, ...] = ()
    anchors: tuple[tuple[str, int], ...] = ()
    groups: tuple[str, ...] = ()
    """For a page that states other groups than its file does."""
    suffix: str = ""
    """For a further page made from the same file: its path under the file's stem."""
    is_prose: bool = True
    """False for code and data, which are no page of the site."""
