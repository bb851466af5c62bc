"""search: ranked passages."""

from fsserver.search.search import search as rank
from fsserver.shell.core.options import parse
from fsserver.shell.core.process import CommandError, Output, Process, decode, lines
from store.errors import DocshellError

OPTIONS = "k,n,top= path= l,files-with-matches mode="


def search(process: Process) -> Output:
    options = parse(process.args, OPTIONS)
    operands = options.operands or [decode(process.read("-")).strip()]
    if not operands[0] or len(operands) > 2:
        raise CommandError(
            f'Usage: {process.name} [-k COUNT] [-l] "QUERY" [PATH]. Quote the query.'
        )
    query, typed = [*operands, options.value("path", ".")][:2]
    mode = options.choice("mode", "hybrid", "keyword", "vector") or "hybrid"
    process.call.count_search()
    try:
        path = process.locate(typed)
        receipt = rank(process.call.view, query, path, options.number("top", 8), mode)  # type: ignore[arg-type]
    except OSError as error:
        raise CommandError(f"{typed}: {error.strerror}") from None
    except DocshellError as error:
        raise CommandError(str(error)) from None
    if receipt.notice:
        process.warn(receipt.notice, None)
    process.status = int(not receipt.results)
    if "files-with-matches" in options:
        yield lines(dict.fromkeys(hit.file for hit in receipt.results))
        return
    for n, hit in enumerate(receipt.results):
        process.call.touched.add(hit.file)
        first, last = hit.lines.split(":")
        title = f"{hit.file}:{first}-{last}  {' > '.join(hit.trail)}"
        header = _numbered(hit.header.lines, hit.header.content) if hit.header else []
        yield lines([*[""] * (n > 0), title, *header, *_numbered(hit.lines, hit.content)])


def _numbered(span: str, content: str) -> list[str]:
    rows = enumerate(content.removesuffix("\n").split("\n"), int(span.split(":")[0]))
    return [f"{number}:{line}" for number, line in rows]
