"""Text to index terms. A term is stored as a 64-bit hash, so there is no vocabulary to hold."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, count, pairwise

import numpy as np
from scipy.sparse import csr_array
from Stemmer import Stemmer
from xxhash import xxh3_64_intdigest

from fsserver.snapshot.index.chinese import simplified

HAN = "\u3005\u3007\u3400-\u9fff\U00020000-\U0003ffff"
KANA = "\u3040-\u30ff"
HANGUL = "\uac00-\ud7af"
UNSPACED = re.compile(f"([{HAN}{KANA}{HANGUL}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+)")
"""Scripts whose words are not set apart, or carry their particles: Thai and its neighbours too."""
NAME = re.compile(
    r"(?<![\w-])--?(?=[a-zA-Z])"  # the dashes of a flag
    r"|\b[a-zA-Z](?:\+\+|#)"  # C++ and C#
    r"|[^-_.+#\s]+(?:(?:[-.]|_+)[^-_.+#\s]+)*"
)
PART_BREAK = re.compile(r"[-_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
VERSION = re.compile(r"[vV](?=\d+\.\d)")
BLANKS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "-_.+#" else 32 for byte in range(256)
)
MAX_NAME = 200


def terms(text: str) -> list[str]:
    return [term for word in _words(text) for term in _word_terms(word)]


def hashes(terms: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, terms)), np.uint64)


def count_terms(texts: Sequence[str]) -> tuple[np.ndarray, csr_array]:
    """The hashes of the terms, and how often each (a row) is in each text (a column).

    Each distinct word is analysed once; a matrix product spreads its terms over its uses.
    """
    words_in_texts, words = _tally([_words(text) for text in texts])
    terms_in_words, found = _tally([_word_terms(word) for word in words])
    return hashes(found), (words_in_texts @ terms_in_words).T.tocsr()


def _tally(lists: Sequence[Sequence]) -> tuple[csr_array, list]:
    numbers: dict = defaultdict(count().__next__)
    # A list at a time, so that other threads get the interpreter in between.
    columns = np.fromiter(
        chain.from_iterable(map(numbers.__getitem__, items) for items in lists), np.int32
    )
    offsets = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    matrix = csr_array((np.ones_like(columns), columns, offsets), (len(lists), len(numbers)))
    return matrix, list(numbers)


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(BLANKS).split()


def _word_terms(raw: bytes) -> list[str]:
    word = raw.decode()
    if word.isascii():
        if word.isalpha() and word[1:].islower():
            return [_stem(word)]
        return _name_terms(word)
    found = []
    folded = "".join(map(_fold, unicodedata.normalize("NFKC", word)))
    for place, run in enumerate(UNSPACED.split(folded)):
        if place % 2:
            found += [*run, *map("".join, pairwise(run))]
        else:
            found += _name_terms(run)
    return found


def _name_terms(text: str) -> list[str]:
    """Each name whole and in parts. `map_batches`, `map-batches` and `mapBatches` are alike."""
    found, dashes = [], ""
    for name in NAME.findall(text):
        if name[0] == "-":
            dashes = name
            continue
        if dashes:
            found.append(dashes + name)
            dashes = ""
        if VERSION.match(name):
            name = name[1:]
        pieces = name[:MAX_NAME].split(".")
        if len(pieces) > 1:
            found += map(str.lower, map(".".join, pairwise(pieces)))
        if len(pieces) > 2:
            found.append(name.lower())
        for piece in pieces:
            parts = [part for part in PART_BREAK.split(piece) if part]
            found += map(_stem, parts)
            if len(parts) > 1:
                found.append(_stem("".join(parts)))
    return found


def _stem(word: str) -> str:
    word = word.casefold()
    return _stemmer("russian" if "а" <= word[0] <= "я" else "english").stemWord(word)


@cache
def _stemmer(language: str) -> Stemmer:
    # Without its cache a stemmer runs no Python code, so threads may share it.
    return Stemmer(language, 0)


@lru_cache(maxsize=1 << 15)
def _fold(character: str) -> str:
    """Drops accents, blanks punctuation, and writes Traditional characters as Simplified."""
    if character.isascii():
        return chr(BLANKS[ord(character)])
    kind = unicodedata.category(character)
    if kind == "Cf":
        return ""
    if kind[0] not in "LNM":
        return " "
    if character < "\u0400" or "\u1e00" <= character < "\u2000":
        return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", character))
    return simplified(character) if re.match(f"[{HAN}]", character) else character
