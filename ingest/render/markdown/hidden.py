"""Drop what an attribute list hides, as in Quarto and kramdown: divs, sections and spans."""

import re
from collections.abc import Callable

from ingest.access.unseen import hides
from ingest.render.reading.reading import Reading

DIV = re.compile(r"(?m)^[ \t>]*+:{3,}+ *+(\{[^{}\n]*+\}|[\w-]*+)(.*)")
HEADING = re.compile(r"(?m)^(#{1,6}) [^{\n]*+(\{[^{}\n]*+\})?")
SPAN = re.compile(r"\[(?:[^][]|\[[^][]*+\]){0,4000}+\](\{[^{}\n]*+\})")
LIST_LINE = re.compile(r"(?m)^[ \t>]*+(\{:[^{}\n]*+\})[ \t]*$")


def drop(text: str, reading: Reading, discard: Callable[[str], object]) -> str:
    """`text` is scanned, so that an example in code stays. Each dropped div goes to `discard`."""
    kept, at, depth = [], 0, 0
    for fence in DIV.finditer(text):
        if depth:
            depth += 1 if fence[1] or fence[2].strip() else -1
            if not depth:
                discard(text[at : fence.start()])
                at = fence.end()
        elif hides(fence[1]):
            kept.append(text[at : fence.start()])
            at, depth = fence.end(), 1
    (discard if depth else kept.append)(text[at:])
    if depth:
        reading.never_closed("A hidden div")
    text = _without_sections("".join(kept))
    if "]{" in text:
        text = SPAN.sub(lambda span: "" if hides(span[1]) else span[0], text)
    blocks = text.split("\n\n")
    return "\n\n".join(block for block in blocks if not any(map(hides, LIST_LINE.findall(block))))


def _without_sections(text: str) -> str:
    """A heading's attributes are those of its whole section."""
    kept, at, level = [], 0, 0
    for heading in HEADING.finditer(text):
        if level and len(heading[1]) <= level:
            at, level = heading.start(), 0
        if not level and "." in (heading[2] or "") and hides(heading[2]):
            kept.append(text[at : heading.start()])
            level = len(heading[1])
    return "".join(kept) + ("" if level else text[at:])
