"""wc."""

import errno
from collections.abc import Callable

import stringzilla

from fsserver.shell.commands.layout import columns
from fsserver.shell.core.options import parse
from fsserver.shell.core.process import PART, Output, Process, decode, encode, whole_lines

OPTIONS = "l,lines w,words m,chars c,bytes L,max-line-length files0-from="
COUNTERS: dict[str, Callable[[bytes], int]] = {
    "lines": lambda data: stringzilla.count(data, b"\n"),
    "words": lambda data: _words(data.decode(errors="ignore")),
    "chars": lambda data: len(data.decode(errors="ignore")),
    "bytes": len,
    "max-line-length": lambda data: max(map(columns, decode(data).replace("\r", "\n").split("\n"))),
}


def wc(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    kinds = [kind for kind in COUNTERS if kind in options] or ["lines", "words", "bytes"]
    operands, listed = options.operands, options.value("files0-from")
    if listed:
        operands = [name for name in decode(process.read(listed)).split("\0") if name]
    rows: list[tuple[list[int], str]] = []
    size, irregular = 0, False
    for typed in operands or ["-"] * (not listed):
        counts = [0] * len(kinds)
        try:
            chunks = process.open(typed)
        except OSError as error:
            process.warn(f"{typed}: {error.strerror}")
            if error.errno != errno.EISDIR:
                continue
            chunks, irregular = iter(()), True
        irregular |= process.is_stream(typed) and not (typed == "-" and process.stdin_is_file)
        for part in chunks if set(kinds) <= {"lines", "bytes"} else whole_lines(chunks):
            process.call.time_left()
            counts = _total(kinds, [counts, [COUNTERS[kind](part) for kind in kinds]])
            size += len(part) * (not irregular or not process.is_stream(typed))
        rows.append((counts, f" {typed}" if operands else ""))
    if len(operands) > 1:
        rows.append((_total(kinds, [counts for counts, _ in rows]), " total"))
    # GNU makes room for the sum of the files' sizes, and seven digits for what has no size.
    alone = (len(kinds) == 1 and len(operands) <= 1) or listed == "-"
    width = 1 if alone else max(len(str(size)), 7 * irregular)
    form = " ".join([f"%{width}d"] * len(kinds)) + "%s\n"
    yield encode("".join(form % (*counts, name) for counts, name in rows))


def _words(text: str) -> int:
    """In parts, since a list of all the words of a huge line would be many times its size."""
    count = 0
    for at in range(0, len(text), PART):
        count += len(text[at : at + PART].split())
        count -= at > 0 and text[at - 1 : at + 1].split() == [text[at - 1 : at + 1]]
    return count


def _total(kinds: list[str], rows: list[list[int]]) -> list[int]:
    by_kind = zip(kinds, [0] * len(kinds), *rows, strict=True)
    return [max(counts) if kind == "max-line-length" else sum(counts) for kind, *counts in by_kind]
