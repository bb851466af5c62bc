"""Catches a sentence that has the docs' words, but adds a "not" or drops one. English only."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from agent.grounding.evidence import Statement
from agent.grounding.words import terms

CLAUSE_END = re.compile(
    r"(?i)[;:()]\s|\s\(|,\s|\s(?=(?:but|because|since|so|while|whereas|which|if|when|unless)\s)"
)
NOT = re.compile(r"(?i)(?:\b(?:not|cannot|never|no longer)|n['’]t)\b(?! (?:only|just|all)\b)")
NEGATIVE = re.compile(
    r"(?i)\b(?:no|none|non|nothing|neither|nor|without|only|except|unless|until|instead|rather|off"
    r"|unable|false|(?:avoid|prevent|disabl|fail|lack|stop|ignor|exclud|remov|skip)\w*)\b"
)
"""Words that may stand for a "not"."""
HEDGE = re.compile(r"(?i)\b(?:if|when|whether|may|might|necessarily|always)\b")
FILLERS = terms("currently actually directly automatically explicitly")
NUMBER = re.compile(r"\d+(?:\.\d+)*")
REACH = 3
"""The words after a "not" among which what it denies must stand."""
SAME, RELATED = 0.75, 0.5
"""The share of a clause's terms with which another says the same thing, or may back it."""
FEWEST = 3


@dataclass(frozen=True)
class Clause:
    terms: frozenset[str]
    denied: frozenset[str]
    """The terms of the first word after its "not"."""
    is_negative: bool
    is_plain: bool
    """Whether it is a plain yes or a plain no."""

    def share_in(self, other: "Clause") -> float:
        return len(self.terms & other.terms) / len(self.terms)


def contradiction(sentence: str, statements: Sequence[Statement]) -> Statement | None:
    """The statement that says the opposite of one of its clauses, if none says the same."""
    for own in _clauses(sentence):
        if not own.is_plain or len(own.terms) < FEWEST:
            continue
        related = [
            (clause, statement)
            for statement in statements
            if len(own.terms & statement.terms) >= RELATED * len(own.terms)
            for clause in _clauses(statement.text)
        ]
        for theirs, statement in related:
            word = own.denied or theirs.denied
            is_opposite = theirs.is_plain and bool(own.denied) != bool(theirs.denied)
            if not is_opposite or not word <= own.terms & theirs.terms:
                continue
            if own.share_in(theirs) >= SAME and not any(_backs(c, own, word) for c, _ in related):
                return statement
    return None


def _backs(theirs: Clause, own: Clause, word: frozenset[str]) -> bool:
    """A denial may be worded in many ways. An affirmation needs the word itself, not denied."""
    if own.denied:
        return theirs.is_negative and own.share_in(theirs) >= RELATED
    return not theirs.denied and word <= theirs.terms and own.share_in(theirs) >= RELATED


@lru_cache(4096)
def _clauses(text: str) -> tuple[Clause, ...]:
    if text.rstrip(" *").endswith("?") or text.startswith("#"):
        return ()
    return tuple(map(_clause, CLAUSE_END.split(text)))


def _clause(text: str) -> Clause:
    before, *after = NOT.split(text)
    words = " ".join(after).split()[:REACH]
    denied = next(filter(None, (terms(word) - FILLERS for word in words)), frozenset())
    negative = NEGATIVE.search(text)
    is_plain = len(after) == bool(denied) and not (negative or HEDGE.search(text))
    said = terms(" ".join([before, *after])).union(NUMBER.findall(text))
    return Clause(said - FILLERS, denied, bool(after or negative), is_plain)
