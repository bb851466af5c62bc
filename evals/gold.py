"""Turns the gold paths of a question file into paths of the view."""

import posixpath
import unicodedata
from collections.abc import Iterable, Sequence

from evals.questions import Question
from store.errors import DocshellError


def place_gold(
    questions: Sequence[Question], paths: Iterable[str], mounts: Sequence[str]
) -> tuple[list[Question], list[str]]:
    """The questions with full gold paths, and the gold paths that name no page.

    Those stay in their questions: leaving a question out would raise the score when a page is lost.
    """
    known = {normal(path): path for path in paths}
    found: dict[str, list[str]] = {}
    for gold in dict.fromkeys(gold for question in questions for gold in question.gold):
        mounted = (normal(f"{mount}/{gold}") for mount in mounts)
        tried = [normal(gold)] if normal(gold) in known else mounted
        found[gold] = [known[path] for path in tried if path in known]
    missing = [gold for gold, pages in found.items() if not pages]
    if missing and len(missing) == len(found):
        name = "/" + posixpath.basename(normal(missing[0]))
        alike = next((f", but {path} is" for path in known if path.endswith(name)), "")
        raise DocshellError(
            f"No gold page is in the docs: {missing[0]} is not there{alike}. Sync the folder"
            " that the gold paths start from, and pass --as for pages that are not public."
        )
    placed = [
        question.model_copy(
            update={"gold": tuple(path for g in question.gold for path in found[g] or [normal(g)])}
        )
        for question in questions
    ]
    return placed, missing


def normal(path: str) -> str:
    path = unicodedata.normalize("NFC", path).replace("\\", "/")
    return posixpath.normpath("/" + path.lstrip("/"))
