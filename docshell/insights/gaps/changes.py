"""A proposed change to the docs, and what else the two servers tell each other about gaps."""

from typing import Literal

from msgspec import Struct, field

from agent.chat.questions import Unanswered
from store.page import Access

State = Literal["proposed", "approved", "rejected", "applied"]
Mark = Literal["covered", "not covered", "closed", "open"]
"""How the docs stood when a gap was first seen, or else the owner's word on it."""


class Wish(Struct, frozen=True, forbid_unknown_fields=True):
    """What the owner asks for: an answer to `question`, or a fix for `page`'s `broken_link`."""

    question: str = ""
    answer: str = ""
    broken_link: str = ""
    page: str = ""
    section: str | None = None
    """The anchor of the heading under which the answer goes."""
    link_to: str = ""
    replaces: str = ""
    """The id of an earlier proposal, which is then dropped."""


class PageSection(Struct, frozen=True):
    page: str
    section: str
    label: str


class Change(Struct, frozen=True, kw_only=True):
    id: str
    time: str
    state: State = "proposed"
    applied: str = ""
    """The earliest time at which the docs may have had it, once they do."""
    wording: str = ""
    """A digest of the question. Its text is not kept, since its asker may delete it."""
    answer: str = ""
    broken_link: str = ""
    page: str
    """The page that it changes."""
    place: PageSection
    """Where the answer goes, or where the link leads."""
    other_places: list[PageSection] = field(default_factory=list)
    access: Access
    readers: str
    repository: str
    file: str
    diff: str
    warnings: list[str] = field(default_factory=list)


class Memory(Struct):
    """What is kept between reports, beside the conversations."""

    changes: list[Change] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)
    """By the id of a gap's newest question."""
    looked: str = ""
    """When the last report was made."""


class Facts(Struct):
    """What the docs server needs for a report or a proposal, and does not have."""

    unanswered: list[Unanswered]
    memory: Memory = field(default_factory=Memory)
    wish: Wish = Wish()
