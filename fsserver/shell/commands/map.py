"""map: folders and titles within a budget of characters."""

from collections import deque

from fsserver.shell.entries import entries_of
from fsserver.shell.options import parse
from fsserver.shell.process import CommandError, Output, Process, lines

CHARS = 8000
TITLE_CHARS = 80
MORE_CHARS = 16
"""Room for the row that counts what was left out of a folder."""


def map_(process: Process) -> Output:
    options = parse(process.args, "c,chars=")
    if len(options.operands) > 1:
        raise CommandError("takes one path. Usage: map [--chars N] [PATH]")
    typed = options.operands[0] if options.operands else "."
    try:
        path = process.locate(typed)
    except OSError as error:
        raise CommandError(f"{typed}: {error.strerror}") from None
    outline = _Outline(process, path)
    yield lines(outline.rows(options.number("chars", CHARS)))


class _Outline:
    def __init__(self, process: Process, path: str) -> None:
        self.call, self.entries = process.call, entries_of(process.call.view)
        self.root = self.entries.places[
            path if self.call.is_folder(path) else self.call.page_path(path)
        ]

    def rows(self, budget: int) -> list[str]:
        """Level by level. Folders take turns, so that a large one cannot crowd out the rest."""
        entries = self.entries
        shown = {self.root: self._row(self.root)}
        left = budget - len(shown[self.root]) - 1
        unshown: dict[int, deque[int]] = {}
        level = [self.root]
        while level and left > 0:
            self.call.time_left()
            turns = deque((n, self._children(n)) for n in level if entries.ends[n] > n + 1)
            level = []
            while turns:
                parent, rest = turns.popleft()
                row = self._row(rest[0])
                more = MORE_CHARS + 2 * self._depth(rest[0])
                cost = len(row) + 1 + more * ((len(rest) > 1) - (parent in unshown))
                if cost <= left:
                    left -= cost
                    level.append(rest.popleft())
                    shown[level[-1]], unshown[parent] = row, rest
                    turns += [(parent, rest)] * bool(rest)
        rows = [((n, 1, 0), row) for n, row in shown.items()]
        rows += [
            ((entries.ends[n], 0, -n), f"{'  ' * self._depth(rest[0])}... {len(rest)} more")
            for n, rest in unshown.items()
            if rest
        ]
        return [row for _, row in sorted(rows)]

    def _children(self, n: int) -> deque[int]:
        """Folders first: each tells of many pages."""
        return deque(sorted(self.entries.children(n), key=lambda n: self.entries.pages[n] >= 0))

    def _depth(self, n: int) -> int:
        return int(self.entries.depths[n] - self.entries.depths[self.root])

    def _row(self, n: int) -> str:
        entries = self.entries
        name = "  " * self._depth(n) + (entries.paths[n] if n == self.root else entries.names[n])
        if entries.pages[n] >= 0:
            title = " ".join(self.call.view.page(entries.paths[n]).title.split())
            return f"{name}  {title[:TITLE_CHARS]}"
        count = int((entries.pages[n : entries.ends[n]] >= 0).sum())
        return f"{name.rstrip('/')}/  ({count} page{'s' * (count != 1)})"
