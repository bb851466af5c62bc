"""Keeps a stored answer from serving a page that its owner can no longer see."""

from collections.abc import Sequence
from dataclasses import replace

from agent.answer import Answer
from agent.docs import Docs

WITHHELD = "This answer drew on a page that is no longer available, so it is not shown. Ask again."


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
    return {answer.revision, *(step["revision"] for step in answer.steps)}


def _withheld(answer: Answer, files: set[str]) -> Answer:
    """A model may have copied the page into its text, its commands or a summary, cited or not."""
    return replace(
        answer,
        answer="\n\n".join(filter(None, [answer.notice, WITHHELD])),
        draft=WITHHELD,
        withheld=True,
        citations=[c if c["file"] in files else {"unavailable": True} for c in answer.citations],
        steps=[],
        read=[run for run in answer.read if run["file"] in files],
        pages=[],
        summary=None,
    )
