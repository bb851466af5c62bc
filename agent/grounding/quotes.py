"""What an answer took from the docs, kept so that it can be withheld when that text goes."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from agent.answer import Answer, Citation, Quote
from agent.grounding.evidence import Evidence
from agent.grounding.reading import TurnReading
from agent.grounding.words import UNSPACED, terms

CITED = re.compile(r"(?:\[\d+)?\]\(/\S+#L\d+-L\d+\)")
TOKEN = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)")


def words(text: str) -> set[str]:
    """Those that say something. In a script without spaces, pairs of characters."""
    return set().union(*map(_run_words, CITED.sub(" ", text).casefold().split()))


@lru_cache(maxsize=1 << 15)
def _run_words(between_spaces: str) -> tuple[str, ...]:
    found: set[str] = set()
    for run, word in TOKEN.findall(between_spaces):
        if run:
            found |= terms(run)
        elif terms(word) or not word.isalpha():
            found.add(word)
    return tuple(found)


def quotes_in(
    draft: str,
    citations: Sequence[Citation],
    evidence: Evidence,
    reading: TurnReading,
    earlier: Sequence[Answer] = (),
) -> list[Quote]:
    """Each line that was read and has a written word which the cited lines lack.

    A model is shown a dozen pages for each question, and uses few of them. What it typed into its
    tools counts as written, since that is in the receipt.
    """
    typed = [step.input for step in reading.steps if step.tool != "check"]
    known = [evidence.question, *(citation.text for citation in citations)]
    said = words(" ".join([draft, *typed])) - words(" ".join(known))
    shown = [*_lines_read(evidence), *(quote for one in earlier for quote in sources_of(one))]
    quotes = list(dict.fromkeys(quote for quote in shown if _has_any(quote.text, said)))
    left = (said & words(draft)) - words(" ".join(quote.text for quote in quotes))
    names = left & words(" ".join([reading.map, *evidence.read]))
    # A page that changed or went while the model wrote can no longer be compared.
    whole = {lines.file for lines in reading.lines} - evidence.read.keys()
    for row in "\n".join(reading.output).split("\n"):
        if left & words(row):
            named = {row.partition(":")[0]} & reading.touched
            whole |= named or reading.touched
            names |= left & words(row) if row.startswith("/") else set()
    for answer in earlier:
        if left & words(answer.draft):
            whole |= {quote.file for quote in sources_of(answer) if not quote.text}
    return [
        *quotes,
        *(Quote("", name) for name in sorted(names)),
        *(Quote(file, "") for file in sorted(whole)),
    ]


def _has_any(text: str, wanted: set[str]) -> bool:
    """Most lines have none even as part of a word, and that is much quicker to find out."""
    folded = text.casefold()
    return any(word in folded for word in wanted) and not wanted.isdisjoint(words(text))


def sources_of(answer: Answer) -> list[Quote]:
    """Its quotes and its cited lines."""
    citations = list(filter(None, answer.citations))
    cited = [Quote(one.file, line) for one in citations for line in one.text.split("\n") if line]
    if answer.quotes is not None:
        return cited + answer.quotes
    # The first schema kept only the names of the pages.
    uncited = set(answer.pages) - {one.file for one in citations}
    return cited + [Quote(file, "") for file in sorted(uncited)]


def _lines_read(evidence: Evidence) -> Iterator[Quote]:
    for file, read in evidence.read.items():
        page, last = evidence.pages[file], max(read, default=0)
        yield Quote(file, page.title)
        # A passage comes under the headings above it.
        yield from (Quote(file, one.text) for one in page.headings if one.line <= last)
        yield from (Quote(file, evidence.lines[file][n - 1]) for n in sorted(read))
