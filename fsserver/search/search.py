"""Search: a query in, a receipt out."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal

import numpy as np

from fsserver.search.conversation import Exchange, gist, in_full, recent, reliance
from fsserver.search.matches import matches
from fsserver.search.passages import Passage, Passages
from fsserver.search.query import weighted_terms
from fsserver.search.ranking import Meaning, rank
from fsserver.search.spelling import Spelling, spell
from fsserver.search.statistics import statistics
from fsserver.snapshot.index.terms import terms
from fsserver.snapshot.view import View
from store.errors import DocshellError, EmbeddingError
from store.page import normal_path

log = logging.getLogger(__name__)

DEFAULT_K = 8
MAX_K = 100
MAX_CHARS = 200_000
NAMED_WORDS = 5
MAX_QUERY = 4000
NOT_EMBEDDED = "Keyword results only: the first sync has not finished embedding."
EMBEDDER_DOWN = "Keyword results only: the embedding model is unavailable."
TOKENS_SPENT = "Keyword results only: today's limit on tokens has been reached."

Pay = Callable[[str], bool]
PAY: ContextVar[Pay] = ContextVar("pay", default=lambda text: True)
"""Is given the text that is about to go to an embedding endpoint, and says whether it may."""

Mode = Literal["hybrid", "keyword", "vector"]


@dataclass(frozen=True)
class Header:
    """The header of the table, or the opening fence of the code, in which a passage starts."""

    lines: str
    content: str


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
    trail: list[str]
    """The page's title, then the headings above the passage."""
    section: str
    """The lines of the innermost section that has the whole passage."""
    header: Header | None


@dataclass(frozen=True)
class Receipt:
    query: str
    revision: str
    results: list[Hit]
    semantic: bool
    """False when the vectors could not be used, or were not asked for."""
    notice: str | None
    """What a reader should know of this search, in plain sentences."""
    weak: bool
    """True when nothing matches well."""
    corrected: dict[str, str]
    """Each mistyped word, with the word that was searched for."""
    unknown: list[str]
    """The other words of the query that are in no page of the view."""
    rarity: dict[str, float]
    """How much each word of the query tells pages apart: its inverse document frequency.

    A follow-up with no subject of its own also has the words of the question that it leans on.
    """


def search(
    view: View,
    query: str,
    path: str = "/",
    k: int | None = None,
    mode: Mode = "hybrid",
    earlier: Sequence[Exchange] = (),
    chars: int | None = None,
) -> Receipt:
    """The best `k` passages at or under `path`, within `chars` characters if that is given.

    A smaller `k` gives the start of the same list.
    """
    query = query.encode(errors="replace").decode()
    if not query.strip():
        raise DocshellError("The query is empty. Give some words to search for.")
    if len(query) > MAX_QUERY:
        raise DocshellError(f"The query is over {MAX_QUERY} characters long. Shorten it.")
    for name, value in (("k", k), ("chars", chars)):
        if value is not None and value < 1:
            raise DocshellError(f"{name} must be at least 1, not {value}.")
    scope, spelling, earlier = _scope(view, path), spell(view, query), recent(earlier)
    # The query is embedded and compared with every vector while its keywords are scored.
    embedding = _threads().submit(_embedded, view, spelling.text, earlier, mode, PAY.get())
    keywords = mode != "vector" or embedding.result()[1] is not None
    ranking = rank(view, spelling, earlier, scope, lambda: embedding.result()[0], keywords)
    no_vectors = embedding.result()[1]

    found, passages = matches(view.snapshot, ranking), Passages(ranking.rarity)
    chosen = passages.within(found, min(chars, MAX_CHARS)) if chars else passages.sections(found)
    limit = min(k or (MAX_K if chars else DEFAULT_K), MAX_K)
    hits = [_hit(passage) for passage in islice(chosen, limit)]
    remarks = [no_vectors, *_remarks(spelling, ranking.weak, passages.too_long)]
    return Receipt(
        query=query,
        revision=view.snapshot.revision,
        results=hits,
        semantic=mode != "keyword" and not no_vectors,
        notice=" ".join(filter(None, remarks)) or None,
        weak=ranking.weak,
        corrected=spelling.corrected,
        unknown=spelling.unknown,
        rarity=_by_word(in_full(spelling.text, earlier), ranking.unweighted),
    )


@cache
def _threads() -> ThreadPoolExecutor:
    """More than can search at once, so that none waits behind a slow embedder."""
    return ThreadPoolExecutor(256, "query")


def _by_word(query: str, unweighted: dict[str, float]) -> dict[str, float]:
    rarity = {term: unweighted.get(term, 0) * n for term, n in weighted_terms(query).items()}
    worth = {
        word: [rarity.get(term, 0) for term in terms(word)] for word in re.findall(r"\w+", query)
    }
    return {word: round(max(found), 1) for word, found in worth.items() if any(found)}


def _scope(view: View, path: str) -> np.ndarray:
    """Which pages may be returned."""
    span = view.span(normal_path(path))
    scope = np.zeros_like(view.visible)
    scope[span.start : span.stop] = view.visible[span.start : span.stop]
    if not scope.any() and path.strip("/."):
        raise DocshellError(f"No page or folder at {path[:200]!r}. Search / for all the docs.")
    return scope


def _embedded(
    view: View, query: str, earlier: Sequence[Exchange], mode: Mode, pay: Pay
) -> tuple[Meaning | None, str | None]:
    """The query's meaning, or a notice of why it cannot be had."""
    if mode == "keyword":
        return None, None
    if not view.snapshot.semantic:
        return None, NOT_EMBEDDED
    before, model = gist(earlier), view.snapshot.embedding
    if model and model.base_url and not pay(query + before):
        return None, TOKENS_SPENT
    try:
        return _meaning(view, query, before, forced=mode == "vector"), None
    except EmbeddingError as error:
        log.warning("Searching by keyword alone. %s", error)
        return None, EMBEDDER_DOWN


def _meaning(view: View, query: str, before: str, *, forced: bool) -> Meaning | None:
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
    earlier = embedder.query(before) if before else None
    return Meaning.of(statistics(view).similarity(), vector, weight, earlier, reliance(query))


def _hit(passage: Passage) -> Hit:
    lines, page = passage.page, passage.page.page
    above = lines.above(passage.lines.first)
    anchor = above[-1].anchor if above and above[-1].line > 1 else ""
    return Hit(
        file=page.path,
        lines=str(passage.lines),
        score=round(passage.match.score, 4),
        content=lines.text(passage.lines),
        title=page.title,
        url=f"{page.url}#{anchor}" if page.url and anchor else page.url,
        trail=passage.trail,
        section=str(passage.section),
        header=Header(str(passage.header), lines.text(passage.header)) if passage.header else None,
    )


def _remarks(spelling: Spelling, weak: bool, too_long: str | None) -> Iterator[str]:
    if spelling.corrected:
        changes = (f'"{used}" instead of "{typed}"' for typed, used in spelling.corrected.items())
        yield f"Searched for {', '.join(changes)}."
    if weak:
        yield "Nothing matches well."
    if spelling.unknown:
        named = " or ".join(f'"{word[:60]}"' for word in spelling.unknown[:NAMED_WORDS])
        more = len(spelling.unknown) - NAMED_WORDS
        yield f"No page has {named}{f', or {more} more of the words' if more > 0 else ''}."
    if too_long:
        yield f"The best match, {too_long}, is a line too long to fit."
