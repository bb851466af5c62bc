"""cat."""

import re

from fsserver.shell.core.options import parse
from fsserver.shell.core.process import Output, Process, whole_lines

OPTIONS = """
n,number b,number-nonblank s,squeeze-blank E,show-ends T,show-tabs v,show-nonprinting A,show-all
e t u
"""
_LOW = [chr(n) if 32 <= n < 127 else f"^{chr(n ^ 64)}" for n in range(128)]
VISIBLE = [chr(n) if chr(n) in "\t\n" else _LOW[n] for n in range(128)] + [f"M-{c}" for c in _LOW]


def cat(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    chunks = joined(process, options.operands or ["-"])
    if not options.given:
        yield from chunks
        return
    ends = options.last("show-ends", "show-all", "e")
    tabs = options.last("show-tabs", "show-all", "t")
    unprintable = options.last("show-nonprinting", "show-all", "e", "t")
    nonblank, squeeze = "number-nonblank" in options, "squeeze-blank" in options
    numbered, count, was_blank = nonblank or "number" in options, 0, False
    for part in whole_lines(chunks):
        if unprintable:
            part = part.decode("latin-1").translate(VISIBLE).encode()
        printed = []
        for found in re.finditer(rb"[^\n]*\n|[^\n]+", part.replace(b"\t", b"^I") if tabs else part):
            line, blank = found[0], found[0] == b"\n"
            if not (squeeze and blank and was_blank):
                if numbered and not (nonblank and blank):
                    count += 1
                    line = b"%6d\t%b" % (count, line)
                printed.append(line)
            was_blank = blank
        text = b"".join(printed)
        yield text.replace(b"\r\n", b"^M\n").replace(b"\n", b"$\n") if ends else text


def joined(process: Process, operands: list[str]) -> Output:
    for typed in operands:
        try:
            yield from process.stream(typed)
        except OSError as error:
            process.warn(f"{typed}: {error.strerror}")
