"""Finds where a sentence's numbers are stated.

Small numbers occur in any long text, so it is not enough that one was read somewhere: it must not
be plain that the docs give another for the same thing.
"""

import re
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import replace
from functools import partial

from agent.grounding import defaults, premises
from agent.grounding.evidence import Evidence, Statement
from agent.grounding.names import ADDRESSES
from agent.grounding.quantities import Quantity, quantities
from agent.grounding.words import terms

CLOSE, LEAD = 0.6, 0.3
"""A number is misplaced if a statement with another one has CLOSE of the claim's subject, which is
LEAD more than its own statement has."""
NO_AMOUNT = re.compile(
    r"(?i)(?:^|(?<=[.:] ))\d{1,2}[.)](?= |$)|(?<!\w)\(\d\)|\b(?:(?:step|option) \d|24/7)\b"
)
CLAUSE_END = re.compile(r"[,;，、；]\s|\s(?:and|but|while|whereas|or)\s")
FIGURE_OF_SPEECH = re.compile(r"(?i)^(?:one|once|single|both|first|一)$|^an? |[a-z](?:th|ird)$")


def sources_of_numbers(
    sentence: str, subject: Set[str], evidence: Evidence
) -> Iterator[tuple[str, list[Statement]]]:
    """Each number that needs a source, as written, with the statements that give it, best first."""
    sentence = NO_AMOUNT.sub(" ", ADDRESSES.sub(" ", sentence))
    claimed = list(quantities(sentence))
    for quantity in claimed:
        before, after = CLAUSE_END.split(quantity.before), CLAUSE_END.split(quantity.after)
        clause = f"{before[-1]} {after[0]}"
        about = own if len(own := terms(clause)) > 2 else subject
        stating = [s for read, s in evidence.quantities if _states(read, s, quantity)]
        if stating and (
            (defaults.is_claimed(quantity) and not defaults.is_stated(stating, evidence))
            or premises.is_chance(quantity, stating, evidence)
        ):
            stating = []
        stating.sort(key=partial(evidence.fit, about=about), reverse=True)
        # A bare number that a command printed is a count, which no page can contradict.
        counted = any(not statement.file and not statement.terms for statement in stating)
        if (
            stating
            and not counted
            and _is_misplaced(quantity, stating[0], about, claimed, evidence)
        ):
            stating = []
        if not FIGURE_OF_SPEECH.search(quantity.written) and (
            stating
            or _needs_source(quantity, evidence)
            or premises.is_confirmed(quantity, clause, about, evidence, alone=len(claimed) == 1)
        ):
            yield quantity.written, stating


def _is_misplaced(
    quantity: Quantity,
    source: Statement,
    about: Set[str],
    claimed: list[Quantity],
    evidence: Evidence,
) -> bool:
    """Whether a statement that fits the claim better gives another number."""
    agreeing = Counter(
        id(s) for read, s in evidence.quantities if any(map(read.same_number, claimed))
    )
    if agreeing[id(source)] >= len(claimed) > 1:
        return False
    fit, whole = evidence.fit(source, about), evidence.weight(about)
    copied = [(read, s) for read, s in evidence.quantities if read.settings & quantity.settings]
    if not any(quantity.same_number(read) for read, _ in copied) and any(
        evidence.fit(statement, about) > fit for _, statement in copied
    ):
        return True
    rivals = (
        evidence.fit(statement, about)
        for read, statement in evidence.quantities
        if id(statement) not in agreeing and _is_comparable(read, quantity)
    )
    rival = max(rivals, default=0)
    return rival >= CLOSE * whole and rival - fit > LEAD * whole


def _states(read: Quantity, statement: Statement, claimed: Quantity) -> bool:
    if claimed.same_amount(read):
        return True
    if not claimed.unit:
        return claimed.same_number(read)
    # A table or a setting's name often gives the unit, and the number stands bare.
    nearby = () if read.unit else statement.units
    return any(claimed.same_amount(replace(read, unit=unit)) for unit in nearby)


def _is_comparable(read: Quantity, claimed: Quantity) -> bool:
    if claimed.unit and (not read.unit or read.unit[0] != claimed.unit[0]):
        return False
    return not FIGURE_OF_SPEECH.search(read.written)


def _needs_source(quantity: Quantity, evidence: Evidence) -> bool:
    """False for a number from the conversation, and for a count such as "there are two ways"."""
    if any(
        quantity.same_amount(given) or (not quantity.unit and quantity.same_number(given))
        for given in quantities(evidence.conversation)
    ):
        return False
    if not quantity.spelt or quantity.unit:
        return True
    return bool(quantity.counted) and any(
        quantity.counted == read.counted and _is_comparable(read, quantity)
        for read, _ in evidence.quantities
    )
