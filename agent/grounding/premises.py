"""Catches an answer that confirms a number which the user only guessed. English only.

A user's own number needs no source: "set it to 45". But asked "is the limit 45?", a weak model
says yes, whatever it has read.
"""

import re
from collections.abc import Sequence, Set

from agent.grounding import defaults
from agent.grounding.evidence import Evidence, Statement
from agent.grounding.polarity import HEDGE, NOT
from agent.grounding.quantities import Quantity, quantities

YES_OR_NO = re.compile(
    r"(?i)(?:^|[.,?!] )(?:(?:so|and|but) )?(?:is|are|does|do|can|will|was)(?:n['’]t)? [^.?!]"
    r"|\b(?:right|correct)\?"
)
OWN = re.compile(r"(?i)\b(?:I|me|my|we|our|how|if|when|set|change|make)\b")
"""With these the number may be of the user's own case."""
MAY = re.compile(r"(?i)\b(?:can|allowed|possible|valid|ok|okay|fine|safe|enough)\b")
"""What may be done stands unless a limit forbids it."""
DOUBTS = re.compile(
    r"(?i)\b(?:no|rather|instead|unless|but|too|exceed\w*|over|above|below|your"
    r"|you (?:ask|mention|said|wrote|suggest)\w*)\b"
)
"""With these a clause does not give its number as the docs' own."""
CAP = re.compile(
    r"(?i)\b(?:up to|at most|limited to|capped at|no more than|(?:max\w*|limit)\b.{0,40} (?:is|of))"
    r"\W*\Z"
)
LIMITS = re.compile(
    r"(?i)max|limit|up to|most|\bcap|quota|exceed|than|only|between|range|[<≤]"
    r"|\d ?(?:[-\u2013]|to) ?\d"
)
FLOOR = re.compile(
    r"(?i)at least|minimum|since|requires|from|>=|≥|\d\+|(?:or|and) (?:later|newer|higher|above|up)"
    r"|\d ?(?:[-\u2013]|to|through|and) ?\d"
)
"""Or a range. Whether a version lies in it is left to the model."""
RELATED = 0.3
"""The share of a claim's subject that a statement about the same thing has."""


def is_chance(quantity: Quantity, places: Sequence[Statement], evidence: Evidence) -> bool:
    """Whether a limit that the user guessed was read only as some other number."""
    is_guess = CAP.search(quantity.before) and _was_asked(quantity, evidence)
    return bool(is_guess) and not any(LIMITS.search(f"{s.text}\n{s.around}") for s in places)


def is_confirmed(
    quantity: Quantity, clause: str, about: Set[str], evidence: Evidence, *, alone: bool
) -> bool:
    """Whether a clause gives a number of the question as a fact. It is in no line that was read.

    Unless it is `alone` in its sentence, it may be being compared with a number of the docs.
    """
    question = evidence.question
    if not _was_asked(quantity, evidence) or any(
        words.search(clause) for words in (NOT, HEDGE, DOUBTS)
    ):
        return False
    asks, is_own = YES_OR_NO.search(question), OWN.search(question)
    if not is_own and (defaults.is_claimed(quantity) or CAP.search(quantity.before)):
        return True
    if not asks or not alone:
        return False
    least = RELATED * evidence.weight(about)
    related = [(read, s) for read, s in evidence.quantities if evidence.fit(s, about) >= least]
    caps = [(read, s) for read, s in related if CAP.search(read.before)]
    if fits := [_admits(read, s, quantity) for read, s in caps if _is_alike(read, quantity)]:
        return not any(fits)
    is_bounded = caps or any(FLOOR.search(s.text) for _, s in related)
    return not (is_own or is_bounded or MAY.search(question))


def _was_asked(quantity: Quantity, evidence: Evidence) -> bool:
    return any(map(quantity.same_number, quantities(evidence.question)))


def _is_alike(cap: Quantity, claimed: Quantity) -> bool:
    if cap.unit or claimed.unit:
        return bool(cap.unit and claimed.unit and cap.unit[0] == claimed.unit[0])
    return bool(cap.counted & claimed.counted)


def _admits(cap: Quantity, statement: Statement, claimed: Quantity) -> bool:
    """A limit that is only the default can be raised."""
    most, wanted = (
        [r * (one.unit[1] if one.unit else 1) for r in one.readings if not isinstance(r, str)]
        for one in (cap, claimed)
    )
    return "default" in statement.text.lower() or min(wanted, default=0) <= max(most, default=0)
