"""Completes a query's last word, for a search box that asks while someone types."""

import re
from collections import Counter

from stringzilla import Str

from fsserver.snapshot.view import View

LAST_WORD = re.compile(r"(?<![^\W_])[A-Za-z]{3,30}\Z")
LETTERS = re.compile(rb"(?<![A-Za-z])[A-Za-z]{1,40}")
USES = 50
"""The uses of the prefix that are looked at, in each of two cases."""


def completions(view: View, last: str) -> list[str]:
    """The commonest words of the view that start with `last`."""
    snapshot = view.snapshot
    text, words = Str(snapshot.text), Counter[str]()
    for prefix in (last.lower(), last.capitalize()):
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
