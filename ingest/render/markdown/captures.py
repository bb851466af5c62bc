"""Text that a template keeps in a variable, which is shown only if something prints that."""

import re
from collections.abc import Callable

from ingest.render.markdown import comments
from ingest.render.markdown.elements import TAG
from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import Tag

USE = re.compile(r"\{\{[^{}]*+|\{%-? *+(?:include|render|assign|echo)[^%]*+")


def is_capture(tag: Tag) -> bool:
    """Liquid's `capture`, or Jinja's `set` with a body."""
    return tag.name in ("%capture", "%set") and "=" not in tag.written


def resolve(text: str, reading: Reading, discard: Callable[[str], object]) -> str:
    """`text` is scanned, and its hidden branches are gone. Each dropped part goes to `discard`."""
    marks = [(mark, reading.stash.pieces[int(mark[1])]) for mark in TAG.finditer(text)]
    marks = [(mark, tag) for mark, tag in marks if is_capture(tag)]
    last_end = max((mark.start() for mark, tag in marks if tag.closes), default=0)
    parts: list[tuple[list[str], str]] = []  # each with the names of the captures around it
    names: list[str] = []
    at = 0
    for mark, tag in marks:
        parts.append((names[-1:], text[at : mark.start()]))
        at = mark.end()
        if tag.closes and names:
            names.pop()
        elif tag.closes or (at > last_end and comments.in_sentence(text, mark.start())):
            parts.append((names[-1:], reading.stash(tag.written)))
        else:
            names.append(tag.attrs.get("0", ""))
    if names:
        reading.never_closed("A capture")
    used: set[str] = set()
    kept = []
    for around, part in reversed([*parts, (names, text[at:])]):
        if used.issuperset(around):
            kept.append(part)
            used |= _printed(part, reading) if marks else set()
        else:
            reading.unbuilt.append(f"the captured text {around[-1]}")
            discard(part)
    return "".join(reversed(kept))


def _printed(part: str, reading: Reading) -> set[str]:
    spelled = TAG.sub(lambda mark: reading.stash.pieces[int(mark[1])].written, part)
    return set(re.findall(r"\w[\w-]*", " ".join(USE.findall(reading.stash.words(spelled)))))
