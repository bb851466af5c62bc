"""Completes a query's last word, for a search box that asks while someone types."""

import re
from collections import Counter

from stringzilla import Str

from fsserver.snapshot.index.keywords import Corpus
from fsserver.snapshot.index.terms import hashes, terms
from fsserver.snapshot.view import View

LAST_WORD = re.compile(r"(?<![^\W_])[A-Za-z]{3,30}\Z")
LETTERS = re.compile(rb"(?<![A-Za-z])[A-Za-z]{1,40}")
USES = 50
"""The uses of the prefix that are looked at, in each of two cases."""


def completions(view: View, counted: Corpus, query: str) -> list[str]:
    """The commonest words of the view that start with the last word, if no counted chunk has it."""
    last = LAST_WORD.search(query)
    if not last:
        return []
    snapshot, index = view.snapshot, view.snapshot.search_index.chunks
    rows = index.postings(hashes(terms(last[0].lower()))).documents
    if counted.copies[rows].any():
        return []
    text, words = Str(snapshot.text), Counter[str]()
    for prefix in (last[0].lower(), last[0].capitalize()):
        at, uses = 0, 0
        while uses < USES and (at := text.find(prefix, at)) >= 0:
            page = snapshot.starts.searchsorted(at, "right") - 1
            if not view.visible[page]:
                at = int(snapshot.ends[page])
                continue
            if word := LETTERS.match(snapshot.text, at):
                words[word[0].decode().lower()] += 1
            at, uses = at + 1, uses + 1
    return [word for word, _ in words.most_common(3)]
