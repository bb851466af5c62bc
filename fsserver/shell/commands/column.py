"""column. bashkit's measures bytes, and fills a line in another way."""

import re

from fsserver.shell import limits
from fsserver.shell.commands.cat import joined
from fsserver.shell.commands.layout import columns
from fsserver.shell.core.options import parse
from fsserver.shell.core.process import Output, Process, collect, decode, encode, lines, too_much

OPTIONS = "t,table s,separator= o,output-separator= c,output-width= x,fillrows"


def column(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    text = decode(process.collect(joined(process, options.operands or ["-"])))
    if len(text) > limits.COLLECTED_BYTES // 16:
        raise too_much()
    items = [line for line in text.split("\n") if line.strip()]
    if "table" in options:
        marks = re.escape(options.value("separator"))
        rows = [re.split(f"[{marks}]", item) if marks else item.split() for item in items]
        glue = options.value("output-separator", "  ")
        widths: dict[int, int] = {}
        for row in rows:
            for n, cell in enumerate(row):
                widths[n] = max(widths.get(n, 0), columns(cell))
        last = len(widths) - 1
        for row in rows:
            cells = enumerate(row + [""] * (len(widths) - len(row)))
            padded = (cell + " " * (widths[n] - columns(cell)) * (n < last) for n, cell in cells)
            yield collect(encode(glue * (n > 0) + cell) for n, cell in enumerate(padded)) + b"\n"
    elif items:
        room = (max(map(columns, items)) + 8) // 8 * 8
        count = max(min(options.number("output-width", 80), 1000) // room, 1)
        height = -(-len(items) // count)
        for n in range(height):
            row = items[n * count : (n + 1) * count] if "fillrows" in options else items[n::height]
            tabbed = (item + "\t" * (room // 8 - columns(item) // 8) for item in row[:-1])
            yield lines(["".join(tabbed) + row[-1]])
