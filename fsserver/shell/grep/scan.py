"""Finds the lines that match: by needles where the pattern has some, else by RE2."""

import numpy as np

from fsserver.shell.grep.pattern import UNANCHORED, Pattern
from fsserver.shell.grep.required import Requirement
from fsserver.shell.grep.text import LARGEST_BATCH, NONE, ScannedFiles, Text, changes
from fsserver.shell.grep.window import Window

Runs = list[tuple[int, int]]


def matching_lines(pattern: Pattern, files: ScannedFiles, first_only: bool = False) -> np.ndarray:
    """Ascending line numbers. With `first_only`, a file's later matches may be left out."""
    if pattern.matches_all:
        return files.every_line()
    if pattern.across_lines:
        return _verified(pattern, files.text, files.every_line())
    if first_only and pattern.exact:
        return _first_lines(pattern, files)
    scan = _by_needles if pattern.requirements else _by_regex
    found = [scan(pattern, files.text, runs) for runs in _windows(pattern, files)]
    return found[0] if len(found) == 1 else np.concatenate([NONE, *found])


def _windows(pattern: Pattern, files: ScannedFiles) -> list[Runs]:
    """The files' runs, cut at lines so that no step is long or large."""
    most = 2 * LARGEST_BATCH if pattern.requirements else min(2 * LARGEST_BATCH, pattern.reach)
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


def _by_needles(pattern: Pattern, text: Text, runs: Runs) -> np.ndarray:
    window = Window(text, runs)
    best, *others = pattern.requirements
    sure, unsure = _containing(pattern, best, window)
    if others and len(unsure) * 1500 > others[0].cost * len(window.array):
        found = _containing(pattern, others[0], window)[1]
        unsure = np.intersect1d(unsure, found, assume_unique=True)
    if pattern.folds and len(text.odd_cases):
        bounds = text.odd_cases.searchsorted(runs).tolist()
        odd = _lines_at(text, [text.odd_cases[low:high] for low, high in bounds if low < high])
        unsure = np.union1d(unsure, odd) if len(odd) else unsure
    if not len(unsure):
        return sure
    if not len(sure):
        return _verified(pattern, text, unsure)
    unsure = unsure[sure.take(sure.searchsorted(unsure), mode="clip") != unsure]
    return np.sort(np.concatenate([sure, _verified(pattern, text, unsure)]), kind="stable")


def _containing(
    pattern: Pattern, required: Requirement, window: Window
) -> tuple[np.ndarray, np.ndarray]:
    """Lines that are sure to match, and lines that may."""
    sure, unsure = [], []
    for needle in required.needles:
        pattern.call.time_left()
        at, doubt = window.find(needle, pattern.crowded)
        if not len(at):
            continue
        at = window.in_text(at)
        if not required.enough:
            unsure.append(at)
        elif doubt.any():
            sure.append(at[~doubt])
            unsure.append(at[doubt])
        else:
            sure.append(at)
    return _lines_at(window.text, sure), _lines_at(window.text, unsure)


def _lines_at(text: Text, parts: list[np.ndarray]) -> np.ndarray:
    parts = [part for part in parts if len(part)]
    if not parts:
        return NONE
    at = np.sort(np.concatenate(parts), kind="stable") if parts[1:] else parts[0]
    low, high = text.starts.searchsorted((at[0], at[-1]), "right").tolist()
    if len(at) > high - low:
        # With more finds than lines, it is quicker to look each line up among the finds.
        before = at.searchsorted(text.starts[low - 1 : high + 1])
        return (before[1:] != before[:-1]).nonzero()[0] + (low - 1)
    lines = text.starts[low:high].searchsorted(at, "right") + (low - 1)
    return lines[changes(lines)]


def _by_regex(pattern: Pattern, text: Text, runs: Runs) -> np.ndarray:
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


def _first_lines(pattern: Pattern, files: ScannedFiles) -> np.ndarray:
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
