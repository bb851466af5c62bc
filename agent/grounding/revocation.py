"""Keeps a stored answer from serving a page that its owner can no longer see."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from agent.answer import Answer
from agent.docs import Docs, LineRange
from agent.grounding.check import CheckedText
from agent.grounding.words import is_function_word, phrase

WITHHELD = "This answer drew on a page that is no longer available, so it is not shown. Ask again."


def pages_drawn_on(written: str, checked: CheckedText, read: Iterable[LineRange]) -> set[str]:
    """Those that are cited, and each other one that has a written word which the cited ones lack.

    A model is shown a dozen pages for each question, and uses few of them.
    """
    evidence, cited = checked.evidence, {citation.file for citation in checked.citations}

    def words_in(file: str) -> set[str]:
        lines = (evidence.lines[file][n - 1] for n in evidence.read[file])
        return set(phrase(" ".join([file, evidence.pages[file].title, *lines])).split())

    said = {word for word in phrase(written).split() if not is_function_word(word)}
    said = said.difference(phrase(evidence.question).split(), *map(words_in, cited))
    # A page that changed or went while the model wrote can no longer be compared.
    unknown = {lines.file for lines in read} - evidence.read.keys()
    return cited | unknown | {file for file in evidence.read if said & words_in(file)}


async def visible(
    answers: Sequence[Answer], docs: Docs, revision: str | None = None
) -> list[Answer]:
    """The answers as the caller may see them now. Knowing the `revision` often saves a request."""
    view = ({revision}, sorted(docs.caller.groups))
    if all(not each.pages or (_revisions(each), each.groups) == view for each in answers):
        return list(answers)
    files = await docs.files()
    return [each if files.issuperset(each.pages) else _withheld(each, files) for each in answers]


def _revisions(answer: Answer) -> set[str | None]:
    return {answer.revision, *(step.revision for step in answer.steps)}


def _withheld(answer: Answer, files: set[str]) -> Answer:
    """A model may have copied the page into its text, its commands or a summary, cited or not."""
    return replace(
        answer,
        answer="\n\n".join(filter(None, [answer.notice, WITHHELD])),
        draft=WITHHELD,
        withheld=True,
        unsupported=[],
        citations=[c if c and c.file in files else None for c in answer.citations],
        steps=[],
        read=[run for run in answer.read if run.file in files],
        pages=[],
        summary=None,
    )
