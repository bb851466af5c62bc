"""Which questions are the same question.

A cosine cannot tell: "install" and "uninstall" differ less than two wordings of either. So
questions must agree in their words, and the embedder only judges a difference of one word.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from weakref import WeakKeyDictionary

import numpy as np

from docshell.insights.gaps.intent import Intent, folded, intent, is_reversed
from store.chunk import digest
from store.embedding.embedder import Embedder

# Models differ in how close they put unrelated texts, so closeness is measured from these.
UNRELATED = (
    "How do I reset my password?",
    "Which file formats can be exported?",
    "Why does the build fail on Windows?",
    "Is there a discount for students?",
    "What is the default timeout of a request?",
    "Can I change the colour of a chart?",
)
SAME_MEANING = 0.85
"""How far a cosine must lie on the way from that of unrelated questions to 1."""
MAX_COMPARED = 1000
"""The embedder judges only so many groups, those asked most, to keep a report quick."""
MAX_NEIGHBOURS = 20
MAX_WORDS = 20
MAX_REMEMBERED = 10_000
_REMEMBERED: WeakKeyDictionary[Embedder, dict[str, np.ndarray]] = WeakKeyDictionary()
"""The vectors of earlier reports, since an endpoint bills for each."""


def wording(question: str) -> str:
    """A digest, the same for questions that differ only in case, spaces and punctuation."""
    return digest(re.sub(r"[\s?!.,。、]+", " ", folded(question)).strip())


def group(questions: Sequence[str], product: str, embedder: Embedder | None) -> list[list[int]]:
    """The places in `questions` of each group's members."""
    alike: dict[object, list[list[int]]] = defaultdict(list)
    intents = [intent(question, product) for question in questions]
    for n, asked in enumerate(intents):
        groups = alike[(asked.kinds, frozenset(asked.words) or wording(questions[n]))]
        if same := next((one for one in groups if not is_reversed(intents[one[0]], asked)), None):
            same.append(n)
        else:
            groups.append([n])
    groups = sorted((one for some in alike.values() for one in some), key=len, reverse=True)
    if not embedder:
        return groups
    firsts = [intents[members[0]] for members in groups[:MAX_COMPARED]]
    joined: set[int] = set()
    for later, first in _alike(firsts, embedder):
        # Only a group's first wording counts, or it could drift word by word to another topic.
        if joined.isdisjoint((later, first)):
            groups[first] += groups[later]
            joined.add(later)
    return [sorted(members) for n, members in enumerate(groups) if n not in joined]


def _alike(intents: list[Intent], embedder: Embedder) -> list[tuple[int, int]]:
    """The pairs that mean the same, in order, each with its later member first."""
    pairs = {
        (later, first): texts
        for first, later in _neighbours(intents)
        if (texts := _difference(intents[first], intents[later]))
        # To a model that does not know a script, all words in it look the same.
        and min(map(embedder.reads, texts)) > 0.9
    }
    if not pairs:
        return []
    vectors = _vectors({*UNRELATED, *(text for pair in pairs.values() for text in pair)}, embedder)
    floor = np.mean([vectors[one] @ vectors[other] for one, other in combinations(UNRELATED, 2)])
    least = floor + SAME_MEANING * (1 - floor)
    return sorted(pair for pair, (a, b) in pairs.items() if vectors[a] @ vectors[b] >= least)


def _neighbours(intents: list[Intent]) -> Iterator[tuple[int, int]]:
    """The pairs in which each has at most one word that the other lacks, and that is no name."""
    buckets: dict[object, list[int]] = defaultdict(list)
    for n, asked in enumerate(intents):
        words = frozenset(asked.words)
        for left_out in ("", *words - asked.exact) if len(words) <= MAX_WORDS else ():
            if rest := words - {left_out}:
                bucket = buckets[asked.kinds, rest]
                yield from ((first, n) for first in bucket[:MAX_NEIGHBOURS])
                bucket.append(n)


def _difference(one: Intent, other: Intent) -> tuple[str, str] | None:
    """The two texts that must mean the same, if the questions do."""
    if is_reversed(one, other):
        return None
    own = " ".join(word for stem, word in one.words.items() if stem not in other.words)
    theirs = " ".join(word for stem, word in other.words.items() if stem not in one.words)
    if not (own and theirs):
        return " ".join(one.words.values()), " ".join(other.words.values())
    # Opposites tend to differ in how they start, as "upload" and "download" do.
    return None if own[-4:] == theirs[-4:] and own[:4] != theirs[:4] else (own, theirs)


def _vectors(texts: set[str], embedder: Embedder) -> dict[str, np.ndarray]:
    remembered = _REMEMBERED.setdefault(embedder, {})
    known = dict(remembered)
    if new := sorted(texts - known.keys()):
        known.update(zip(new, embedder.documents(new), strict=True))
        if len(known) > MAX_REMEMBERED:
            remembered.clear()
        remembered.update({text: known[text] for text in texts})
    return known
