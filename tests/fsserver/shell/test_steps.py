"""Matching by steps, against the regex engines that it stands in for."""

import re
from random import Random

import numpy as np
import pytest

from fsserver.shell.core.call import ShellCall
from fsserver.shell.grep.pattern import STEPPED_BYTES, STEPPED_LINES, Pattern
from fsserver.shell.grep.pieces import Pieces, joined
from fsserver.snapshot.view import View
from tests.support.snapshots import make_snapshot

ATOMS = ["a", "b", "k", " ", "é", "重", ".", "[ab]", "[a1]", "[^ ]", "[^a]", "[0-9]", r"\w", r"\s"]
COUNTS = ["", "", "", "+", "+", "*", "?", "{2}", "{1,2}", "{2,}"]
EDGES = [""] * 8 + [r"\b", r"\<", r"\>", "^", "$"]


def test_steps_find_what_the_engines_find():
    random, view, stepped = Random(0), View(make_snapshot({"/a.md": "a"})), 0
    for n in range(900):
        letters = "aaabb1  _K" + "éÉ重\N{KELVIN SIGN}—😀" * (n % 2)
        texts = ("".join(random.choices(letters, k=random.randrange(9))) for _ in range(64))
        lines = Pieces.of([f"{text}\n".encode() for text in texts])
        parts = (EDGES, ATOMS, COUNTS) * random.randint(1, 3) + (EDGES,)
        source = "".join(map(random.choice, parts))
        flags, whole = random.choice(["", "", "i"]), random.choice(["", "", "", "word", "line"])
        pattern = Pattern(ShellCall(view), [source], "extended", flags, whole)
        if not pattern.steps:
            continue
        stepped += len(lines) >= STEPPED_LINES
        each = list(enumerate(lines.unterminated()))
        expected = [(n, line[a:b]) for n, line in each for a, b in pattern.spans(line)]
        batches = (zip(a.tolist(), b.tolist(), strict=True) for a, b in pattern.found_in(lines))
        assert [found for batch in batches for found in batch] == expected, source
        assert set(np.flatnonzero(pattern.among(lines))) == {n for n, _ in expected}, source
    assert stepped > 250


@pytest.mark.parametrize("source", ["[ab]+", "aa", "a[ab]{1,2}", r"\w+é", r"\bb[^ ]*"])
def test_one_long_line_is_matched_by_steps_too(source):
    line = "".join(Random(0).choices("aaabé ", k=2 * STEPPED_BYTES)).encode()
    pattern = Pattern(ShellCall(View(make_snapshot({"/a.md": "a"}))), [source], "extended")
    found = [
        one for _, some in pattern.found_in(Pieces.of([line + b"\n"])) for one in some.tolist()
    ]
    assert found == [one.encode() for one in re.findall(source, line.decode())]


def test_pieces_of_any_size_are_joined_row_by_row():
    random = Random(0)
    sizes = [0, 1, 2, 3, 7, 8, 9, 255, 256, 3000]
    columns = [[random.randbytes(random.choice(sizes)) for _ in range(500)] for _ in range(3)]
    expected = b"".join(map(b"".join, zip(*columns, strict=True)))
    assert joined([Pieces.of(column) for column in columns]) == expected
