"""ls, as it prints when its output is not a terminal."""

import re
from collections.abc import Callable
from typing import Any

from fsserver.shell.commands import layout, metadata
from fsserver.shell.core import globs
from fsserver.shell.core.options import Options, parse
from fsserver.shell.core.process import Output, Process, encode, lines

OPTIONS = """
1 l g o G,no-group m C x a,all A,almost-all d,directory R,recursive F,classify p Q,quote-name
h,human-readable s,size S t X v U r,reverse sort= group-directories-first I,ignore= hide=
color? L,dereference H k N,literal c u w,width= time-style= full-time
"""
SORTS = {"S": "size", "t": "time", "X": "extension", "v": "version", "U": "none"}
DATES = {
    "": metadata.DATE, "long-iso": "1970-01-01 00:00", "iso": "1970-01-01 ",
    "full-iso": "1970-01-01 00:00:00.000000000 +0000",
}  # fmt: skip
Item = tuple[str, str]
"""A name as it is printed, and the absolute path."""


def ls(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    options.choice("color", "never", "auto", "no", "none")
    lister = _Lister(process, options)
    named = list(process.located(options.operands or ["."], "cannot access '{}'", 2))
    opens = "directory" not in options
    named = lister.sorted(sorted(named))
    files = [item for item in named if not (opens and process.call.is_folder(item[1]))]
    pending = [item for item in reversed(named) if opens and process.call.is_folder(item[1])]
    recursive, gap = "recursive" in options, "\n" * bool(files)
    yield lister.format(files, named)
    while pending and not process.stopped:
        process.call.time_left()
        name, path = pending.pop()
        items = lister.inside(path)
        title = f"{gap}{name}:\n" * (recursive or len(options.operands) > 1)
        yield encode(title + lister.total(items)) + lister.format(items, items)
        gap = "\n"
        if recursive:
            folders, prefix = process.call.view.folders, name.rstrip("/")
            pending += [
                (f"{prefix}/{child}", below)
                for child, below in reversed(items)
                if below in folders and child not in (".", "..")
            ]


class _Lister:
    def __init__(self, process: Process, options: Options) -> None:
        self.call, self.options = process.call, options
        self.dots = options.last("all", "almost-all")
        hidden = options.values("ignore") + options.values("hide") * (not self.dots)
        self.ignored = globs.matcher(hidden) if hidden else None
        self.long = bool(options.last("l", "g", "o", "full-time"))
        self.human = "human-readable" in options
        self.layout = "" if self.long else options.last("1", "m", "C", "x")
        self.order = options.choice("sort", *SORTS.values(), "name")
        self.order = SORTS.get(options.last(*SORTS), self.order)
        style = options.choice("time-style", *list(DATES)[1:])
        self.date = DATES["full-iso" if "full-time" in options else style]

    def inside(self, path: str) -> list[Item]:
        base = path.rstrip("/")
        items = [
            (name, f"{base}/{name}")
            for name in self.call.view.folders[path]
            if self.dots or name[0] != "."
        ]
        if self.dots == "all":
            items = sorted([(".", path), ("..", base.rpartition("/")[0] or "/"), *items])
        if self.ignored:
            items = [item for item in items if not self.ignored(item[0])]
        return self.sorted(items)

    def sorted(self, items: list[Item]) -> list[Item]:
        """The items come in order of name."""
        keys: dict[str, Callable[[Item], Any]] = {
            "size": lambda item: -self.call.size(item[1]),
            "extension": lambda item: item[0][item[0].rfind(".") :] * ("." in item[0]),
            "version": lambda item: layout.version_key(re.sub(r"(\.[A-Za-z]\w*)+$", "", item[0])),
        }
        if self.order in keys:
            items.sort(key=keys[self.order])
        if "reverse" in self.options:
            items.reverse()
        if "group-directories-first" in self.options:
            items.sort(key=lambda item: not self.call.is_folder(item[1]))
        return items

    def total(self, items: list[Item]) -> str:
        if not self.long and "size" not in self.options:
            return ""
        return f"total {self._room(sum(metadata.kilobytes(self.call.size(p)) for _, p in items))}\n"

    def _room(self, kilobytes: int) -> str:
        return metadata.human(kilobytes * 1024) if self.human else str(kilobytes)

    def format(self, items: list[Item], measured: list[Item]) -> bytes:
        """Columns are wide enough for all of `measured`."""
        quote = '"' * ("quote-name" in self.options)
        slash = "/" * bool(self.options.last("classify", "p"))
        rows = [quote + name + quote + slash * self.call.is_folder(path) for name, path in items]
        if items and (self.long or "size" in self.options):
            fields = {path: self._fields(path) for _, path in measured}
            widths = [max(map(len, column)) for column in zip(*fields.values(), strict=True)]
            form = "".join(f"%{width}s " for width in widths)
            rows = [form % fields[path] + row for row, (_, path) in zip(rows, items, strict=True)]
        width = self.options.number("width", 80) or 2**40
        if not rows or self.layout in ("", "1"):
            return lines(rows)
        if self.layout == "m":
            return lines(_commas(rows, width))
        return lines(_grid(rows, width, across=self.layout == "x"))

    def _fields(self, path: str) -> tuple[str, ...]:
        size, options, folders = self.call.size(path), self.options, self.call.view.folders
        room = (self._room(metadata.kilobytes(size)),) if "size" in options else ()
        if not self.long:
            return room
        links = 1
        if path in folders:
            links = 2 + sum(f"{path.rstrip('/')}/{name}" in folders for name in folders[path])
        owners = (metadata.OWNER,) * (2 - ("g" in options) - bool(options.last("o", "no-group")))
        shown = metadata.human(size) if self.human else str(size)
        return *room, metadata.mode(path in folders), str(links), *owners, shown, self.date


def _commas(names: list[str], width: int) -> list[str]:
    rows = [names[0]]
    for name in names[1:]:
        if len(rows[-1]) + len(name) + 2 < width:
            rows[-1] += ", " + name
        else:
            rows[-1] += ","
            rows.append(name)
    return rows


def _grid(names: list[str], width: int, across: bool) -> list[str]:
    for count in range(min(len(names), max(width // 3, 1), 100), 0, -1):
        height = -(-len(names) // count)
        columns = [
            names[n::count] if across else names[n * height : (n + 1) * height]
            for n in range(count)
        ]
        widths = [max(map(len, column)) + 2 for column in columns if column]
        if sum(widths) - 2 < width:
            break
    rows = []
    for n in range(height):
        row, at = "", 0
        for column, room in zip(columns, widths, strict=False):
            if n < len(column):
                done = layout.columns(row)
                tabs = at // 8 > (done + 1) // 8
                row = (layout.padded(row, at) if tabs else row + " " * (at - done)) + column[n]
                at += room
        rows.append(row)
    return rows
