"""Catches a sentence that repeats the question around a value which belongs to something else.

Asked for the port of a connector that does not exist, a weak model gives the nearest port that it
read. Every word of that sentence was read or asked, so only its value's surroundings give it away.
"""

from collections.abc import Sequence, Set

from agent.grounding.evidence import Evidence, Statement
from agent.grounding.words import terms

ECHO, OWN_TERMS = 0.7, 3
"""An echo has this share of the question, by rarity, and at most so many terms of its own."""
NEAR_NUMBER, NEAR_NAME = 0.6, 0.5
"""The share of the question that must stand near the value. A name says something by itself."""
TELLING = 4
"""The rarity that must be lacking. In a handful of pages no word is so rare, and any may lack."""
ASKING = terms(
    """argument attribute call class command config configuration control decorator env environment
    field file flag function key let line long method name number option parameter property set
    setting stay time turn value var variable whole"""
)
"""Words that ask for a kind of value. The docs give the value without them."""


def lacking_near(
    places: Sequence[Statement], needed: float, own: Set[str], evidence: Evidence
) -> list[str]:
    """The question's words that a value's best place lacks, if it has less than `needed` of them.

    `own` are the terms of the sentence, without those of the value.
    """
    asked = {term: word for word in evidence.rarity for term in terms(word) - ASKING}
    weights = {term: evidence.rarity[word] for term, word in asked.items()}
    echoed = {term: weight for term, weight in weights.items() if term in own}
    whole, added = sum(echoed.values()), own - ASKING - asked.keys()
    if not places or whole < ECHO * sum(weights.values()) or len(added) > OWN_TERMS:
        return []

    def far(statement: Statement) -> set[str]:
        return echoed.keys() - statement.terms - statement.around_terms

    def lacking(statement: Statement) -> float:
        """A word elsewhere in the same page counts half."""
        page = evidence.terms_by_file[statement.file]
        return sum(echoed[term] / (1 + (term in page)) for term in far(statement))

    best = min(places, key=lacking)
    fails = lacking(best) > max(whole * (1 - needed), TELLING)
    return sorted({asked[term] for term in far(best)}) if fails else []
