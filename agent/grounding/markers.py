"""Tells a link's label that is a word of its sentence from one that only marks a source."""

import re

from agent.grounding.quantities import UNITS
from agent.grounding.words import is_function_word

MARKER = re.compile(
    r"(?i)[\W_]*(?:(?:sources?|refs?|cite|citation|docs?|link|lines?|L)[\W\dL]*)?"
    r"|\W*[\w./%-]*\.(?:mdx?|rst|html?|txt|ipynb|pdf)(?:[#:][\w-]+)?\W*"
)
NUMBER = re.compile(r"[\[(^]?\d{1,2}[\])]?")
BEFORE_A_VALUE = re.compile(
    r"(?i)(?:\b(?:is|are|was|be|to|of|at|than|about|after|every|for|has|have|port|version)|[:=$为是は])\s*[*_]*\Z"
)
BEFORE_A_SOURCE = re.compile(r"(?i)(?:according to|refer to|sources?:)\s*\Z")


def is_marker(link: re.Match[str], cited_text: str, next_number: int) -> bool:
    """`[5](...) seconds` has a value for its label, and `30 seconds [5](...)` a marker."""
    label = link["label"]
    if not NUMBER.fullmatch(label):
        return bool(MARKER.fullmatch(label))
    before = link.string[max(link.start() - 20, 0) : link.start()]
    after = re.match(r"[*_]* ?([^\W\d_]+|%)", link.string[link.end() :][:40])
    if (
        not label.isdecimal()
        or BEFORE_A_SOURCE.search(before)
        or re.search(r"[.!?。)] ?\Z", before)
    ):
        return True
    if BEFORE_A_VALUE.search(before) or (after and after[1].lower() in UNITS):
        return False
    counts_something = after and after[1].islower() and not is_function_word(after[1])
    is_cited = int(label) > next_number and re.search(rf"\b{label}\b", cited_text)
    return not (counts_something or is_cited)
