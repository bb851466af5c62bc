"""Finds the lines that match: by literals where the pattern has some, else by RE2."""

import numpy as np
import stringzilla

from fsserver.shell.matching.literals import Literals
from fsserver.shell.matching.pattern import UNANCHORED, Pattern
from fsserver.shell.matching.text import LARGEST_BATCH, Files, Text

NONE = np.zeros(0, np.int64)
OTHER, WORD, UNKNOWN = 0, 1, 2
KINDS = np.array(
    [UNKNOWN if byte > 127 else chr(byte).isalnum() or byte == 95 for byte in range(256)], np.uint8
)
"""Whether a byte is part of a word. Beyond ASCII, one byte does not tell."""


def matching_lines(pattern: Pattern, files: Files, first_only: bool = False) -> np.ndarray:
    """Ascending line numbers. With `first_only`, a file's later matches may be left out."""
    if pattern.matches_all:
        return files.every_line()
    if pattern.across_lines:
        return _verified(pattern, files.text, files.every_line())
    if first_only and pattern.exact:
        return _first_lines(pattern, files)
    found = [_in_window(pattern, files.text, window) for window in _windows(pattern, files)]
    return np.concatenate([NONE, *found])


def _windows(pattern: Pattern, files: Files) -> list[list[tuple[int, int]]]:
    """The files' runs, cut at lines so that no step is long or large."""
    most = min(2 * LARGEST_BATCH, 2 * LARGEST_BATCH if pattern.literals else pattern.reach)
    windows: list[list[tuple[int, int]]] = [[]]
    starts = files.text.starts
    for start, end in files.runs():
        while end - start > most:
            line = starts.searchsorted(start + most, "right") - 1
            cut = int(starts[line + (starts[line] == start)])
            windows[-1].append((start, cut))
            windows.append([])
            start = cut
        if start < end:
            windows[-1].append((start, end))
    return [window for window in windows if window]


def _in_window(pattern: Pattern, text: Text, runs: list[tuple[int, int]]) -> np.ndarray:
    pattern.call.time_left()
    if not pattern.literals:
        return _by_regex(pattern, text, runs)
    best, *others = pattern.literals
    sure, unsure = _by_literals(best, text, runs)
    # A second pass over the text costs as much as checking one line in every 10 kB.
    if others and len(unsure) * 10_000 > runs[-1][1] - runs[0][0]:
        unsure = np.intersect1d(unsure, _by_literals(others[0], text, runs)[1], assume_unique=True)
    if not len(unsure):
        return sure
    unsure = np.setdiff1d(unsure, sure, assume_unique=True) if len(sure) else unsure
    return np.sort(np.concatenate([sure, _verified(pattern, text, unsure)]))


def _by_literals(
    literals: Literals, text: Text, runs: list[tuple[int, int]]
) -> tuple[np.ndarray, np.ndarray]:
    """Lines that are sure to match, and lines that may."""
    sure, unsure = [], []
    whole = stringzilla.Str(text.data)
    for needle in literals.needles:
        lead, size = needle[0] == "\n", len(needle.encode())
        fold = literals.fold and needle.lower() != needle.upper()
        found = [_positions(whole, needle, max(start - lead, 0), end, fold) for start, end in runs]
        at = found[0] if len(found) == 1 else np.concatenate(found)
        if lead and runs[0][0] == 0:
            unsure.append(np.zeros(1, np.int64))  # No newline comes before the first line.
        if not len(at):
            continue
        if not literals.enough or (fold and not needle.isascii()):
            unsure.append(at + lead)
            continue
        kinds = np.zeros(len(at), np.uint8)
        if literals.starts_word:
            kinds |= KINDS[text.array[at - 1]]
        if literals.ends_word:
            kinds |= KINDS[text.array.take(at + size, mode="clip")]
        if fold:
            # StringZilla folds fully, so that "ss" finds "ß". GNU does not.
            for offset in range(size):
                kinds[text.array.take(at + offset, mode="clip") > 127] = UNKNOWN
        sure.append(at[kinds == OTHER] + lead)
        unsure.append(at[kinds == UNKNOWN] + lead)
    return _lines_at(text, sure), _lines_at(text, unsure)


def _positions(whole: stringzilla.Str, needle: str, start: int, end: int, fold: bool) -> np.ndarray:
    part = whole[start:end]
    if fold:
        return np.array(
            [hit.offset_within(whole) for hit in part.utf8_uncased_matches(needle)], int
        )
    data = needle.encode()
    pieces = part.split(data)
    if len(pieces) == 1:
        return NONE
    sizes = np.fromiter(map(len, pieces), np.int64, len(pieces) - 1)
    return np.cumsum(sizes + len(data)) + (start - len(data))


def _lines_at(text: Text, parts: list[np.ndarray]) -> np.ndarray:
    parts = [part for part in parts if len(part)]
    if not parts:
        return NONE
    at = np.sort(np.concatenate(parts), kind="stable") if parts[1:] else parts[0]
    low, high = text.starts.searchsorted((at[0], at[-1]), "right")
    lines = text.starts[low:high].searchsorted(at, "right") + (low - 1)
    return lines[np.append(True, lines[1:] != lines[:-1])]


def _by_regex(pattern: Pattern, text: Text, runs: list[tuple[int, int]]) -> np.ndarray:
    found, unchecked = [], []
    match, data, find = pattern.quick, text.data, text.data.find
    for position, end in runs:
        pattern.call.time_left()
        if end - position > pattern.reach:
            unchecked.append(position)  # One line, too long for RE2.
            continue
        while position < end and (at := match(UNANCHORED, data, position, end - 1)[0][1]) >= 0:
            found.append(at)
            position = find(b"\n", at) + 1
    lines = _lines_at(text, [np.array(found, np.int64), np.array(unchecked, np.int64)])
    return lines if pattern.exact and not unchecked else _verified(pattern, text, lines)


def _first_lines(pattern: Pattern, files: Files) -> np.ndarray:
    text, match = files.text, pattern.quick
    starts, ends = text.starts[files.firsts], text.starts[files.lasts]
    if (ends - starts).sum() > pattern.reach:
        return matching_lines(pattern, files)
    found = np.array([
        match(UNANCHORED, text.data, start, end - 1)[0][1]
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        if start < end
    ], np.int64)  # fmt: skip
    return _lines_at(text, [found[found >= 0]])


def _verified(pattern: Pattern, text: Text, lines: np.ndarray) -> np.ndarray:
    kept: list[bool] = []
    for low in range(0, len(lines), 4096):
        pattern.call.time_left()
        part = text.lines(lines[low : low + 4096])
        if pattern.exact and sum(map(len, part)) <= pattern.reach:
            match = pattern.quick
            kept += [match(UNANCHORED, line, 0, len(line))[0][0] >= 0 for line in part]
        else:
            kept += [bool(pattern.call.time_left()) and pattern.matches(line) for line in part]
    return lines[np.array(kept, bool)]
