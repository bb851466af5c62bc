"""head and tail."""

import errno
import re
from collections.abc import Callable

from fsserver.shell.core.options import Options, number, parse
from fsserver.shell.core.process import Output, Process, collect, encode

OPTIONS = "n,lines= c,bytes= q,silent,quiet v,verbose z,zero-terminated"


def head(process: Process) -> Output:
    options, sign, count, end = _arguments(process, r"-([0-9]+)(c?)")

    def part(chunks: Output) -> Output:
        if sign == "-":
            data = process.collect(chunks)
            yield data[: _start_of_last(data, count, end)]
            return
        left = count
        while left and not process.stopped and (chunk := next(chunks, None)) is not None:
            cut, left = _end_of_first(chunk, left, end)
            yield chunk[:cut]

    return _each(process, options, part)


def tail(process: Process) -> Output:
    short = r"(?:-|(?=\+))(\+?[0-9]+)(c?)" if len(process.args) < 3 else "(?!)"
    options, sign, count, end = _arguments(process, short)

    def part(chunks: Output) -> Output:
        if sign == "+":
            left = max(count - 1, 0)
            while not process.stopped and (chunk := next(chunks, None)) is not None:
                cut, left = _end_of_first(chunk, left, end)
                yield chunk[cut:]
            return
        kept, fresh = b"", bytearray()
        for chunk in chunks:
            fresh += chunk
            process.keep(max(len(kept), len(fresh)))
            if len(fresh) > len(kept):
                kept, fresh = kept + fresh, bytearray()
                kept = collect([kept[_start_of_last(kept, count, end) :]])
        kept += fresh
        yield kept[_start_of_last(kept, count, end) :]

    return _each(process, options, part)


def _arguments(process: Process, short_form: str) -> tuple[Options, str, int, bytes]:
    """The options, the count's sign, the count, and what ends a line: nothing if bytes count."""
    args = process.args
    if args and (short := re.fullmatch(short_form, args[0])):
        args[0] = f"-{short[2] or 'n'}{short[1]}"
    options = parse(args, OPTIONS)
    unit = options.last("lines", "bytes") or "lines"
    text = options.value(unit, "10")
    count = number(text.removeprefix("-"), f"number of {unit}", units=True)
    end = b"\0" if "zero-terminated" in options else b"\n"
    return options, text[:1], count, end * (unit == "lines")


def _end_of_first(data: bytes, count: int, end: bytes) -> tuple[int, int]:
    """Where the first `count` units end, and how many of them the data lacks."""
    if not end:
        return count, max(count - len(data), 0)
    if (present := data.count(end)) < count:
        return len(data), count - present
    at = 0
    for _ in range(count):
        at = data.find(end, at) + 1
    return at, 0


def _start_of_last(data: bytes, count: int, end: bytes) -> int:
    if not end or not count:
        return max(len(data) - count, 0)
    at = len(data) - data.endswith(end)
    for _ in range(count):
        if (at := data.rfind(end, 0, at)) < 0:
            break
    return at + 1


def _each(process: Process, options: Options, part: Callable[[Output], Output]) -> Output:
    operands = options.operands or ["-"]
    wish = options.last("quiet", "verbose")
    headers, gap = wish == "verbose" if wish else len(operands) > 1, ""
    for typed in operands:
        chunks: Output = iter(())
        try:
            chunks = process.open(typed)
        except OSError as error:
            if error.errno != errno.EISDIR:
                process.warn(f"cannot open '{typed}' for reading: {error.strerror}")
                continue
            process.warn(f"error reading '{typed}': {error.strerror}")
        if headers:
            yield encode(f"{gap}==> {'standard input' if typed == '-' else typed} <==\n")
            gap = "\n"
        yield from part(chunks)
