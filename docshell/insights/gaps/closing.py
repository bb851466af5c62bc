"""Whether the docs now answer a gap. In doubt it stays open.

It is closed when a page has the owner's answer, or when the docs have gained a paragraph with
every word of the question. Everyone who asked must be able to read that page, and nobody may have
asked again since.
"""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from msgspec import structs

from agent.chat.questions import Unanswered
from docshell.insights.gaps import insertion
from docshell.insights.gaps.changes import Change, Memory
from docshell.insights.gaps.dialects import paragraphs_of
from docshell.insights.gaps.intent import Intent, folded, intent, is_reversed
from fsserver.snapshot.index.terms import hashes, terms
from fsserver.snapshot.view import View
from store.chunk import plain
from store.format.head import LogEntry
from store.page import PUBLIC, allows

MAX_PAGES = 5
"""Read for one gap, to keep a report quick."""
MORE_WORDS = 3
"""An answer says more than its question."""
NO_ANSWER = re.compile(
    r"(?i)\b(?:todo|tbd|fixme|coming soon|undocumented|(?:not|to be)(?: yet)? (?:documented|covered"
    r"|described|written)|(?:does|do) ?n[o']t (?:yet )?(?:cover|describe|explain|say))\b"
)
WANTS_NUMBER = re.compile(
    r"(?i)\bhow (?:many|much|long|often|large|big)\b|\b(?:max|maximum|min|minimum|price|cost)\b"
    r"|\b(?:what|which)\b.*\b(?:port|version|limit|timeout|size)\b|多少|多久|いくら|いくつ"
)
REASON = re.compile(r"(?i)\b(?:because|since|due to|so that|cause[sd]?|reason)\b|因为|由于|ため")


@dataclass(frozen=True)
class Closed:
    why: str
    page: str | None = None


class Assertion(NamedTuple):
    """A sentence with its paragraph, or a heading with the paragraph under it."""

    text: str
    folded: str
    block: str


@dataclass
class Closer:
    view: View
    """Of all pages."""
    product: str
    log: Callable[[], Sequence[LogEntry]]
    memory: Memory
    learned: Memory = field(default_factory=Memory)
    """What the next report must know, since only this one could see it."""
    _read: dict[str, list[Assertion]] = field(default_factory=dict)

    def changes(self) -> list[Change]:
        """All of them, with those that have reached the docs marked as applied."""
        changes = []
        for change in self.memory.changes:
            if change.state in ("proposed", "approved") and is_in_docs(self.view, change):
                since = max(change.time, self.memory.looked)
                syncs = (e.time for e in self.log() if e.time >= since and change.page in e.changed)
                change = structs.replace(change, state="applied", applied=min(syncs, default=since))
                self.learned.changes.append(change)
            changes.append(change)
        return changes

    def closed(
        self, question: str, asked: Sequence[Unanswered], changes: Sequence[Change]
    ) -> Closed | None:
        """`asked` is newest first, and `changes` are those for this gap."""
        newest, groups = asked[0], {frozenset(one.groups) for one in asked}
        if (mark := self.memory.marks.get(newest.id)) in ("closed", "open"):
            return Closed("Marked as closed") if mark == "closed" else None
        for change in changes:
            was_before = newest.time <= change.time or newest.time < change.applied
            is_there = change.state == "applied" and is_in_docs(self.view, change)
            if is_there and was_before and self._all_read(groups, change.page):
                return Closed("Your answer is in the docs", change.page)
        # Whoever voted an answer down found its words in the docs, and was not helped by them.
        if mark == "covered" or any(one.reason == "thumbs down" for one in asked):
            return None
        pages = self._covering(question, groups)
        if not mark:
            was_there = pages and not self._are_new(pages, newest.time)
            mark = self.learned.marks[newest.id] = "covered" if was_there else "not covered"
        return Closed("New text covers it", pages[0]) if pages and mark != "covered" else None

    def _are_new(self, pages: list[str], since: str) -> bool:
        """A page that came when another went may only have moved."""
        syncs = [entry for entry in self.log() if entry.time > since]
        added = {path for entry in syncs for path in entry.added}
        return added.issuperset(pages) and not any(entry.removed for entry in syncs)

    def _covering(self, question: str, groups: Set[frozenset[str]]) -> list[str]:
        asked = intent(question, self.product)
        size = sum(1 if len(stem) > 1 else 0.5 for stem in asked.words)
        if size < 2 and not (size and asked.exact):
            return []
        paths = self._pages_with(" ".join(asked.words.values()))
        readable = (path for path in paths if self._all_read(groups, path))
        return [
            path for path in readable if _covers(self._statements(path, asked), question, asked)
        ]

    def _statements(self, path: str, asked: Intent) -> list[Assertion]:
        """Those that may have all the words. Analysing every one for every gap would take hours."""
        if path not in self._read:
            self._read[path] = list(_statements(_text(self.view, path)))
        found = self._read[path]
        for word in asked.words.values():
            start = word[: max(3, len(word) - 4)]
            found = [one for one in found if start in one.folded]
        return found

    def _pages_with(self, words: str) -> list[str]:
        """The first of the current pages that have all of them in one chunk."""
        index = self.view.snapshot.search_index.chunks
        wanted = {term for word in words.split() for term in terms(word)}
        rows, counts = np.unique(index.postings(hashes(wanted)).documents, return_counts=True)
        if not len(rows := rows[counts == len(wanted)]):
            return []
        places = np.flatnonzero(np.isin(index.rows, rows))
        pages = (self.view.snapshot.pages[n] for n in np.unique(index.pages.take(places)))
        return [page.path for page in pages if not page.archived][:MAX_PAGES]

    def _all_read(self, groups: Set[frozenset[str]], path: str) -> bool:
        return all(allows(self.view.page(path).access, own | {PUBLIC}) for own in groups)


def is_in_docs(view: View, change: Change) -> bool:
    if change.page not in view.numbers:
        return False
    if change.broken_link:
        return change.broken_link not in view.page(change.page).broken_links
    return insertion.says(_text(view, change.page), paragraphs_of(change.answer))


def _text(view: View, path: str) -> str:
    return bytes(view.read(path)).decode()


def _statements(page: str) -> Iterator[Assertion]:
    heading = ""
    for block in re.split(r"\n\n+", plain(page)):
        if block.startswith("#"):
            heading = block
            continue
        sentences = re.split(r"(?<=[.?!])\s+|(?<=[。？！])|\n(?=\s*[-*|])", block)
        for text in heading, *(one for one in sentences if not one.endswith(("?", "？"))):
            yield Assertion(text, folded(text), block)
        heading = ""


def _covers(statements: list[Assertion], question: str, asked: Intent) -> bool:
    for text, _, block in statements:
        said = intent(text, "")
        # An answer to "how many" has a number, and one to "why" a reason.
        if (
            asked.words.keys() <= said.words.keys()
            and not is_reversed(asked, said)
            and ("not" in said.kinds or "not" not in asked.kinds)
            and not NO_ANSWER.search(block)
            and (re.search(r"\d", block) or not WANTS_NUMBER.search(question))
            and (REASON.search(block) or "why" not in asked.kinds)
            and len(intent(block, "").words.keys() - asked.words.keys()) >= MORE_WORDS
        ):
            return True
    return False
