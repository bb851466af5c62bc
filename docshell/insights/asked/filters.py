"""Which questions the owner wants to see."""

import re
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints

from agent.answer import Status
from agent.chat.questions import IS_GAP, fold
from store.page import normal_path

DAY = 86_400
EPOCH = date(1970, 1, 1)
MAX_WORDS = 12

Short = Annotated[str, StringConstraints(max_length=2000)]


class Filters(BaseModel, frozen=True):
    q: Short = ""
    """Words that must all be in the question, or in its comment."""
    status: Status | Literal["gap"] | None = None
    vote: int | None = Field(None, ge=-1, le=1)
    since: date | None = None
    until: date | None = None
    """The last day, in UTC."""
    cited: Short = ""
    """A page, or a folder."""
    conversation: Short = ""

    def sql(self) -> tuple[str, list[Any]]:
        """A condition on `docshell_questions AS q`, and its values."""
        conditions: list[tuple[Any, ...]] = [("q.turn IS NOT NULL",)]
        if self.status:
            conditions.append((IS_GAP,) if self.status == "gap" else ("q.status = ?", self.status))
        if self.vote is not None:
            conditions.append(("q.vote = ?", self.vote))
        if self.since:
            conditions.append(("q.at >= ?", midnight(self.since)))
        if self.until:
            conditions.append(("q.at < ?", midnight(self.until) + DAY))
        if self.conversation:
            conditions.append(("q.conversation = ?", self.conversation))
        if self.cited:
            conditions.append(_citing(normal_path(self.cited)))
        if words := fold(self.q).split(maxsplit=MAX_WORDS):
            conditions.append(_holding(words))
        return " AND ".join(c[0] for c in conditions), [v for c in conditions for v in c[1:]]


def midnight(day: date) -> int:
    return (day - EPOCH).days * DAY


def _citing(path: str) -> tuple[Any, ...]:
    folder = path.rstrip("/") + "/"
    sql = "q.turn IN (SELECT turn FROM docshell_cited WHERE page = ? OR substr(page, 1, ?) = ?)"
    return sql, path, len(folder), folder


def _holding(words: list[str]) -> tuple[Any, ...]:
    each = " AND ".join(["(words LIKE ? ESCAPE '!' OR comment LIKE ? ESCAPE '!')"] * len(words))
    patterns = ["%" + re.sub(r"[!%_]", r"!\g<0>", word) + "%" for word in words]
    twice = [pattern for pattern in patterns for _ in range(2)]
    return f"q.turn IN (SELECT turn FROM docshell_texts WHERE {each})", *twice
