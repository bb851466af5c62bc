"""What the earlier turns of a conversation add to a follow-up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fsserver.search.query import weighted_terms
from store.chunk import plain

TURNS = 3
CHARS = 600
"""What is read of each question and each answer."""
QUESTION = 0.4
ANSWER = 0.15
"""The weights of a term of the last question and of its answer. The follow-up's own have 1."""
FADE = 0.5
"""Each turn further back keeps this share."""
TOTAL = 0.5
"""What all earlier terms together may weigh, as a share of the follow-up's own."""
GIST = 300
"""What is embedded of each question and of the last answer."""
REFERS_BACK = re.compile(
    r"(?i)\b(?:its?|that|this|these|those|they|them|their|he|she|his|her|one|more|same|else"
    r"|examples?|meant?|(?:what|how) about)\b|^\W*(?:and|or|but|so|why)\b"
    r"|[它这這那其]|[そこあ][れの]"
)
LEANING, FEW_TERMS = 3, 2
"""The earlier turns count so many times over for a query that refers back with so few terms."""


@dataclass(frozen=True)
class Exchange:
    question: str
    answer: str = ""


def recent(earlier: Sequence[Exchange]) -> list[Exchange]:
    """The part of a conversation that is read, so that a long one costs no more."""
    return [Exchange(_start(turn.question), _start(turn.answer)) for turn in earlier[-TURNS:]]


def reliance(query: str) -> float:
    """How much the earlier turns count. "How do I stop it?" has no subject without them."""
    leans = REFERS_BACK.search(query) and len(weighted_terms(query)) <= FEW_TERMS
    return LEANING if leans else 1


def in_full(query: str, earlier: Sequence[Exchange]) -> str:
    """The query, and before it the questions that it leans on for its subject."""
    asked = [query]
    for turn in reversed(earlier):
        if reliance(asked[0]) < LEANING:
            break
        asked.insert(0, turn.question)
    return " ".join(asked)


def with_earlier(
    own: dict[str, float], earlier: Sequence[Exchange], reliance: float
) -> dict[str, float]:
    """The query's terms, and after them those of the earlier turns, with less weight."""
    before: dict[str, float] = {}
    for age, turn in enumerate(reversed(earlier)):
        for text, share in ((turn.question, QUESTION), (turn.answer, ANSWER)):
            for term, weight in weighted_terms(text).items():
                before[term] = before.get(term, 0) + weight * share * FADE**age
    added = {term: weight for term, weight in before.items() if term not in own}
    # However much was said before, it must not outweigh a change of subject.
    scale = min(1, TOTAL * max(sum(own.values()), 1) / max(sum(added.values()), 1e-9))
    return own | {term: min(weight * scale * reliance, 1) for term, weight in added.items()}


def gist(earlier: Sequence[Exchange]) -> str:
    """The text that stands for the conversation's meaning."""
    if not earlier:
        return ""
    questions = [turn.question[:GIST] for turn in earlier[-2:]]
    return " ".join([*questions, earlier[-1].answer[:GIST]]).strip()


def _start(text: str) -> str:
    return plain(text[: 2 * CHARS])[:CHARS].encode(errors="replace").decode()
