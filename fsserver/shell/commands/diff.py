"""diff. bashkit's cannot compare folders, and prints hunks that overlap."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from fsserver.shell.commands.diff_lines import Change, changes
from fsserver.shell.commands.layout import padded
from fsserver.shell.core import globs
from fsserver.shell.core.options import Options, parse
from fsserver.shell.core.process import CommandError, Output, Process, decode, encode, lines
from fsserver.shell.limits import LimitError

OPTIONS = """
u U= unified? q,brief s,report-identical-files r,recursive N,new-file x,exclude= i,ignore-case
w,ignore-all-space b,ignore-space-change Z,ignore-trailing-space B,ignore-blank-lines
strip-trailing-cr y,side-by-side W,width= suppress-common-lines label= color? a,text
"""
LINES = 400_000
"""Each takes some 200 bytes to compare."""
DATE = "1970-01-01 00:00:00.000000000 +0000"


def diff(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    options.choice("color", "never", "auto")
    if len(options.operands) != 2:
        raise CommandError("needs two paths. Usage: diff [OPTION]... OLD NEW")
    old, new = options.operands
    compare = _Comparison(process, options)
    inside = [process.listing(typed) is not None for typed in (old, new)]
    if inside == [True, False]:
        old = f"{old.rstrip('/')}/{new.rpartition('/')[2]}"
    if inside == [False, True]:
        new = f"{new.rstrip('/')}/{old.rpartition('/')[2]}"
    yield from compare.folders(old, new) if all(inside) else compare.files(old, new)


@dataclass(frozen=True)
class _Comparison:
    process: Process
    options: Options

    def folders(self, old: str, new: str) -> Output:
        options = self.options
        sides = [set(self.process.listing(typed) or ()) for typed in (old, new)]
        excluded = globs.matcher(options.values("exclude"))
        for name in sorted(name for name in sides[0] | sides[1] if not excluded(name)):
            a, b = (f"{typed.rstrip('/')}/{name}" for typed in (old, new))
            present = [name in side for side in sides]
            if not all(present) and "new-file" not in options:
                self.process.status = 1
                yield lines([f"Only in {old if present[0] else new}: {name}"])
            elif self.process.listing(a) is None and self.process.listing(b) is None:
                flags = [arg for arg in self.process.args if arg not in options.operands]
                yield from self.files(a, b, " ".join(["diff", *flags, a, b]))
            elif "recursive" in options:
                yield from self.folders(a, b)
            else:
                yield lines([f"Common subdirectories: {a} and {b}"])

    def files(self, old: str, new: str, title: str = "") -> Output:
        options = self.options
        a, b = (re.findall(rb"[^\n]*\n|[^\n]+", self._read(typed)) for typed in (old, new))
        unified = options.last("u", "U", "unified")
        around = options.number(unified, 3) if options.value(unified) else 3 * bool(unified)
        keys = self._keys(a), self._keys(b)
        if "brief" in options and "ignore-blank-lines" not in options:
            found = [(0, 0, 0, 0)] * (keys[0] != keys[1])
        else:
            found = changes(*keys, around, self.process.call.time_left)
        real = [
            (p, q, r, s)
            for p, q, r, s in found
            if "ignore-blank-lines" not in options
            or b"".join(keys[0][p:q] + keys[1][r:s]).strip(b"\n")
        ]
        self.process.status |= bool(real)
        if "brief" in options and real:
            yield lines([f"Files {old} and {new} differ"])
        elif "side-by-side" in options:
            yield from self._side_by_side(a, b, found)
        elif not real:
            if "report-identical-files" in options:
                yield lines([f"Files {old} and {new} are identical"])
        elif unified:
            labels = [*options.values("label"), "", ""]
            old, new = labels[0] or f"{old}\t{DATE}", labels[1] or f"{new}\t{DATE}"
            yield lines([title] * bool(title) + [f"--- {old}", f"+++ {new}"])
            yield from _unified(a, b, found, set(real), around)
        else:
            yield lines([title] * bool(title))
            for p, q, r, s in real:
                verb = "a" if p == q else "d" if r == s else "c"
                yield encode(f"{_span(p, q)}{verb}{_span(r, s)}\n") + _marked(b"< ", a[p:q])
                yield b"---\n" * (verb == "c") + _marked(b"> ", b[r:s])

    def _read(self, typed: str) -> bytes:
        try:
            text = self.process.read(typed)
        except CommandError:
            if "new-file" in self.options:
                return b""
            raise
        if text.count(b"\n") > LINES:
            raise LimitError(f"diff compares at most {LINES:,} lines.")
        return text

    def _keys(self, rows: list[bytes]) -> list[bytes]:
        """What is compared of each line."""
        for option, pattern, replacement in (
            ("strip-trailing-cr", rb"\r\n", b"\n"),
            ("ignore-all-space", rb"\s+", b""),
            ("ignore-space-change", rb"\s+", b" "),
        ):
            if option in self.options:
                rows = [re.sub(pattern, replacement, row) for row in rows]
        if self.options.last("ignore-space-change", "ignore-trailing-space"):
            rows = [row.rstrip() for row in rows]
        return [row.lower() for row in rows] if "ignore-case" in self.options else rows

    def _side_by_side(self, a: list[bytes], b: list[bytes], found: list[Change]) -> Output:
        width = min(self.options.number("width", 130), 1000)
        right = (width + 11) // 16 * 8
        half = max(min(right - 3, width - right), 0)

        def row(old: bytes, mark: str, new: bytes) -> str:
            first, second = (decode(side).removesuffix("\n")[:half] for side in (old, new))
            if mark:
                first = padded(first, (half + right - 1) // 2) + mark
            return padded(first, right) + second if second else first

        x = y = 0
        for p, q, r, s in [*found, (len(a), len(a), len(b), len(b))]:
            if "suppress-common-lines" not in self.options:
                for old, new in zip(a[x:p], b[y:r], strict=True):
                    yield lines([row(old, "", new)])
            for old, new in zip_longest(a[p:q], b[r:s], fillvalue=b""):
                yield lines([row(old, "|" if old and new else "<" if old else ">", new)])
            x, y = q, s


def _span(low: int, high: int) -> str:
    return f"{low + 1},{high}" if high - low > 1 else str(high)


def _marked(mark: bytes, rows: list[bytes]) -> bytes:
    text = b"".join(mark + row for row in rows)
    return text + b"\n\\ No newline at end of file\n" * (text[-1:] not in b"\n")


def _unified(
    a: list[bytes], b: list[bytes], found: list[Change], real: set[Change], around: int
) -> Output:
    hunks: list[list[Change]] = []
    for change in found:
        if hunks and change[0] - hunks[-1][-1][1] <= 2 * around:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    for hunk in filter(real.intersection, hunks):
        before, after = min(around, hunk[0][0]), min(around, len(a) - hunk[-1][1])
        sides = [(hunk[0][n] - before, hunk[-1][n + 1] + after) for n in (0, 2)]
        old, new = (
            str(high) if high - low == 1 else f"{low + (high > low)},{high - low}"
            for low, high in sides
        )
        yield encode(f"@@ -{old} +{new} @@\n")
        done = sides[0][0]
        for p, q, r, s in hunk:
            yield _marked(b" ", a[done:p]) + _marked(b"-", a[p:q]) + _marked(b"+", b[r:s])
            done = q
        yield _marked(b" ", a[done : sides[0][1]])
