"""Catches a sentence that repeats the question around a value which belongs to something else.

Asked for the port of a connector that does not exist, a weak model gives the nearest port that it
read. Every word of that sentence was read or asked, so only its value's surroundings give it away.
"""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from agent.grounding.evidence import Evidence, Statement
from agent.grounding.paraphrase import LOOSE, PROPER, wordings
from agent.grounding.values import Value
from agent.grounding.words import terms

ECHO, OWN_TERMS = 0.35, 3
"""An echo has this share of the question, by weight, and at most so many terms of its own."""
NEAR = 0.45
"""The share of the echoed words that must stand near the value."""
LEAD = 0.2
"""A place without the value that has this much more of them is where the answer stands."""
CLOSE = 0.55
"""With this share a place is worth pointing the model to."""
AROUND, IN_PAGE = 0.8, 0.25
"""What a word counts for beside a statement, and in its page's opening or other lines read."""
RAREST, LOOSELY = 5, 0.3
"""The most that a word weighs, and what is left of that for one that is often worded otherwise."""
TELLING = 4
"""The weight that must be lacking. In a handful of pages no word is so rare, and any may lack."""
ASKING = terms(
    """argument attribute call catch class command config configuration control decorator env
    environment exception field file flag function key let line long method name number option
    parameter property set setting stay time turn value var variable whole anyone anyway everyone
    everything few new someone"""
)
"""Words that ask for a kind of value. The docs give the value without them."""
ASKS_WHAT = re.compile(r"(?i)\b(?:which|what)\b")
WANTS_VALUE = re.compile(
    r"(?i)(?:^|[.,?] )(?:which|what(?! (?:is|are|do|does|happens|if)\b)"
    r"|how (?:many|much|often|long|large|big|soon))\b"
    r"(?!.* or (?:\S+ ){0,2}\S+\?)"
)
"""Unless it offers a choice, which is answered in its own words."""
RETIRED = re.compile(r"(?i)\b(?:(?:been|was|were) \W*removed|deprecated|no longer supported)\b")
FEWEST = 3
"""So many words of a question seldom meet in one line by chance."""
NO_VALUE = "what was asked for"


@dataclass(frozen=True)
class AskedWord:
    written: str
    wordings: list[frozenset[str]]
    weight: float
    is_name: bool

    def nearness(self, statement: Statement, evidence: Evidence) -> float:
        for worth, there in (
            (1, statement.terms),
            (AROUND, statement.around_terms),
            (IN_PAGE, evidence.terms_by_file[statement.file]),
            (IN_PAGE, evidence.opening_terms.get(statement.file, frozenset())),
        ):
            if any(wording <= there for wording in self.wordings):
                return worth
        return 0


class Echo:
    """The words of the question that a sentence repeats. False if it says much else, or less."""

    def __init__(self, own: Set[str], evidence: Evidence) -> None:
        """`own` are the terms of the sentence, without those of its value."""
        asked = _asked(evidence)
        self._evidence = evidence
        self._words = [word for word in asked if word.wordings[0] <= own]
        self._whole = sum(word.weight for word in self._words)
        self._added = own - terms(" ".join([evidence.question, *evidence.rarity]))
        self._warns = not own.isdisjoint(terms("removed deprecated longer"))
        self._repeats = self._whole >= ECHO * sum(word.weight for word in asked)

    def __bool__(self) -> bool:
        return bool(self._words) and self._repeats and len(self._added - ASKING) <= OWN_TERMS

    def doubts(self, value: Value, *, alone: bool, leads: bool) -> list[str]:
        """What the docs do not say of the value. The sentence may be `alone` in its answer."""
        told = [s.text for s in value.named if not s.text.startswith("#")]
        if told and all(map(RETIRED.search, told)) and not self._warns:
            return value.written
        if value.places:
            return self._lacking(value.places, filter(value.is_rival, self._evidence.statements))
        question = self._evidence.question
        if value.is_bare and alone and ASKS_WHAT.search(question):
            return value.written
        if value or not (alone or leads) or not self._evidence.statements:
            return []
        if alone and not self._added and WANTS_VALUE.search(question):
            return [NO_VALUE]
        # With no value at all, the docs must say what the question only asked.
        return self._lacking(self._evidence.statements, ())

    def closest(self, value: Value) -> Statement | None:
        """The statement with another value that has most of the words, if it has enough."""
        rivals = (s for s in self._evidence.statements if _is_prose(s) and value.is_rival(s))
        best = max(rivals, key=self._weight_at, default=None)
        return best if best and self._weight_at(best) >= CLOSE * self._whole else None

    def _lacking(self, places: Sequence[Statement], rivals: Iterable[Statement]) -> list[str]:
        best = max(places, key=self._weight_at)
        found, rival = self._weight_at(best), max(map(self._weight_at, rivals), default=0)
        nearness = [(word, word.nearness(best, self._evidence)) for word in self._words]
        fails = (
            self._whole - found > max(self._whole * (1 - NEAR), TELLING)
            or rival - found > max(self._whole * LEAD, 1)
            or any(map(self._is_unread_name, self._words))
        )
        return sorted(word.written for word, near in nearness if near < 1) if fails else []

    def _is_unread_name(self, word: AskedWord) -> bool:
        if not word.is_name or word.weight <= TELLING / 2:
            return False
        pages = self._evidence.pages.values()
        read = any(wording <= self._evidence.weights.keys() for wording in word.wordings)
        return not read and not any(word.written.lower() in page.text.lower() for page in pages)

    def _weight_at(self, statement: Statement) -> float:
        return sum(w.weight * w.nearness(statement, self._evidence) for w in self._words)


def overlooked(evidence: Evidence) -> Statement | None:
    """A line that has all the words of the question, so that "the docs do not say" is in doubt."""
    words = _asked(evidence)
    telling = (
        statement
        for statement in evidence.statements
        if _is_prose(statement) and not statement.text.startswith("#")
        if all(word.nearness(statement, evidence) == 1 for word in words)
    )
    return next(telling, None) if len(words) >= FEWEST else None


def _asked(evidence: Evidence) -> list[AskedWord]:
    cased = (one for one in evidence.asked if not (one.istitle() or one.isupper()))
    names = {name for question in cased for name in PROPER.findall(question)}
    loose = {word for question in evidence.asked for word in LOOSE.findall(question)} - names
    words = {
        terms(word): AskedWord(
            word,
            wordings(word),
            min(rarity, RAREST) * (LOOSELY if word in loose else 1),
            word in names,
        )
        for word, rarity in evidence.rarity.items()
        if terms(word) - ASKING
    }
    return list(words.values())


def _is_prose(statement: Statement) -> bool:
    """A line of an example shows a name without saying what it is for."""
    return bool(statement.file) and not re.search(r"[{}(),;=]\s*$|^\s{2,}\S+$", statement.text)
