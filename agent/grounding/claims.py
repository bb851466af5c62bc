"""Looks one sentence or code block up in the evidence."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass

from agent.grounding.defaults import unstated_word
from agent.grounding.echoes import Echo
from agent.grounding.evidence import Evidence, Statement
from agent.grounding.names import (
    ADDRESSES,
    CODE_SPAN,
    PLACEHOLDER,
    addresses_in,
    names_in_code,
    names_in_prose,
    quotations_in,
)
from agent.grounding.numbers import sources_of_numbers
from agent.grounding.polarity import contradiction
from agent.grounding.quantities import QUANTITY
from agent.grounding.speech import claim_in
from agent.grounding.values import Value
from agent.grounding.words import phrase, terms

NEARLY = 0.6
"""A line that fits a sentence this well, beside the best, will do for its citation."""
ELSEWHERE = 0.9
"""What a word counts for when it stands only in the conversation, or in another page than most."""
OPPOSITE = "the opposite of what the docs say"


@dataclass(frozen=True)
class Support:
    missing: tuple[str, ...]
    """Its values that the evidence lacks or gives for something else, or what it gives none for."""
    size: int
    """The number of its terms."""
    share: float
    """How many of those the evidence has, from 0 to 1."""
    sources: tuple[Statement, ...]
    """Where it is said: the statement of each of its numbers. If none of those has its name, also
    the one that fits best."""
    also: tuple[tuple[str, int], ...] = ()
    """Other lines that would do for a citation, if it has no number."""
    closest: Statement | None = None
    """What it contradicts, or where the right value may stand if it has a wrong one or none."""


def support_of_sentence(
    sentence: str, evidence: Evidence, translated: bool, alone: bool
) -> Support:
    """`translated` says that its words cannot be expected in the evidence, and `alone` that it is
    all of the answer.
    """
    own = terms(QUANTITY.sub(" ", ADDRESSES.sub(" ", claim_in(sentence))))
    # A bare "30 seconds" is about whatever was asked.
    subject = own if len(own) > 2 else own | terms(evidence.question)
    names = names_in_prose(sentence)
    missing = [
        *(a for a in addresses_in(sentence) if not _has_address(evidence, a)),
        *(name for name in names if not _has_name(evidence, name)),
        *(q for q in quotations_in(sentence) if not _has_quotation(evidence, q, translated)),
    ]
    numbers = list(sources_of_numbers(_without_copied_calls(sentence, evidence), subject, evidence))
    missing += [written for written, places in numbers if not places]
    missing += filter(None, [unstated_word(sentence, evidence)])
    value = Value.of(sentence, names, numbers, evidence)
    name_terms = terms(" ".join(names))
    echo = Echo(own - (name_terms - terms(evidence.question)), evidence)
    if echo and not missing and not translated:
        # After "the option is:" the value comes in a block of its own.
        missing += echo.doubts(value, alone=alone, leads=sentence.endswith((" is:", " are:")))
    closest = echo.closest(value) if echo and missing else None
    if not missing and (closest := contradiction(claim_in(sentence), evidence.statements)):
        missing.append(OPPOSITE)
    sources, also = _sources(value, numbers, own, subject, name_terms, evidence)
    together = max((len(own & page) for page in evidence.terms_by_file.values()), default=0)
    known = sum(term in evidence.weights or term in evidence.conversation_terms for term in own)
    share = (together + ELSEWHERE * (known - together)) / len(own) if own else 1
    return Support(tuple(dict.fromkeys(missing)), len(own), share, sources, also, closest)


def support_of_code(code: str, language: str, evidence: Evidence) -> Support:
    names = dict.fromkeys(names_in_code(code, language))
    missing = [name for name in names if not _has_name(evidence, name)]
    share = 1 - len(missing) / len(names) if names else 0
    addresses = (a for a in addresses_in(code) if not PLACEHOLDER.search(a))
    missing += [address for address in addresses if not _has_address(evidence, address)]
    own = terms(" ".join(names))
    said = [s for s in evidence.statements if not own.isdisjoint(s.terms)]
    best = [max(said, key=lambda s: evidence.fit(s, own))] if said else []
    return Support(tuple(missing), len(names), share, tuple(best))


def _sources(
    value: Value,
    numbers: list[tuple[str, list[Statement]]],
    own: Set[str],
    subject: Set[str],
    names: Set[str],
    evidence: Evidence,
) -> tuple[tuple[Statement, ...], tuple[tuple[str, int], ...]]:
    """`Support`'s `sources` and `also`. A number from the question is no source of a new name."""
    counted = tuple(
        places[0]
        for written, places in numbers
        if places and (written in value.written or not value)
    )
    if counted and (not value.named or any(map(value.is_named_at, counted))):
        return counted, ()
    fits = [
        (evidence.fit(statement, own) + evidence.fit(statement, subject), statement)
        for statement in value.named or evidence.statements
        if value.named or not own.isdisjoint(statement.terms)
    ]
    best, statement = max(fits, key=lambda pair: (pair[0], bool(pair[1].file)), default=(0, None))
    if not statement:
        return (), ()
    named = names & (statement.terms | statement.around_terms)
    alike = (s for fit, s in fits if fit >= NEARLY * best and named <= s.terms | s.around_terms)
    return (*counted, statement), () if counted else tuple((s.file, s.line) for s in alike)


def _without_copied_calls(sentence: str, evidence: Evidence) -> str:
    """The numbers in a call that stands so in the docs are an example's, and claim nothing."""
    return CODE_SPAN.sub(
        lambda span: " " if "(" in span[2] and span[2].lower() in evidence.text else span[0],
        sentence,
    )


def _has_name(evidence: Evidence, name: str) -> bool:
    """A method counts as read whatever its object was called there, and so does an import."""
    name = name.lower()
    if _has_word(evidence, name):
        return True
    *owners, last = name.split(".")
    last = re.escape(last)
    called = re.search(rf"\.{last}\b|\b{last}\(|\bimport [^;\n]{{0,200}}\b{last}\b", evidence.text)
    return bool(owners and called) and all(_has_word(evidence, owner) for owner in owners)


def _has_word(evidence: Evidence, word: str) -> bool:
    start = r"(?<![\w-])" if word[0] == "-" else r"(?<![a-z\d])(?<![a-z\d]_)"
    end = r"(?![\w-])" if word[0] == "-" else r"s?(?!_?[a-z\d])"
    pattern = re.compile(start + re.escape(word) + end, re.ASCII)
    return any(pattern.match(evidence.text, at) for at in _places(evidence.text, word))


def _places(text: str, word: str) -> Iterator[int]:
    at = -1
    while (at := text.find(word, at + 1)) >= 0:
        yield at


def _has_address(evidence: Evidence, address: str) -> bool:
    bare = re.sub(r"^(?:\w+://|mailto:)?(?:www\.)?|/?#.*", "", address.lower())
    return bool(re.search(rf"(?<![\w-]){re.escape(bare)}(?![\w-]|\.\w)", evidence.text))


def _has_quotation(evidence: Evidence, quotation: str, translated: bool) -> bool:
    return (translated and not quotation.isascii()) or f" {phrase(quotation)}" in evidence.phrase
