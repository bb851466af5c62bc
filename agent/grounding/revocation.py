"""Keeps a stored answer from serving text that its reader can no longer read anywhere."""

from collections.abc import Sequence
from dataclasses import replace

from agent.answer import Answer, Citation, Quote
from agent.docs import Docs, LineRange, PageReply
from agent.grounding.citations import Citations, link, target
from agent.grounding.evidence import Evidence
from agent.grounding.quotes import sources_of, words
from agent.grounding.readable import Readable, comparable

WITHHELD = "This answer drew on a page that is no longer available, so it is not shown. Ask again."
EDITED = "This answer drew on text that has changed since, so it is not shown. Ask again."


async def visible(answers: Sequence[Answer], docs: Docs, revision: str) -> list[Answer]:
    """The answers as the caller may see them at the current `revision`."""
    view = ({revision}, sorted(docs.caller.groups))

    def stands(answer: Answer) -> bool:
        revisions = {answer.revision, *(step.revision for step in answer.steps)}
        has_read = answer.pages or answer.read or answer.quotes
        return not has_read or (revisions, answer.groups) == view

    if all(map(stands, answers)):
        return list(answers)
    readable, shown = Readable(docs, await docs.titles()), list[Answer]()
    for answer in answers:
        now = answer if stands(answer) else await _as_of_now(answer, readable)
        if now.summary and not set(withheld_among(shown)) <= set(now.summary.without):
            now = replace(now, summary=None)
        shown.append(now)
    return shown


def withheld_among(answers: Sequence[Answer]) -> tuple[int, ...]:
    return tuple(n for n, answer in enumerate(answers) if answer.withheld)


async def _as_of_now(answer: Answer, readable: Readable) -> Answer:
    citations = [one and await _followed(one, readable) for one in answer.citations]
    cited = list(filter(None, citations))
    files = readable.titles.keys()
    sources = sources_of(answer)
    now = replace(
        answer,
        citations=citations,
        read=[run for run in answer.read if run.file in files],
        changed=sorted({c.file for c in cited if readable.pages[c.file].digest != c.digest}),
    )
    lost = None if None in citations else [one for one in sources if not await readable.has(one)]
    if lost is None or _says(now, lost, sources, readable):
        return _withheld(now, edited=all(one.file in files for one in sources if one.file))
    if lost or not files >= {*answer.pages, *(run.file for run in answer.read)}:
        # A model may have copied a page's name or words into its commands.
        now = replace(now, steps=[step for step in now.steps if step.input == now.question])
    for old, new in zip(answer.citations, citations, strict=True):
        if old and new and old != new:
            text = now.answer.replace(link("", old.url)[1:], link("", new.url)[1:])
            draft = now.draft.replace(f"({target(old.range)})", f"({target(new.range)})")
            now = replace(now, answer=text, draft=draft)
    return now


def _says(answer: Answer, lost: list[Quote], sources: list[Quote], readable: Readable) -> bool:
    """Whether it has a word of the lost text that neither its question nor its other sources do."""
    if not all(quote.text for quote in lost):
        return True
    said = words(answer.draft) & words(" ".join(quote.text for quote in lost))
    kept = [quote.text for quote in set(sources) - set(lost)]
    pages = [readable.pages[one.file].text for one in answer.citations if one]
    return bool(said and said - words(" ".join([answer.question, *kept, *pages])))


async def _followed(citation: Citation, readable: Readable) -> Citation | None:
    """As it is while its page is there, or else on the page that has its lines now."""
    page = await readable.open(citation.file)
    if page and page.digest == citation.digest:
        return citation
    lines = [line for line in citation.text.split("\n") if comparable(line)]
    # A page that is renamed often gets a new heading too.
    lines = [line for line in lines if not line.startswith("#")] or lines
    if page:
        has_all = all([await readable.has(Quote(page.file, line)) for line in lines])
        return citation if has_all else None
    page = await readable.page_with(lines, citation.digest) if lines else None
    if not page:
        return None
    was = citation.range
    first, last = (was.first, was.last) if page.digest == was.digest else _span(page, lines)
    citations = Citations(Evidence([page], ()))
    citations.cite(LineRange(page.file, page.digest, first, last))
    return citations.made[0]


def _span(page: PageReply, lines: list[str]) -> tuple[int, int]:
    rows = [(n, comparable(row)) for n, row in enumerate(page.text.split("\n"), 1)]
    opening, closing = comparable(lines[0]), comparable(lines[-1])
    first = next((n for n, row in rows if row and (opening in row or opening.startswith(row))), 1)
    ends = (n for n, row in rows[first - 1 :] if row and (closing in row or closing.endswith(row)))
    return first, next(ends, len(rows))


def _withheld(answer: Answer, edited: bool) -> Answer:
    """A model may have copied the text into its answer, its commands or a summary."""
    sentence = EDITED if edited else WITHHELD
    return replace(
        answer,
        answer="\n\n".join(filter(None, [answer.notice, sentence])),
        draft=sentence,
        withheld=True,
        edited=edited,
        unsupported=[],
        steps=[],
        pages=[],
        quotes=[],
        summary=None,
    )
