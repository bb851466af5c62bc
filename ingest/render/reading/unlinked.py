"""What the reader of a format makes of a file."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from itertools import accumulate
from operator import add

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
    unbuilt: tuple[str, ...] = ()
    """What only a build can make the text of."""
    groups: tuple[str, ...] = ()
    """For a page that states other groups than its file does."""
    suffix: str = ""
    """For a further page made from the same file: its path under the file's stem."""
    is_prose: bool = True
    """False for code and data, which are no page of the site."""

    def linked(self, links: list[str]) -> "UnlinkedPage":
        """With its slots filled. A table of contents fills several lines, which moves the rest."""
        parts = self.text.split(SLOT)
        text = "".join(map(add, parts, [*links, ""]))
        if not any("\n" in link for link in links):
            return replace(self, text=text)
        lines = list(accumulate(part.count("\n") for part in parts))
        grown = [0, *accumulate(link.count("\n") for link in links)]

        def moved(line: int) -> int:
            return line + grown[bisect_left(lines, line - 1, hi=len(links))]

        return replace(
            self,
            text=text,
            headings=tuple(each._replace(line=moved(each.line)) for each in self.headings),
            boxes=tuple(Box(moved(a), moved(b + 1) - 1, tone) for a, b, tone in self.boxes),
            anchors=tuple((name, moved(line)) for name, line in self.anchors),
        )
