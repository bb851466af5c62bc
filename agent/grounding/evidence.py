"""What a model has read, indexed so that its claims can be looked up in it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat, takewhile
from typing import NamedTuple

from agent.docs import Docs, LineRange, PageReply
from agent.grounding.links import LINK
from agent.grounding.quantities import Quantity, quantities, units_named
from agent.grounding.words import language, phrase, terms

NEARBY = 400
"""Characters before and after a statement within which its subject may be named."""
STATEMENT_END = re.compile(r"(?<=[a-z)`]{2}[.!?])\s+(?=[A-Z])|(?<=[。！？])")
ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
HEADING = re.compile(r"#+ ")
LIST_NUMBER = re.compile(r"^[\s>]*\d{1,2}[.)]\s")
SUBJECTS = re.compile(
    r"(?P<item>^[\s>]*)[-*+] \**`[^`]+`|(?P<flag>(?<![\w-])--[a-z][\w-]+)"
    r"|(?P<variable>\b[A-Z][A-Z\d]*_[A-Z\d_]+\b)"
)
"""Names of the kinds that docs describe one after another."""


@dataclass(frozen=True)
class Statement:
    """A line that was read, or one sentence of a long line."""

    file: str
    """Empty for text that stands in no page, such as what a command counted."""
    line: int
    text: str
    terms: frozenset[str]
    around: str
    """The page's path and title, the headings above, and its table's header or neighbours."""
    around_terms: frozenset[str]

    @cached_property
    def units(self) -> set[tuple[str, float]]:
        return units_named(f"{self.text}\n{self.around}")


async def current_pages(docs: Docs, read: Iterable[LineRange]) -> list[PageReply]:
    """The pages as they are now. One that is hidden or gone supports nothing."""
    return await docs.pages(lines.file for lines in read)


class Evidence:
    def __init__(
        self,
        pages: Iterable[PageReply],
        read: Iterable[LineRange],
        other: Sequence[str] = (),
        asked: Sequence[str] = (),
        answered: Sequence[str] = (),
        rarity: Mapping[str, float] | None = None,
    ) -> None:
        """`other` is what the model was shown besides pages.

        `asked` is what the user wrote, and ends with the question. `answered` has what earlier
        answers were found to support. `rarity` is that of the question's words in the docs.
        """
        self.pages = {page.file: page for page in pages}
        self.lines = {file: page.text.split("\n") for file, page in self.pages.items()}
        self.read: dict[str, set[int]] = {}
        """The numbers of the lines read, for each page that has not changed since."""
        for lines in read:
            if (page := self.pages.get(lines.file)) and page.digest == lines.digest:
                last = min(lines.last, len(self.lines[page.file]))
                self.read.setdefault(page.file, set()).update(range(lines.first, last + 1))
        self.rarity = rarity or {}
        self.other = "\n".join(other)
        self.conversation = "\n".join([*asked, *answered])
        self.asked = asked
        self.question = asked[-1] if asked else ""
        self.conversation_terms = terms(self.conversation)

    @cached_property
    def statements(self) -> list[Statement]:
        found = [statement for file in self.read for statement in self._statements(file)]
        loose = filter(str.strip, self.other.split("\n"))
        return found + [Statement("", 0, text, terms(text), "", frozenset()) for text in loose]

    @cached_property
    def weights(self) -> dict[str, float]:
        """Each term that was read. One that few statements have says more about which is meant."""
        counts = Counter(term for statement in self.statements for term in statement.terms)
        around = dict.fromkeys((t for s in self.statements for t in s.around_terms), 1)
        size = len(self.statements)
        return {term: math.log(1 + size / n) for term, n in (around | counts).items()}

    @cached_property
    def terms_by_file(self) -> dict[str, set[str]]:
        found = defaultdict[str, set[str]](set)
        for statement in self.statements:
            found[statement.file] |= statement.terms | statement.around_terms
        return found

    @cached_property
    def opening_terms(self) -> dict[str, frozenset[str]]:
        """Read or not, a page's first lines say what all of it is about."""
        return {file: terms(page.text[: 2 * NEARBY]) for file, page in self.pages.items()}

    @cached_property
    def quantities(self) -> list[tuple[Quantity, Statement]]:
        return [
            (quantity, statement)
            for statement in self.statements
            for quantity in quantities(statement.text)
        ]

    @cached_property
    def text(self) -> str:
        """All that was read or asked, in lower case, with the names and addresses of its pages."""
        lines = [self.lines[file][n - 1] for file, read in self.read.items() for n in sorted(read)]
        about = [
            "\n".join([file, self.pages[file].url, *self._trail(file, min(read, default=0))])
            for file, read in self.read.items()
        ]
        return ESCAPE.sub("", "\n".join([*lines, *about, self.other, self.conversation])).lower()

    @cached_property
    def phrase(self) -> str:
        return f" {phrase(LINK.sub(lambda link: link['label'], self.text))} "

    @cached_property
    def languages(self) -> set[str]:
        """Of the pages. A few stray lines in another language do not count."""
        texts = defaultdict(list)
        for statement in self.statements:
            texts[statement.file].append(statement.text)
        return {language(" ".join(text)[:1500]) for file, text in texts.items() if file}

    def fit(self, statement: Statement, about: Set[str]) -> float:
        """How much of a subject a statement has. A term that is only near it counts half."""
        near = (about & statement.around_terms) - statement.terms
        return self.weight(about & statement.terms) + self.weight(near) / 2

    def weight(self, some: Iterable[str]) -> float:
        return sum(map(self.weights.get, some, repeat(0.0)))

    def excerpt(self, statement: Statement) -> str:
        """It and what follows it, since a heading or a wrapped line says little alone."""
        at = self.statements.index(statement)
        following = takewhile(
            lambda s: s.file == statement.file and not s.text.startswith("#"),
            self.statements[at + 1 : at + 4],
        )
        return " ".join(s.text.strip() for s in (statement, *following))[:NEARBY]

    def _trail(self, file: str, line: int) -> list[str]:
        page, trail = self.pages[file], dict[int, str]()
        for heading in page.headings:
            if heading.line <= line:
                trail = {level: text for level, text in trail.items() if level < heading.level}
                trail[heading.level] = heading.text
        return [page.title, *trail.values()]

    def _statements(self, file: str) -> Iterator[Statement]:
        lines = self.lines[file]
        pieces = [
            Piece(n, text, terms(text), bool(HEADING.match(text)), _subjects(text))
            for n in sorted(self.read[file])
            for text in STATEMENT_END.split(_plain(lines[n - 1]))
            if text.strip()
        ]
        trail, trail_terms, header = "", frozenset[str](), 0
        for at, piece in enumerate(pieces):
            if not at or piece.line - pieces[at - 1].line > 2 or piece.text.startswith("#"):
                trail = "\n".join([file.rpartition(".")[0], *self._trail(file, piece.line)])
                trail_terms = terms(trail)
            if not piece.text.lstrip().startswith("|"):
                near = [*_within(pieces, at, -1), *_within(pieces, at, 1)]
            else:
                # The other rows of a table are about other things.
                header = header if at and "|" in pieces[at - 1].text else at
                near = [pieces[header]]
            around = "\n".join([trail, *[other.text for other in near]])
            around_terms = trail_terms.union(*[other.terms for other in near])
            yield Statement(file, piece.line, piece.text, piece.terms, around, around_terms)


class Piece(NamedTuple):
    line: int
    text: str
    terms: frozenset[str]
    is_heading: bool
    subjects: dict[str, tuple[str | None, str | None]]


def _plain(line: str) -> str:
    return LIST_NUMBER.sub("", ESCAPE.sub("", LINK.sub(r"\g<label>", line)))


def _within(pieces: list[Piece], at: int, step: int) -> Iterator[Piece]:
    """The neighbours on one side, as far as the section goes and was read.

    One that describes another option of the same kind says nothing about this one.
    """
    room, own = NEARBY, pieces[at].subjects
    while room > 0 and 0 <= at + step < len(pieces):
        last, piece = pieces[at], pieces[at + step]
        if abs(piece.line - last.line) > 3 or (piece if step > 0 else last).is_heading:
            return
        at += step
        room -= len(piece.text) + 10
        theirs = piece.subjects
        if not own or own.keys() & theirs.keys() or set(own.values()).isdisjoint(theirs.values()):
            yield piece


def _subjects(text: str) -> dict[str, tuple[str | None, str | None]]:
    """Each such name, with its kind. That of a list's item includes its depth."""
    return {found[0]: (found.lastgroup, found["item"]) for found in SUBJECTS.finditer(text)}
