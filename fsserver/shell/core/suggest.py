"""The nearest visible path to one that is missing."""

import re
from difflib import get_close_matches

from fsserver.shell.core.call import ShellCall
from fsserver.shell.core.entries import entries_of
from fsserver.snapshot.view import View

MOST = 3
CANDIDATES = 2000
"""Names compared letter by letter, which is slow."""


def suggestions(call: ShellCall, printed: str) -> list[str]:
    """Only for paths that an error names: `test -f` and `2>/dev/null` stay quiet."""
    errors = "\n".join(line for line in printed.split("\n") if "No such file" in line)
    named = [path for path in call.missing if path.rpartition("/")[2] in errors]
    found = ((path, nearest(call.view, path)) for path in named[-MOST:] if len(path) < 500)
    return [f"docshell: no {path}. Did you mean {near}?\n" for path, near in found if near]


def nearest(view: View, path: str) -> str | None:
    page, _, anchor = path.rpartition("#")
    if page in view.numbers:
        anchors = [heading.anchor for heading in view.page(page).headings][:CANDIDATES]
        close = get_close_matches(anchor.lower(), anchors, 1, 0.4)
        return f"{page}#{close[0]}" if close else page
    if page:
        near = nearest(view, page)
        return nearest(view, f"{near}#{anchor}") if near in view.numbers else near
    repaired, whole = _repair(view, path)
    if whole and _stem(repaired) == _stem(path):
        return repaired
    entries, stem = entries_of(view), _stem(path.rpartition("/")[2])
    namesakes = [
        entries.paths[n]
        for n, name in enumerate(entries.names)
        if stem in name.lower() and _stem(name) == stem
    ]
    if namesakes and not (whole and repaired in namesakes):
        parts = set(path.split("/"))
        return min(namesakes, key=lambda other: len(parts.symmetric_difference(other.split("/"))))
    return repaired or None


def _stem(name: str) -> str:
    return re.sub(r"\.\w+$", "", name).lower()


def _repair(view: View, path: str) -> tuple[str, bool]:
    """Mends a path name by name, as far as it can, and says whether that was to the end."""
    repaired = ""
    for part in path.split("/")[1:]:
        names = view.folders.get(repaired or "/", [])
        if part not in names:
            likely = sorted(names, key=lambda name: name[:2].lower() != part[:2].lower())
            stems = {_stem(name): name for name in likely[:CANDIDATES]}
            if not (close := get_close_matches(_stem(part), stems, 1)):
                return repaired, False
            part = stems[close[0]]
        repaired += "/" + part
    return repaired, True
