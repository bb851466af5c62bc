"""rg --stats and --json. Both leave out timings, so that the output depends on the pages alone."""

import json
from collections import Counter
from itertools import islice

import numpy as np

from fsserver.shell.core.process import Output, Process, bounded, encode, lines
from fsserver.shell.grep.engine import Engine
from fsserver.shell.grep.printer import Printer
from fsserver.shell.grep.query import GrepQuery
from fsserver.shell.grep.sources import Sources
from fsserver.shell.grep.text import ScannedFiles
from fsserver.shell.limits import LimitError

SUBMATCHES = 100_000
LABELS = {
    "matches": "matches",
    "matched_lines": "matched lines",
    "searches_with_match": "files contained matches",
    "searches": "files searched",
    "bytes_printed": "bytes printed",
    "bytes_searched": "bytes searched",
}


def _message(kind: str, **data: object) -> bytes:
    message = {"type": kind, "data": data}
    return encode(json.dumps(message, ensure_ascii=False, separators=(",", ":")) + "\n")


def _text(data: bytes) -> dict[str, str]:
    return {"text": data.decode(errors="replace")}


def _tally(query: GrepQuery, files: ScannedFiles, hits: np.ndarray) -> Counter[str]:
    starts = files.text.starts
    matches = len(hits)
    if not query.invert:
        matches = sum(1 for line in files.text.lines(hits) for _ in query.pattern.spans(line))
    return Counter(
        searches=len(files.firsts),
        searches_with_match=len(np.unique(files.owners(hits))),
        bytes_searched=int((starts[files.lasts] - starts[files.firsts]).sum()),
        bytes_printed=0,
        matched_lines=len(hits),
        matches=matches,
    )


class Reporter(Engine):
    """An engine that counts all that it finds, and ends with the totals."""

    def __init__(self, process: Process, query: GrepQuery) -> None:
        super().__init__(process, query)
        self._totals = Counter(dict.fromkeys(LABELS, 0))
        if query.report == "json":
            self.printer = _JsonPrinter(process, query)

    @property
    def finished(self) -> bool:
        return self.matched and self.process.stopped

    def search(self, sources: Sources, operands: list[str] | None) -> Output:
        for chunk in super().search(sources, operands):
            self._totals["bytes_printed"] += len(chunk) * (self.query.mode == "lines")
            yield chunk
        if self.query.report == "json":
            yield _message("summary", stats=self._totals)
        else:
            yield lines(["", *(f"{self._totals[key]} {label}" for key, label in LABELS.items())])

    def _found(self, files: ScannedFiles, hits: np.ndarray) -> None:
        self._totals.update(_tally(self.query, files, hits))


class _JsonPrinter(Printer):
    def print(self, files: ScannedFiles, hits: np.ndarray, matching: np.ndarray) -> Output:
        owners = files.owners(hits)
        for n in np.unique(owners).tolist():
            if self.process.stopped:
                return
            file, own = files.part(slice(n, n + 1)), hits[slice(*owners.searchsorted((n, n + 1)))]
            marked = matching[slice(*matching.searchsorted((files.firsts[n], files.lasts[n])))]
            self.process.call.touched.update(file.pages(slice(None)))
            path = _text(encode(file.names(slice(None))[0]))
            printed = _message("begin", path=path)
            printed += b"".join(bounded(self._lines(file, path, own, set(marked.tolist()))))
            stats = {**_tally(self.query, file, own), "bytes_printed": len(printed)}
            yield printed + _message("end", path=path, binary_offset=None, stats=stats)

    def _lines(
        self, file: ScannedFiles, path: dict[str, str], hits: np.ndarray, marked: set[int]
    ) -> Output:
        rows = self._with_context(file, hits)
        first, starts = int(file.firsts[0]), file.text.starts
        for row, line in zip(rows.tolist(), file.text.lines(rows), strict=True):
            self.process.call.time_left()
            found = self.query.pattern.spans(line) if (row in marked) != self.query.invert else ()
            spans = list(islice(found, SUBMATCHES + 1))
            if len(spans) > SUBMATCHES:
                raise LimitError(f"a line has more than {SUBMATCHES:,} matches. Leave out --json.")
            yield _message(
                "match" if row in marked else "context",
                path=path,
                lines=_text(line + b"\n"),
                line_number=row - first + 1,
                absolute_offset=int(starts[row] - starts[first]),
                submatches=[{"match": _text(line[a:b]), "start": a, "end": b} for a, b in spans],
            )
