"""Completes a query's last word, for a search box that asks while someone types."""

import re
from collections import Counter

from stringzilla import Str

from fsserver.search.terms import hashes, terms
from fsserver.view import View

LAST_WORD = re.compile(r"(?<![^\W_])[A-Za-z]{3,30}\Z")
LETTERS = re.compile(rb"(?<![A-Za-z])[A-Za-z]{1,40}")
USES = 50
"""The uses of the prefix that are looked at, in each of two cases."""


def completions(view: View, query: str) -> list[str]:
    """The commonest words of the view that start with the last word, if that is in no page."""
    last = LAST_WORD.search(query)
    if not last:
        return []
    snapshot, index = view.snapshot, view.snapshot.catalog.chunks
    rows = index.counts(hashes(terms(last[0].lower()))).indices
    # Nearly always one of the first rows is visible.
    if any(view.visible[index.in_pages[some].indices].any() for some in (rows[:8], rows[8:])):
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
