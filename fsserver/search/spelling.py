"""Finds the query's words that the view lacks, and mends those that are typing errors."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from string import ascii_lowercase

import numpy as np
from spellchecker import SpellChecker

from fsserver.search.completion import LAST_WORD, completions
from fsserver.search.query import FILLER, MAX_TERMS
from fsserver.search.statistics import statistics
from fsserver.snapshot.index.terms import UNSPACED, hashes, terms
from fsserver.snapshot.view import View

WORD = re.compile(r"(?<![\w-])--?[a-zA-Z][\w-]*|\w+(?:[.'’]\w+)*")
PLAIN = re.compile(r"[A-Za-z][a-z]{3,23}")
"""Digits, underscores and inner capitals mark a name from code, which is left as typed."""
QUOTED = re.compile(r"`[^`]*`")
FOREIGN = """cómo como qué cuál cuáles puedo una los las del para por que el en es se comment quel
quelle quels est les des une sur par dans avec pour je du wie ist ich und der das ein eine einen
kann welche gibt mit von qual posso não uma um em di il che della cosa hoe het een wat ik jak czy
nasıl"""
"""Words that shape a question in other languages of the Latin script."""
CONFUSED = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "qaz", "wsx", "edc", "rfv", "tgb", "yhn", "ujm")
"""Each letter is typed by mistake for those beside it, as on the keyboard."""
SOUND_ALIKE = ("aeiouy", "csz", "ckq", "gj", "dt", "bp", "fv")
MAX_MENDED = 8
SAMPLE = 20


@dataclass(frozen=True)
class Spelling:
    text: str
    """The query with its corrections."""
    corrected: dict[str, str]
    unknown: list[str]
    completions: list[str]
    """Words of the view that an unfinished last word may become."""
    unfinished: str
    foreign: bool
    """Whether the query is in a language that the view is not."""


def spell(view: View, query: str) -> Spelling:
    filler = set(FILLER.split())
    words = list(dict.fromkeys(WORD.findall(UNSPACED.sub(r" \1 ", query))))[:MAX_TERMS]
    words = [word for word in words if not filler.issuperset(re.split("['’]", word.lower()))]
    lacking = _lacking(view, words)
    if not lacking:
        return Spelling(query, {}, [], [], "", foreign=False)
    foreign = _is_foreign(words, lacking)
    last = LAST_WORD.search(query)
    endings = completions(view, last[0]) if last and _lacking(view, [last[0]]) else []
    unfinished = last[0] if last and endings and not _is_english(last[0].lower()) else ""
    lacking = [word for word in lacking if not (unfinished and word.endswith(unfinished))]

    quoted = set(WORD.findall(" ".join(QUOTED.findall(query))))
    suspects = [word for word in lacking if PLAIN.fullmatch(word) and word not in quoted]
    corrected = {
        word: meant
        for word in ([] if foreign else suspects[:MAX_MENDED])
        if (meant := _meant(view, word.lower()))
    }
    text = re.sub(r"[A-Za-z]+", lambda word: corrected.get(word[0], word[0]), query)
    unknown = [word for word in lacking if word not in corrected]
    return Spelling(text, corrected, unknown, endings, unfinished, foreign)


def _lacking(view: View, words: list[str]) -> list[str]:
    """A run of a script without spaces is many words, and lacking only if all its pairs are."""
    parts = [terms(re.sub("['’].*", "", word)) for word in words]
    flat = [term for found in parts for term in found]
    uses = dict(zip(flat, _uses(view, flat, enough=1).tolist(), strict=True))

    def known(word: str, found: list[str]) -> bool:
        if UNSPACED.match(word):
            return any(uses[term] for term in found if len(term) == min(len(word), 2))
        return all(uses[term] for term in found)

    return [word for word, found in zip(words, parts, strict=True) if not known(word, found)]


def _is_foreign(words: list[str], lacking: list[str]) -> bool:
    """One such word may be a name, so it takes two, or a script that the view does not use."""
    if any(word.isalpha() and word[0] > "\u036f" for word in lacking):
        return True
    marks = set(FOREIGN.split())
    signs = [w for w in words if w.lower() in marks or (w in lacking and not w.isascii())]
    return len(lacking) > 1 and len(signs) + (len(lacking) > 2) > 1


def _meant(view: View, typed: str) -> str | None:
    """The view's commonest word that is one slip away, unless `typed` is a word itself."""
    edits = sorted(set(_slips(typed)))
    stems = terms(" ".join(edits))
    uses = _uses(view, stems)
    if not uses.any() or _is_english(typed):
        return None
    # Only stems are indexed, and a string that is no word may share its stem with one.
    likely = [n for n in np.argsort(-uses, kind="stable").tolist() if uses[n]]
    written = (edits[n] for n in likely if _is_written(view, edits[n], stems[n]))
    return next(written, None) or next((edits[n] for n in likely if _is_english(edits[n])), None)


def _slips(word: str) -> Iterator[str]:
    """What the word would be without one slip. Short words are too near each other for most."""
    for at in range(len(word) - 1):
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    if len(word) < 5:
        return
    for at in range(1, len(word) + 1):
        yield from (word[:at] + letter + word[at:] for letter in ascii_lowercase)
    for at in range(1, len(word)):
        if len(word) > 6 or word[at] == word[at - 1]:
            yield word[:at] + word[at + 1 :]
        others = ascii_lowercase if len(word) > 7 else _confused_with(word[at])
        yield from (word[:at] + letter + word[at + 1 :] for letter in others)
    # Doubling the wrong letter, as in "neccesary", is two slips that come as one.
    single = re.sub(r"(.)\1", r"\1", word)
    yield from (single[: at + 1] + single[at:] for at in range(1, len(single)))


def _confused_with(letter: str) -> str:
    beside = ("".join(pair) for row in CONFUSED for pair in pairwise(row))
    return "".join(group for group in (*beside, *SOUND_ALIKE) if letter in group)


def _uses(view: View, stems: list[str], enough: float = np.inf) -> np.ndarray:
    """How many visible chunks and page names have each term."""
    index, keys = view.snapshot.search_index, hashes(stems)
    chunks, names = statistics(view).visible_rows
    return index.chunks.uses(keys, chunks, enough) + index.names.uses(keys, names, enough)


def _is_written(view: View, word: str, stem: str) -> bool:
    index, layout = view.snapshot.search_index.chunks, view.snapshot.layout
    rows = np.zeros(len(index.lengths), bool)
    rows[index.postings(hashes([stem])).documents] = True
    places = np.flatnonzero(rows[index.rows] & view.visible[index.pages])[:SAMPLE]
    text = b" ".join(layout.text[layout.starts[n] : layout.ends[n]] for n in places.tolist())
    return word.encode() in re.findall(rb"[a-z]+", text.lower())


def _is_english(word: str) -> bool:
    known, key = _dictionary(), hashes([word])[0]
    return bool(known[known.searchsorted(key) % len(known)] == key)


@cache
def _dictionary() -> np.ndarray:
    """Sorted hashes, which take a tenth of the memory of the words."""
    return np.sort(hashes(SpellChecker("en")))
