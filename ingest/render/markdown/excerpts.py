"""The part of a file that the options of Sphinx's `include` and `literalinclude` select."""

import re

from ingest.render.reading.reading import Included, Reading


def excerpt(
    target: str, options: dict[str, str], reading: Reading, snippet: bool
) -> Included | None:
    if target.startswith("<"):
        return None  # docutils' own character tables
    partial = any(key.startswith(("start-", "end-", "lines", "pyobject")) for key in options)
    folders = [reading.site.folder] if target.startswith("/") else []
    if not (file := reading.include(target, *folders, snippet=snippet and not partial)):
        return None
    text = file.text
    for name in filter(None, options.get("pyobject", "").split(".")):
        opening = rf"(?m)^( *)(?:@.*\n\1)*(?:async +)?(?:def|class) {re.escape(name)}\b.*\n"
        text = (
            found[0] if (found := re.search(opening + r"(?:\n|\1[ )].*\n)*", text + "\n")) else ""
        )
    numbers = (options.get(key, "") for key in ("start-line", "end-line"))
    first, last = (int(n) if re.fullmatch(r"-?\d{1,9}", n) else None for n in numbers)
    text = "\n".join(text.split("\n")[first:last])
    for key in ("start-after", "start-at", "end-before", "end-at"):
        if marker := options.get(key, "").strip("\"'"):
            text = _trimmed(text, key, marker)
    return Included(file.name, lines(text, options["lines"]) if "lines" in options else text)


def lines(text: str, spans: str) -> str:
    """The lines named by spans such as "1,4-6,9-", counted from 1."""
    every = text.split("\n")
    chosen = []
    for span in spans.split(",")[:100]:
        if found := re.fullmatch(r"(\d{0,9})(-?)(\d{0,9})", span.strip()):
            first, dash, last = found.groups()
            end = int(last) if last else None if dash else int(first or 0)
            chosen += every[max(int(first or 1) - 1, 0) : end]
    return "\n".join(chosen)


def _trimmed(text: str, key: str, marker: str) -> str:
    before, found, after = text.partition(marker)
    if not found:
        return ""  # a marker that is gone must not reveal what it fenced off
    above, _, start = before.rpartition("\n")
    end, _, below = after.partition("\n")
    line = start + marker + end
    if key.startswith("start"):
        return f"{line}\n{below}" if key == "start-at" else below
    return f"{above}\n{line}" if key == "end-at" else above
