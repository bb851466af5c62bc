"""Snapshots made straight from text, unrendered."""

import re

from fsserver.snapshot.snapshot import Snapshot
from store.chunk import Chunk, digest
from store.page import Heading, Page


def make_snapshot(texts, access=None):
    """`texts` maps paths to text, and `access` maps some of them to a list of groups."""
    pages, chunks = [], {}
    for path, text in texts.items():
        headings = tuple(
            Heading(number, len(found[1]), found[2].lower().replace(" ", "-"), found[2])
            for number, line in enumerate(text.split("\n"), 1)
            if (found := re.match(r"(#{1,6}) (.+)", line))
        )
        title = headings[0].text if headings else path
        parts = [Chunk(part, title) for part in re.split(r"(?m)^(?=#{1,6} )", text) if part]
        chunks.update({part.id: part for part in parts})
        groups = (access or {}).get(path)
        requirements = (tuple(groups),) if groups else ()
        ids = tuple(part.id for part in parts)
        pages.append(Page(path, title, ids, requirements, headings=headings))
    return Snapshot.of(digest(*texts.values())[:12], pages, chunks)
