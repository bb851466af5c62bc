"""Text to index terms. A term is stored as a 64-bit hash, so there is no vocabulary to hold."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
import stringzilla
from scipy.sparse import csr_array
from Stemmer import Stemmer
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from fsserver.snapshot.index.chinese import simplified
from fsserver.snapshot.index.words import count_words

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

TermCounts = tuple[np.ndarray, csr_array]


def terms(text: str) -> list[str]:
    return [term for word in split_words(text) for term in word_terms(word)]


def split_words(text: str) -> list[bytes]:
    return _blanked(text).split()


def hashes(terms: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, terms)), np.uint64)


class Vocabulary(dict[bytes, bytes]):
    """The hashes of each word's terms, end to end. It spares analysing a word a second time."""

    def __missing__(self, word: bytes) -> bytes:
        found = b"".join([xxh3_64_digest(term.encode()) for term in word_terms(word)])
        if len(word) < 64:  # Longer ones, such as a clause in Chinese, seldom come again.
            self[word] = found
        return found


def count_terms(texts: Sequence[str], vocabulary: Vocabulary | None = None) -> TermCounts:
    """The sorted hashes of the terms, and how often each (a row) is in each text (a column).

    Each distinct word is analysed once; a matrix product spreads its terms over its uses.
    """
    words_in_texts, words = count_words([_blanked(text) for text in texts])
    analysed = list(map((Vocabulary() if vocabulary is None else vocabulary).__getitem__, words))
    every = np.frombuffer(b"".join(analysed), ">u8").astype(np.uint64)
    found, numbers = np.unique(every, return_inverse=True)
    offsets = np.cumsum([0, *map(len, analysed)], dtype=np.int32) // 8
    entries = np.ones(len(numbers), np.int32), numbers.astype(np.int32), offsets
    return found, (words_in_texts @ csr_array(entries, (len(words), len(found)))).T.tocsr()


def _blanked(text: str) -> bytes:
    return stringzilla.translate(text.encode(errors="replace"), BLANKS)


def word_terms(raw: bytes) -> list[str]:
    word = raw.decode()
    if word.isascii():
        if (bare := word.rstrip(".")).isalpha() and bare[1:].islower():
            return [_stem(bare)]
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


@lru_cache(maxsize=1 << 15)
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
