"""What a sentence adds to the question by way of names and numbers, and where that was read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from agent.grounding.evidence import Evidence, Statement
from agent.grounding.names import LOOKS_LIKE_CODE, names_in_prose, quotations_in
from agent.grounding.quantities import quantities
from agent.grounding.words import terms

LAST_WORD = re.compile(r"""\b(?:is|are|to) ["'*]*(\w+)["'*]*\.?$""")
"""A value with no mark of one, as in "the default is always"."""


@dataclass(frozen=True)
class Value:
    written: list[str]
    named: list[Statement]
    """Those that have one of its names."""
    counted: list[Statement]
    """Those that have one of its numbers."""
    is_number: bool
    is_bare: bool
    """Whether it is a plain word, for which no other check has looked."""
    question: str

    @classmethod
    def of(
        cls,
        sentence: str,
        names: Sequence[str],
        numbers: Sequence[tuple[str, list[Statement]]],
        evidence: Evidence,
    ) -> Self:
        """From all the sentence's names, and its numbers with their sources."""
        said = evidence.question.lower()
        quoted = [text.strip(" .,") for text in quotations_in(sentence) if len(text.split()) < 4]
        new = [one for one in dict.fromkeys([*names, *quoted]) if not _was_said(one, said)]
        numbers = [pair for pair in numbers if not _stands(pair[0].lower(), said)]
        named = [s for name in new for s in _naming(name, evidence.statements)]
        last = LAST_WORD.search(sentence)
        is_bare = bool(last and not new and not numbers and not _stands(last[1].lower(), said))
        if last and is_bare:
            new, stem = [last[1]], terms(last[1])
            named = [
                s
                for s in evidence.statements
                if _stands(last[1].lower(), s.text.lower()) or (stem and stem <= s.terms)
            ]
        return cls(
            [*new, *(written for written, _ in numbers)],
            named,
            [place for _, places in numbers for place in places],
            bool(numbers) and not new,
            is_bare,
            said,
        )

    def __bool__(self) -> bool:
        return bool(self.written)

    @property
    def places(self) -> list[Statement]:
        return self.counted + self.named

    def is_named_at(self, statement: Statement) -> bool:
        """Whether it has one of the names, or stands under or beside a line that does."""
        return statement in self.named or any(
            one.file == statement.file and one.text.lstrip("# ") in statement.around
            for one in self.named
        )

    def is_rival(self, other: Statement) -> bool:
        """Whether it has another value of the same kind, and this one does not stand beside it."""
        beside = f"{other.text}\n{other.around}"
        if any(_stands(one, beside) for one in self.written) or other in self.places:
            return False
        names = [] if self.is_number else names_in_prose(other.text)
        numbers = [] if self and not self.is_number else quantities(other.text)
        others = [*names, *(number.written for number in numbers if not number.spelt)]
        return any(not _stands(one.lower(), self.question) for one in others)


def _naming(name: str, statements: Sequence[Statement]) -> list[Statement]:
    """Docs often give a flag without its dashes, and a method without its object."""
    short = name.lstrip("-") if name[:2] == "--" else name.rpartition(".")[2]
    forms = name, f"`{short}`" if re.fullmatch(r"\w?[a-z]*", short) else short
    having = [s for s in statements if any(_stands(form, s.text) for form in forms)]
    return having or [s for s in statements if _stands(name.lower(), s.text.lower())]


def _was_said(name: str, said: str) -> bool:
    """A method that the user named is no news with its object before it."""
    last = name.rpartition(".")[2]
    return _stands((last if LOOKS_LIKE_CODE.search(last) else name).lower(), said)


def _stands(word: str, text: str) -> bool:
    """As a whole word."""
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.ASCII))
