"""tree."""

from fsserver.shell.commands.layout import version_key
from fsserver.shell.core import globs
from fsserver.shell.core.entries import entries_of
from fsserver.shell.core.options import Options, parse
from fsserver.shell.core.process import CommandError, Output, Process, lines

OPTIONS = """
a d f i F L= P= I= s h r v U n N l du prune matchdirs ignore-case noreport dirsfirst filesfirst
filelimit= charset= sort= gitignore
"""
UNICODE = ("├── ", "└── ", "│\xa0\xa0 ", "    ")
ASCII = ("|-- ", "`-- ", "|   ", "    ")


def tree(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    drawing = _Drawing(process, options)
    for typed in options.operands or ["."]:
        drawing.rows = []
        try:
            path = process.locate(typed)
            drawing.root(typed, drawing.entries.places[process.call.page_path(path) or path])
        except OSError as error:
            drawing.rows.append(f"{typed}  [error opening dir]")
            process.warn(f"{typed}: {error.strerror}", 2)
        yield lines(drawing.rows)
    if "noreport" not in options:
        folders, files = drawing.folders, drawing.files
        report = f"{folders} director{'y' if folders == 1 else 'ies'}"
        report += f", {files} file{'s' * (files != 1)}" * ("d" not in options)
        used = f"{drawing.amount(drawing.used)}{' bytes' * ('h' not in options)} used in "
        yield lines(["", used * ("du" in options) + report])


class _Drawing:
    def __init__(self, process: Process, options: Options) -> None:
        self.call, self.entries = process.call, entries_of(process.call.view)
        self.flags = {name for name, _ in options.given}
        self.deepest, self.most = options.number("L", 2**40), options.number("filelimit", 0)
        if not self.deepest:
            raise CommandError("Invalid level, must be greater than 0.")
        self.wanted, self.ignored = (
            globs.matcher(
                [glob.rstrip("/") for value in options.values(name) for glob in value.split("|")],
                fold="ignore-case" in options,
            )
            for name in "PI"
        )
        order = options.choice("sort", "name", "size", "version")
        self.order = "version" if "v" in options else order
        plain = options.value("charset", "utf").lower()[:3] != "utf"
        self.lines = ("",) * 4 if "i" in options else ASCII if plain else UNICODE
        self.rows: list[str] = []
        self.folders = self.files = self.used = 0

    def root(self, typed: str, n: int) -> None:
        if self.entries.pages[n] >= 0:
            self.rows.append(f"{typed}  [error opening dir]")
            self.files += 1
            return
        below, size = self._below(n, typed.rstrip("/"), 1, "P" not in self.flags)
        name = typed.rstrip("/") or "/" if "f" in self.flags else typed
        label = self._label(n, name, size)
        self.rows += [label + below[0]] if size < 0 else [label, *below]
        self.folders += bool(below)
        self.used += size

    def _below(self, parent: int, path: str, depth: int, free: bool) -> tuple[list[str], int]:
        """The rows under a folder, and its size. Files need not fit -P if `free`."""
        self.call.time_left()
        entries, flags = self.entries, self.flags
        branches: list[tuple[str, list[str]]] = []
        total = 4096
        children = self._children(parent, free) if depth <= self.deepest else []
        if self.most and len(children) > self.most:
            return [f"  [{len(children)} entries exceeds filelimit, not opening dir]"], -1
        for n in children:
            name, size, note = entries.names[n], int(entries.sizes[n]), ""
            rows: list[str] = []
            if entries.pages[n] < 0:
                fits = "matchdirs" in flags and bool(self.wanted(name))
                rows, size = self._below(n, f"{path}/{name}", depth + 1, "P" not in flags or fits)
                if size < 0:
                    note, rows, size = rows[0], [], 4096
                if "prune" in flags and not rows and not fits:
                    continue
            self.folders += int(entries.pages[n] < 0)
            self.files += int(entries.pages[n] >= 0)
            total += size
            label = self._label(n, f"{path}/{name}" if "f" in flags else name, size)
            branches.append((label + note, rows))
        drawn = []
        for n, (label, rows) in enumerate(branches, 1):
            last = n == len(branches)
            drawn += [self.lines[last] + label, *(self.lines[2 + last] + row for row in rows)]
        return drawn, total if "du" in flags else 4096

    def _children(self, parent: int, free: bool) -> list[int]:
        names, pages, flags = self.entries.names, self.entries.pages, self.flags
        found = [
            n
            for n in self.entries.children(parent)
            if ("a" in flags or names[n][0] != ".")
            and not self.ignored(names[n])
            and (pages[n] < 0 or ("d" not in flags and (free or self.wanted(names[n]))))
        ]
        if self.order == "size":
            found.sort(key=lambda n: -self.entries.sizes[n])
        if self.order == "version":
            found.sort(key=lambda n: version_key(names[n]))
        if "r" in flags:
            found.reverse()
        if flags & {"dirsfirst", "filesfirst"}:
            found.sort(key=lambda n: (pages[n] < 0) != ("dirsfirst" in flags))
        return found

    def _label(self, n: int, name: str, size: int) -> str:
        sized = f"[{self.amount(size)}]  " * bool(self.flags & {"s", "h", "du"})
        slash = "F" in self.flags and "d" not in self.flags and self.entries.pages[n] < 0
        return sized + name + "/" * bool(slash)

    def amount(self, size: int) -> str:
        if "h" not in self.flags:
            return f"{size:11d}"
        power = max(size.bit_length() - 1, 0) // 10
        value = size / 1024**power
        return f"{value:3.{int(value < 10)}f}{' KMGT'[power]}" if power else f"{size:4d}"
