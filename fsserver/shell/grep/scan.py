"""Finds the lines that match: by needles where the pattern has some, else by RE2."""

import numpy as np
import stringzilla

from fsserver.shell.grep.pattern import Pattern
from fsserver.shell.grep.required import Requirement
from fsserver.shell.grep.text import NONE, ScannedFiles, Text, changes
from fsserver.shell.grep.window import TextWindow

WINDOW = 1 << 20
"""Bytes searched at once. Each may be a find, which takes some forty bytes to deal with."""
DENSE = 100
"""Needles that cost more, such as any letter, are found many times in nearly every line."""
Runs = list[tuple[int, int]]


def matching_lines(pattern: Pattern, files: ScannedFiles) -> np.ndarray:
    """Ascending line numbers."""
    if pattern.matches_all:
        return files.every_line()
    required = pattern.requirement
    if pattern.across_lines or (pattern.steps and required and required.cost > DENSE):
        return _verified(pattern, files.text, files.every_line())
    if required:
        windows = _windows(files, WINDOW)
        found = [_by_needles(pattern, required, files.text, runs) for runs in windows]
    else:
        windows = _windows(files, min(WINDOW, pattern.reach))
        found = [_by_regex(pattern, files.text, runs) for runs in windows]
    return np.concatenate([NONE, *found])


def _windows(files: ScannedFiles, most: int) -> list[Runs]:
    """The files' runs, each cut at a line after `most` bytes, so that no step is long or large."""
    windows: list[Runs] = [[]]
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


def _by_needles(pattern: Pattern, required: Requirement, text: Text, runs: Runs) -> np.ndarray:
    # A run longer than a window is one line, which is checked whole and not find by find.
    long = [a for a, b in runs if b - a > WINDOW and _may_have(required, text, a, b)]
    sure, unsure = [NONE], [np.array(long, np.int64)]
    short = [(start, end) for start, end in runs if end - start <= WINDOW]
    window = TextWindow(text, short or [(0, 0)])
    for needle in required.needles:
        pattern.call.time_left()
        at, doubt = window.find(needle, pattern.crowded)
        sure.append(at[~doubt] if required.enough else NONE)
        unsure.append(at[doubt] if required.enough else at)
    if pattern.folds and len(text.odd_cases):
        unsure += [text.odd_cases[low:high] for low, high in text.odd_cases.searchsorted(runs)]
    lines, doubtful = _lines_at(text, sure), _lines_at(text, unsure)
    if not len(doubtful):
        return lines
    verified = _verified(pattern, text, np.setdiff1d(doubtful, lines, assume_unique=True))
    return np.sort(np.append(lines, verified), kind="stable")


def _may_have(required: Requirement, text: Text, start: int, end: int) -> bool:
    line = stringzilla.Str(text.data)[start:end]
    literals = (needle.literal for needle in required.needles)
    # A needle for `^word` begins with the newline before the line.
    return any(bit or line.find(literal.strip(b"\n")) >= 0 for _, literal, bit in literals)


def _by_regex(pattern: Pattern, text: Text, runs: Runs) -> np.ndarray:
    found, unchecked = [], []
    for position, end in runs:
        pattern.call.time_left()
        if end - position > pattern.reach:
            unchecked.append(position)  # One line, too long for RE2.
            continue
        while position < end and (at := pattern.first_end(text.data, position, end - 1)) >= 0:
            found.append(at)
            position = text.data.find(b"\n", at) + 1
    lines = _lines_at(text, [np.array(found + unchecked, np.int64)])
    return lines if pattern.exact and not unchecked else _verified(pattern, text, lines)


def _lines_at(text: Text, positions: list[np.ndarray]) -> np.ndarray:
    at = np.sort(np.concatenate(positions), kind="stable")
    if not len(at):
        return NONE
    low, high = text.starts.searchsorted((at[0], at[-1]), "right").tolist()
    lines = text.starts[low:high].searchsorted(at, "right") + (low - 1)
    return lines[changes(lines)]


def _verified(pattern: Pattern, text: Text, lines: np.ndarray) -> np.ndarray:
    kept = [pattern.among(text.pieces(lines[part])) for part in text.parts(lines)]
    return lines[np.concatenate([np.zeros(0, bool), *kept])]
