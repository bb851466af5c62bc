"""Shortens a passage for the default model, whose time goes by the token."""

import re
from itertools import pairwise

WORD = re.compile(r"(?:[^\x00-/:-@\[-`{-\x7f\s]++|(?<=[a-z])'(?=[a-z]))++")


def condense(text: str) -> str:
    """The words in order, without ASCII punctuation, and a phrase only the first time it comes.

    A bracket costs as much as a word, and code, tables and logs repeat themselves. Every distinct
    word stays, and the keyword index has the text as written.
    """
    words = WORD.findall(text.lower())
    seen = set()
    repeated: set[int] = set()
    for place, pair in enumerate(pairwise(words)):
        if pair in seen:
            repeated.update((place, place + 1))
        seen.add(pair)
    return " ".join(word for place, word in enumerate(words) if place not in repeated) or text
