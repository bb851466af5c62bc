"""Turn the files of every source into pages and chunks."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ingest.chunks import cut
from ingest.files import Files
from ingest.settings import SourceSettings
from store.chunk import Chunk, digest
from store.page import Access, Heading, Page


class Problem(NamedTuple):
    path: str
    message: str


@dataclass
class Rendering:
    pages: dict[str, Page] = field(default_factory=dict)
    chunks: dict[str, Chunk] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)


class Renderer:
    def __init__(self, cache: Path) -> None:
        self.cache = cache

    def render(self, sources, rule, known):
        out = Rendering()
        for source, files in sources:
            top = files.root + "/" if files.root else ""
            for name in files.stamps:
                if not name.startswith(top) or not name.lower().endswith((".md", ".mdx")):
                    continue
                path = posixpath.join(source.mount, name[len(top) :])
                try:
                    data = files.read(name)
                    text = data.decode("utf-8-sig").replace("\r\n", "\n")
                except (OSError, UnicodeError) as error:
                    out.failed.add(path)
                    out.problems.append(Problem(path, str(error)))
                    continue
                mark = digest(data, repr(rule(path)))
                if path in known and known[path].fingerprint == mark:
                    out.pages[path] = known[path]
                    continue
                headings = tuple(
                    Heading(n, len(m[1]), m[2].lower().replace(" ", "-"), m[2])
                    for n, line in enumerate(text.split("\n"), 1)
                    if (m := re.match(r"(#{1,6}) (.+)", line))
                )
                title = headings[0].text if headings else name
                chunks = cut(text, title, headings)
                out.chunks.update({c.id: c for c in chunks})
                out.pages[path] = Page(
                    path,
                    title,
                    tuple(c.id for c in chunks),
                    rule(path),
                    headings=headings,
                    fingerprint=mark,
                    origin=digest(data),
                )
        return out
