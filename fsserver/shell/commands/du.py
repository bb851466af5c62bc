"""du, as on a disk with blocks of 4 kB."""

import numpy as np

from fsserver.shell.commands import metadata
from fsserver.shell.core import globs
from fsserver.shell.core.entries import entries_of
from fsserver.shell.core.options import parse
from fsserver.shell.core.process import Output, Process, lines

OPTIONS = (
    "a,all s,summarize c,total d,max-depth= h,human-readable k m b,bytes apparent-size exclude="
)


def du(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    entries, unit = entries_of(process.call.view), options.last("human-readable", "k", "m", "bytes")
    deepest = 0 if "summarize" in options else options.number("max-depth", 2**40)
    apparent = options.last("bytes", "apparent-size")
    sizes = entries.sizes if apparent else -(-entries.sizes // 4096) * 4096
    uncounted = np.ones(len(sizes), bool)
    if "exclude" in options:
        excluded = globs.matcher(options.values("exclude"))
        for n, name in enumerate(entries.names):
            if excluded(name):
                uncounted[n : entries.ends[n]] = False

    def row(size: int, name: str) -> str:
        scale = {"m": 2**20, "bytes": 1}.get(unit, 1024)
        return f"{metadata.human(size) if unit == 'human-readable' else -(-size // scale)}\t{name}"

    total = 0
    for typed, path in process.located(options.operands or ["."], "cannot access '{}'"):
        if (root := entries.places.get(path)) is None:
            yield lines([row(process.call.size(path), typed)])
            continue
        under = slice(root, entries.ends[root])
        sums = np.append(0, np.cumsum(sizes[under] * uncounted[under]))
        listed = (entries.pages[under] < 0) | ("all" in options)
        listed[0] = True
        listed &= uncounted[under] & (entries.depths[under] <= entries.depths[root] + deepest)
        places = entries.depth_first((np.flatnonzero(listed) + root).tolist())
        yield lines(
            row(int(sums[entries.ends[n] - root] - sums[n - root]), name)
            for n, name in zip(places, entries.shown(places, root, typed), strict=True)
        )
        uncounted[under] = False
        total += int(sums[-1])
    yield lines([row(total, "total")] * ("total" in options))
