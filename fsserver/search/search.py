"""Search: a query in, a receipt out."""

import logging
import posixpath
from bisect import bisect_right
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from typing import Literal

import numpy as np

from fsserver.search.ranking import Meaning, rank
from fsserver.snapshot.view import View
from store.errors import DocshellError, EmbeddingError

log = logging.getLogger(__name__)

MAX_K = 100
MAX_QUERY = 4000
NOT_EMBEDDED = "Keyword results only: the first sync has not finished embedding."
EMBEDDER_DOWN = "Keyword results only: the embedding model is unavailable."

Mode = Literal["hybrid", "keyword", "vector"]


@dataclass(frozen=True)
class Hit:
    file: str
    lines: str
    """The first and the last, as "45:52"."""
    score: float
    content: str
    """Exactly what `sed -n 45,52p FILE` prints."""
    title: str
    url: str


@dataclass(frozen=True)
class Receipt:
    query: str
    revision: str
    results: list[Hit]
    semantic: bool
    """False when the vectors could not be used, or were not asked for."""
    notice: str | None


def search(view: View, query: str, path: str = "/", k: int = 8, mode: Mode = "hybrid") -> Receipt:
    """The best `k` passages at or under `path`. A smaller `k` gives the start of the same list."""
    query = query.encode(errors="replace").decode()
    if not query.strip():
        raise DocshellError("The query is empty. Give some words to search for.")
    if len(query) > MAX_QUERY:
        raise DocshellError(f"The query is over {MAX_QUERY} characters long. Shorten it.")
    if k < 1:
        raise DocshellError(f"k must be at least 1, not {k}.")
    scope = _scope(view, path)
    # The query is embedded while its keywords are scored.
    with ThreadPoolExecutor(1, "query") as pool:
        embedding = pool.submit(_embedded, view, query, mode)
        keywords = mode != "vector" or embedding.result()[1] is not None
        ranked = rank(view, query, scope, lambda: embedding.result()[0], keywords)
    notice = embedding.result()[1]
    hits = list(islice(_hits(view, ranked), min(k, MAX_K)))
    return Receipt(query, view.snapshot.revision, hits, mode != "keyword" and not notice, notice)


def _scope(view: View, path: str) -> np.ndarray:
    """Which pages may be returned."""
    span = view.span(posixpath.normpath("/" + path.lstrip("/")))
    scope = np.zeros_like(view.visible)
    scope[span.start : span.stop] = view.visible[span.start : span.stop]
    if not scope.any() and path.strip("/."):
        raise DocshellError(f"No page or folder at {path[:200]!r}. Search / for all the docs.")
    return scope


def _embedded(view: View, query: str, mode: Mode) -> tuple[Meaning | None, str | None]:
    """The query's meaning, or a notice of why it cannot be had."""
    if mode == "keyword":
        return None, None
    if not view.snapshot.semantic:
        return None, NOT_EMBEDDED
    try:
        return _meaning(view, query, forced=mode == "vector"), None
    except EmbeddingError as error:
        log.warning("Searching by keyword alone. %s", error)
        return None, EMBEDDER_DOWN


def _meaning(view: View, query: str, *, forced: bool) -> Meaning | None:
    embedder, index = view.snapshot.embedder, view.snapshot.search_index.chunks
    weight = embedder and index.segments and (1.0 if forced else embedder.reads(query))
    if not embedder or not weight:
        return None
    vector = embedder.query(query)
    if len(vector) != index.dimensions:
        raise EmbeddingError(
            f"The model now returns {len(vector)} dimensions, but the store holds "
            f"{index.dimensions}. Run `docshell sync --rebuild`."
        )
    return Meaning(vector, weight)


def _hits(view: View, ranked: Iterator[tuple[int, float]]) -> Iterator[Hit]:
    """Each chunk as whole lines, without blank ones at its edges. No line is given twice."""
    snapshot = view.snapshot
    text, layout = snapshot.text, snapshot.layout
    given: list[tuple[int, int]] = []
    for place, score in ranked:
        n = layout.pages[place]
        page, top, bottom = snapshot.pages[n], int(snapshot.starts[n]), int(snapshot.ends[n])
        start, end = int(layout.starts[place]), int(layout.ends[place])
        chunk = text[start:end]
        start, end = end - len(chunk.lstrip()), start + len(chunk.rstrip())
        if start >= end or any(low <= start and end <= high for low, high in given):
            continue
        start = text.rfind(b"\n", top, start) + 1 or top
        end = text.find(b"\n", end, bottom) + 1 or bottom
        given.append((start, end))
        first = text.count(b"\n", top, start) + 1
        last = first + text.count(b"\n", start, end - 1)
        above = page.headings[: bisect_right(page.headings, first, key=attrgetter("line"))]
        anchor = above[-1].anchor if above and above[-1].line > 1 else ""
        url = f"{page.url}#{anchor}" if page.url and anchor else page.url
        content = text[start:end].decode()
        yield Hit(page.path, f"{first}:{last}", round(score, 4), content, page.title, url)
