"""toc: a page's headings, with the lines and the anchor of each section."""

from collections.abc import Iterator

from fsserver.shell.core.call import heading_ranges
from fsserver.shell.core.options import parse
from fsserver.shell.core.process import CommandError, Output, Process, lines


def toc(process: Process) -> Output:
    options = parse(process.args, "L,d,depth=")
    deepest = options.number("depth", 6)
    for path, several in pages_named(process, options.operands):
        page = process.call.view.page(path)
        ranges = heading_ranges(page, process.call.read(path))
        rows = [
            f"{first}-{last}\t{'#' * heading.level} {heading.text}"
            + f"\t#{heading.anchor}" * bool(heading.anchor)
            for heading, (first, last) in zip(page.headings, ranges, strict=True)
            if heading.level <= deepest
        ]
        yield lines([f"==> {path} <=="] * several + rows)


def pages_named(process: Process, operands: list[str]) -> Iterator[tuple[str, bool]]:
    """The pages at or under each operand, and whether the output has to tell them apart."""
    if not operands:
        raise CommandError(f"no path. Usage: {process.name} PATH...")
    call = process.call
    for _, path in process.located(operands):
        if not call.is_folder(path):
            yield call.page_path(path), len(operands) > 1
            continue
        for n in call.view.span(path):
            if call.view.visible[n] and not process.stopped and call.time_left():
                yield call.view.snapshot.pages[n].path, True
