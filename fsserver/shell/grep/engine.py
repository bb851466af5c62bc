"""Runs a query over files, a batch at a time, and stops as soon as nobody needs more."""

from collections.abc import Iterable

import numpy as np

from fsserver.shell.core.process import Output, Process, lines
from fsserver.shell.grep.printer import Printer
from fsserver.shell.grep.query import GrepQuery
from fsserver.shell.grep.scan import matching_lines
from fsserver.shell.grep.sources import Sources
from fsserver.shell.grep.text import NONE, ScannedFiles, ranges
from fsserver.shell.limits import LimitError

SPANS = 200_000
"""In one batch, whose matches are all kept until it is printed."""


class Engine:
    def __init__(self, process: Process, query: GrepQuery) -> None:
        self.process, self.query = process, query
        self.printer = Printer(process, query)
        self.matched = self.searched = False

    @property
    def finished(self) -> bool:
        return self.matched and (self.process.stopped or self.query.mode == "quiet")

    def search(self, sources: Sources, operands: list[str] | None) -> Output:
        """Also sets the exit status."""
        quiet = self.query.mode == "quiet"
        # The operands are gone through even when nobody reads: a missing one is still reported.
        for batches in sources.of(operands):
            while not self.finished and (files := next(batches, None)):
                yield from self._batch(files)
            if self.finished and quiet:
                break
        failed = sources.trouble and not (self.matched and quiet)
        self.process.status = 2 if failed else int(not self.matched)

    def _batch(self, files: ScannedFiles) -> Output:
        query = self.query
        self.process.call.time_left()
        self.searched = True
        hits = self._select(files)
        if len(hits) and len(files.text.nuls) and query.binary != "text":
            hits, report = self._without_binary(files, hits)
            yield report
        bounds = hits.searchsorted(files.firsts)
        counts = hits.searchsorted(files.lasts) - bounds
        shown = hits
        if query.most is not None:
            counts = np.minimum(counts, query.most)
            shown = hits[ranges(bounds, bounds + counts)]
        self._found(files, shown)
        by_absence = query.ripgrep and query.mode == "without-match"
        self.matched |= not counts.all() if by_absence else len(shown) > 0
        if query.mode == "lines":
            yield from self.printer.print(files, shown, hits)
        elif query.mode in ("with-matches", "without-match"):
            places = np.flatnonzero((counts > 0) == (query.mode == "with-matches"))
            yield lines(files.names(places), "\0" if query.null else "\n")
        elif query.mode != "quiet":
            yield self._counts(files, shown, counts)

    def _found(self, files: ScannedFiles, hits: np.ndarray) -> None:
        """Told of each batch's matching lines, for a subclass that counts them."""

    def _select(self, files: ScannedFiles) -> np.ndarray:
        query = self.query
        if query.multiline:
            hits = np.unique(np.concatenate([NONE, *map(np.array, self._spanned(files))]))
        else:
            hits = matching_lines(query.pattern, files)
        if not query.invert:
            return hits
        every = files.every_line()
        return np.delete(every, every.searchsorted(hits))

    def _without_binary(self, files: ScannedFiles, hits: np.ndarray) -> tuple[np.ndarray, bytes]:
        query, nuls, owners = self.query, files.first_nuls(), files.owners(hits)
        textual = hits[nuls[owners] < 0]
        if query.binary == "skip" or (query.ripgrep and files.walked):
            return textual, b""
        if query.mode != "lines":
            return hits, b""
        places = np.unique(owners[nuls[owners] >= 0])
        report = []
        for name, offset in zip(files.names(places), nuls[places].tolist(), strict=True):
            self.matched = True
            if query.ripgrep:
                note = f'binary file matches (found "\\0" byte around offset {offset})'
                report.append(f"{name}: " * query.names + note)
            else:
                self.process.warn(f"{name}: binary file matches", None)
        return textual, lines(report)

    def _spanned(self, files: ScannedFiles) -> Iterable[range]:
        """The lines of each match, when a match may cross lines."""
        starts = files.text.starts
        self.printer.spans = []
        for first, last in starts[np.column_stack([files.firsts, files.lasts])].tolist():
            for start, end in self.query.pattern.spans(files.text.data[first:last]):
                if first + start < last:
                    self.printer.spans.append((first + start, first + end))
                    if len(self.printer.spans) > SPANS:
                        raise LimitError(f"a match across lines is found over {SPANS:,} times.")
                    ends = (first + start, first + max(start, end - 1))
                    low, high = starts.searchsorted(ends, "right")
                    yield range(low - 1, high)

    def _counts(self, files: ScannedFiles, hits: np.ndarray, counts: np.ndarray) -> bytes:
        query = self.query
        if query.multiline and not query.invert:
            at = files.text.starts.searchsorted([start for start, _ in self.printer.spans], "right")
            counts = np.bincount(files.owners(at - 1), minlength=len(counts))
        elif query.mode == "count-matches" and not query.invert:
            each = [sum(1 for _ in query.pattern.spans(line)) for line in files.text.lines(hits)]
            counts = np.bincount(files.owners(hits), each, len(counts)).astype(int)
        places = np.arange(len(counts)) if query.zero_counts else np.flatnonzero(counts)
        if not query.names:
            return lines(map(str, counts[places].tolist()))
        mark = "\0" if query.null else ":"
        pairs = zip(files.names(places), counts[places].tolist(), strict=True)
        return lines([f"{name}{mark}{count}" for name, count in pairs])
