"""cut. It streams, so that a `head` after it can stop the scan before it."""

import re

from fsserver.shell.commands.cat import joined
from fsserver.shell.core.options import parse
from fsserver.shell.core.process import CommandError, Output, Process, encode, whole_lines

OPTIONS = (
    "b,bytes= c,characters= f,fields= d,delimiter= s,only-delimited complement output-delimiter= n"
)
LAST = 2**40


def cut(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    kinds = [name for name, _ in options.given if name in ("bytes", "characters", "fields")]
    if len(kinds) != 1:
        raise CommandError("you must specify one list of bytes, characters, or fields")
    by_field, delimiter = kinds == ["fields"], encode(options.value("delimiter", "\t")) or b"\0"
    if len(delimiter) != 1 or (not by_field and options.last("delimiter", "only-delimited")):
        raise CommandError("the delimiter must be a single character, and goes with -f")
    spans = _spans(options.value(kinds[0]), "complement" in options)
    glue = encode(options.value("output-delimiter")) or delimiter * by_field
    whole = "only-delimited" not in options
    if len(glue) > 16:
        raise CommandError("the output delimiter is longer than 16 bytes")

    def fields(line: bytes) -> bytes:
        parts = line.split(delimiter)
        return glue.join([part for span in spans for part in parts[span]])

    for typed in options.operands or ["-"]:
        for part in whole_lines(joined(process, [typed])):
            lines = part.removesuffix(b"\n").split(b"\n")
            if by_field:
                kept = (line for line in lines if whole or delimiter in line)
                lines = [fields(line) if delimiter in line else line for line in kept]
            else:
                # GNU counts bytes for -c too.
                lines = [glue.join([line[s] for s in spans if line[s]]) for line in lines]
            yield b"\n".join([*lines, b""])


def _spans(text: str, complement: bool) -> list[slice]:
    bounds = []
    for item in re.split("[, ]", text, maxsplit=100):
        found = re.fullmatch("([0-9]{0,12})(-?)([0-9]{0,12})", item)
        if not found or not (found[1] or found[3]):
            raise CommandError(f"invalid list: '{text}'")
        low, high = int(found[1] or 1), int(found[3] or (LAST if found[2] else found[1]))
        if not 0 < low <= high:
            raise CommandError("positions are numbered from 1, and a range cannot decrease")
        bounds.append((low - 1, high))
    merged: list[int] = []
    for low, high in sorted(bounds):
        if merged and low < merged[-1]:
            merged[-1] = max(merged[-1], high)
        else:
            merged += [low, high]
    edges = [0, *merged, LAST] if complement else merged
    return [slice(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
