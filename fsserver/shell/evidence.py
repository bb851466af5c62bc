"""Which lines of which pages a shell command really returned.

A command can reshape text at will, so nothing is taken from the command itself. A row of output
counts only if it is a whole line of a page that the command touched, bare or behind a prefix such
as `path:12:` or `cat -n`'s number.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from fsserver.shell.run import Result
from fsserver.snapshot.view import View
from store.chunk import digest

NUMBER = re.compile(r"\s*(\d{1,9})(?:[:\t -]|$)")
SEPARATOR = re.compile(r"[:-]")
MAX_TRIED = 32
"""Places tried for a line that occurs many times."""

Place = tuple[str, int]


class Run(TypedDict):
    """Lines `first` to `last` of a page, which stand in the output from `row` (counted from 0)."""

    file: str
    digest: str
    first: int
    last: int
    row: int


class RowSplit(NamedTuple):
    """One way to split a row into a prefix and a line."""

    paths: list[str] | None
    number: int | None
    text: str


def lines_read(view: View, result: Result) -> list[Run]:
    paths = sorted(path for path in result.touched if path in view.numbers)
    if not paths or not result.stdout:
        return []
    names = _names(paths)
    rows = [list(_readings(row.rstrip(), names)) for row in result.stdout.split("\n")]
    pages, places = _index(view, paths, {r.text for row in rows for r in row} - {""})
    digests = {path: digest(view.read(path)) for path in pages}

    def length(place: Place, row: int) -> int:
        """How many rows from here on go on as the page does from there."""
        path, lines, n = place[0], pages[place[0]], 0
        while row + n < len(rows) and place[1] + n <= len(lines):
            line = lines[place[1] + n - 1]
            if not any(_fits(r, path, place[1] + n, line, strict) for r in rows[row + n]):
                break
            n += 1
        while not lines[place[1] + n - 2]:
            n -= 1
        return n

    runs: list[Run] = []
    row, previous = 0, ("", 0)
    while row < len(rows):
        # A number that names the right line settles it. Otherwise it may count something else.
        exact = [p for r in rows[row] if r.number for p in _numbered(r, pages, places, previous)]
        strict = bool(exact)
        found = exact or [p for r in rows[row] for p in _anywhere(r, places, previous)]
        if not found:
            row += 1
            continue
        count, (path, first) = max(((length(p, row), p) for p in found), key=lambda pair: pair[0])
        last = first + count - 1
        runs.append(Run(file=path, digest=digests[path], first=first, last=last, row=row))
        row, previous = row + count, (path, last)
    return runs


def _names(paths: list[str]) -> dict[str, list[str]]:
    """Each way in which a command may print a path, from whichever folder it ran in."""
    names: dict[str, list[str]] = {}
    for path in paths:
        parts = path.split("/")
        for start in range(len(parts)):
            names.setdefault("/".join(parts[start:]), []).append(path)
    return names


def _readings(row: str, names: dict[str, list[str]]) -> Iterator[RowSplit]:
    starts: list[tuple[list[str] | None, str]] = [(None, row)]
    for separator in SEPARATOR.finditer(row, 0, 1000):
        if paths := names.get(re.sub(r"^(?:\.\.?/)+", "", row[: separator.start()])):
            starts.append((paths, row[separator.end() :]))
    for paths, rest in starts:
        yield RowSplit(paths, None, rest)
        if found := NUMBER.match(rest):
            text = rest[found.end() :]
            yield RowSplit(paths, int(found[1]), text)
            if text.startswith(" "):
                yield RowSplit(paths, int(found[1]), text[1:])


def _index(
    view: View, paths: list[str], wanted: set[str]
) -> tuple[dict[str, list[str]], dict[str, list[Place]]]:
    """The lines of each page that has a wanted one, and where each wanted line stands."""
    pages: dict[str, list[str]] = {}
    places: dict[str, list[Place]] = {}
    for path in paths:
        lines = list(map(str.rstrip, view.read(path).decode(errors="replace").split("\n")))
        if not wanted.isdisjoint(lines):
            pages[path] = lines
            for number, line in enumerate(lines, 1):
                if line in wanted:
                    places.setdefault(line, []).append((path, number))
    return pages, places


def _fits(reading: RowSplit, path: str, number: int, line: str, strict: bool) -> bool:
    return (
        reading.text == line
        and (reading.paths is None or path in reading.paths)
        and (not strict or reading.number == number)
    )


def _numbered(
    reading: RowSplit, pages: dict[str, list[str]], places: dict[str, list[Place]], previous: Place
) -> list[Place]:
    number = reading.number or 0
    nearby = (path for path, _ in _anywhere(reading, places, previous))
    return [
        (path, number)
        for path in dict.fromkeys([*(reading.paths or [previous[0]]), *nearby])
        if reading.text and pages.get(path, [])[number - 1 : number] == [reading.text]
    ]


def _anywhere(reading: RowSplit, places: dict[str, list[Place]], previous: Place) -> list[Place]:
    """Where the text stands, starting after the previous run, since most commands keep order."""
    known = places.get(reading.text, [])
    if reading.paths and previous[0] not in reading.paths:
        previous = (reading.paths[0], 0)
    at = bisect_right(known, previous)
    tried = known[at : at + MAX_TRIED] + known[max(at - MAX_TRIED, 0) : at]
    return [place for place in tried if reading.paths is None or place[0] in reading.paths]
