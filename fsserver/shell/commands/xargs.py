"""xargs."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from fsserver.shell.core.options import Options, parse, unescape
from fsserver.shell.core.process import CommandError, Output, Process, decode, encode

OPTIONS = """
0,null d,delimiter= a,arg-file= I= i,replace? n,max-args= L,max-lines= r,no-run-if-empty
P,max-procs= t,verbose
"""
LINE_BYTES = 128 * 1024
"""GNU's size for one command line. It decides how often `wc` prints a total."""
WORD = r"""(?:[^\s'"\\]++|'[^'\n]*+'|"[^"\n]*+"|\\.)++"""


def xargs(process: Process) -> Output:
    options = parse(process.args, OPTIONS, in_order=True)
    argv = options.operands or ["echo"]
    mark = options.value("I") or (options.value("replace") or "{}") * ("replace" in options)
    text = decode(process.read(options.value("arg-file", "-")))
    rows = _rows(process, options, text, whole=bool(mark))
    commands: Iterable[list[str]]
    if mark:
        commands = (filled(argv, mark, item) for row in rows for item in row)
    elif count := options.number("max-lines", 0):
        commands = (argv + each for each in _by_lines(rows, count))
    else:
        items = (item for row in rows for item in row)
        commands = (argv + each for each in batches(argv, items, options.number("max-args", 0)))
    ran = False
    for command in commands:
        ran = True
        yield from _run(process, options, command)
        if process.status not in (0, 123):
            return
    if not (ran or mark or process.status) and "no-run-if-empty" not in options:
        yield from _run(process, options, argv)


def batches(argv: list[str], items: Iterable[str], most: int = 0) -> Iterator[list[str]]:
    batch: list[str] = []
    room = left = LINE_BYTES - sum(len(encode(arg)) + 1 for arg in argv)
    for item in items:
        size = len(encode(item)) + 1
        if batch and (size > left or len(batch) == most):
            yield batch
            batch, left = [], room
        batch.append(item)
        left -= size
    if batch:
        yield batch


def filled(argv: list[str], mark: str, item: str) -> list[str]:
    if sum(arg.count(mark) for arg in argv) * len(item) > 8 * LINE_BYTES:
        raise CommandError("argument list too long")
    return [arg.replace(mark, item) for arg in argv]


def _by_lines(rows: Iterator[list[str]], count: int) -> Iterator[list[str]]:
    while items := [item for row in islice(rows, min(count, LINE_BYTES)) for item in row]:
        if len(items) >= LINE_BYTES:
            raise CommandError("argument list too long")
        yield items


def _run(process: Process, options: Options, argv: list[str]) -> Output:
    if "verbose" in options:
        process.report(encode(" ".join(argv) + "\n"))
    child = process.child(argv)
    yield from process.relay(child)
    if child.status:
        process.status = {126: 126, 127: 127, 255: 124}.get(child.status, 123)


def _rows(process: Process, options: Options, text: str, whole: bool) -> Iterator[list[str]]:
    """The items of each line. With `whole`, blanks do not part them."""
    end = "\0" if "null" in options else unescape(options.value("delimiter"))
    if len(end) > 1:
        raise CommandError(f"invalid input delimiter '{end}': it must be one character")
    for found in re.finditer("([^{0}]*){0}|([^{0}]+)".format(re.escape(end or "\n")), text):
        line = found[1] or found[2] or ""
        process.call.time_left()
        if len(line) > 8 * LINE_BYTES:
            raise CommandError("argument line too long")
        if end:
            yield [line]
        elif not re.search(r"""['"\\]""", line):
            if words := re.findall(r"[^ \t].*" if whole else r"[^ \t]+", line):
                yield words
        elif re.search("['\"]", re.sub(WORD, "", line, flags=re.A)):
            # What came before still runs, as in GNU.
            process.warn("unmatched quote; by default quotes are special unless you use -0")
            return
        else:
            words = [line.lstrip(" \t")] if whole else re.findall(WORD, line, re.A)
            yield [re.sub(r"""'([^']*)'|"([^"]*)"|\\(.)""", r"\1\2\3", word) for word in words]
