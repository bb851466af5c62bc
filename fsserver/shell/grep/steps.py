"""Finds all matches of a pattern that never has to go back, such as `https?://[^ )]+`, at once.

Such a pattern is a row of steps, each a character or a class with a count. NumPy takes each step
from every possible start together, where a regex engine would be called once for each match.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
import regex
import stringzilla

from fsserver.shell.grep import rewrite
from fsserver.shell.grep import syntax as s
from fsserver.shell.grep.needles import ASCII, slots_of
from fsserver.shell.grep.required import flattened

MOST_STEPS = 32
WORD, NEWLINE = s.Class(s.WORD), s.Char("\n")
EDGES: dict[s.Assertion, tuple[s.Char | s.Class, tuple[bool, ...]]] = {
    s.START: (NEWLINE, (False, False, True, True)),
    s.END: (NEWLINE, (False, True, False, True)),
    s.BOUNDARY: (WORD, (False, True, True, False)),
    s.WORD_START: (WORD, (False, True, False, False)),
    s.WORD_END: (WORD, (False, False, True, False)),
    s.NO_WORD_BEFORE: (WORD, (True, True, False, False)),
    s.NO_WORD_AFTER: (WORD, (True, False, True, False)),
}
"""Whether each holds with a member on neither side, after it, before it, and on both sides."""

Members = s.Char | s.Class


@dataclass(frozen=True)
class Step:
    members: Members
    least: int = 1
    most: int | None = 1


Steps = list[Step | s.Assertion]


def steps_of(node: s.Node) -> Steps | None:
    """None unless the pattern is such a row, stays within a line and has a start to look for."""
    steps: Steps = []
    for item in flattened(node):
        match item:
            case s.Char() | s.Class() if item != NEWLINE:
                steps.append(Step(item))
            case s.Repeat(s.Char() | s.Class() as members, least, most, "") if members != NEWLINE:
                steps.append(Step(members, least, most))
            case s.Assertion() if item in EDGES:
                steps.append(item)
            case _:
                return None
    first = next((step for step in steps if isinstance(step, Step)), None)
    if not first or not (first.least or steps[0] == s.START) or len(steps) > MOST_STEPS:
        return None
    return steps if all(_is_final(step, steps[n:]) for n, step in enumerate(steps, 1)) else None


def _is_final(step: Step | s.Assertion, following: Steps) -> bool:
    """Whether what follows could never use a character that the step gave back."""
    if isinstance(step, s.Assertion) or step.least == step.most:
        return True
    for other in following:
        if isinstance(other, s.Assertion):
            ends_word = other in (s.BOUNDARY, s.WORD_END, s.NO_WORD_AFTER) and step.least > 0
            is_next = other is following[0]
            return is_next and (other == s.END or (ends_word and _is_wordy(step.members)))
        if _bytes(step.members) & _bytes(other.members):
            return False
        if other.least:
            break
    return True


@lru_cache(1024)
def _bytes(members: Members) -> set[int]:
    """At least those that its characters may have."""
    slots = slots_of(members)
    return {byte for slot in slots for byte in slot.allowed} if slots else set(range(256))


def _is_wordy(members: Members) -> bool:
    return members == WORD or _bytes(members) <= _bytes(WORD) & set(ASCII)


def _is_wide(members: Members) -> bool:
    """Whether a character beyond ASCII may be one. With -i, the Kelvin sign is a k."""
    return members.fold or max(_bytes(members)) > 127


def spans_by_steps(steps: Steps, lines: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Where the matches start and end. Raises UnicodeDecodeError."""
    used = (step.members if isinstance(step, Step) else EDGES[step][0] for step in steps)
    return Characters(lines, lines.isascii() or not any(map(_is_wide, used))).spans(steps)


class Characters:
    """Whole lines, as one number for each character, or for each byte if that makes no odds."""

    def __init__(self, data: bytes, bytewise: bool) -> None:
        self._data, self._bytewise, self._masks = data, bytewise, dict[Members, np.ndarray]()
        self._codes = np.frombuffer(b"" if bytewise else data.decode().encode("utf-32-le"), "<u4")
        self._narrow = data if bytewise else self._codes.clip(0, 128).astype(np.uint8).tobytes()

    def spans(self, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
        if steps[0] == s.START:
            starts = np.append(0, np.flatnonzero(self._mask(NEWLINE))[:-1] + 1)
            return self._in_bytes(*self._walk(steps[1:], starts))
        first, *later = (step for step in steps if isinstance(step, Step))
        mask = self._mask(first.members)
        if steps[0] is first and first.most is None:
            # Starts inside a run matter only if the match before them ends there.
            starts, ends = self._walk(steps, np.flatnonzero(mask > np.roll(mask, 1)))
            if not (mask[ends - 1] & mask[ends]).any():
                return self._in_bytes(*_without_overlaps(starts, ends))
        # Listing the starts is what takes long, so the next two characters thin them out first.
        for n, (before, step) in enumerate(pairwise([first, *later[:2]]), 1):
            if before.most != 1 or not step.least:
                break
            mask = mask & np.roll(self._mask(step.members), -n)
        return self._in_bytes(*_without_overlaps(*self._walk(steps, np.flatnonzero(mask))))

    def _walk(self, steps: Steps, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The text ends in a newline, so no step leaves it, and one is before its start too."""
        at = starts
        for step in steps:
            if isinstance(step, s.Assertion):
                members, holds = EDGES[step]
                mask = self._mask(members)
                fits = np.array(holds)[2 * mask[at - 1] + mask[at]]
            else:
                taken = self._run(step, at)
                at, fits = at + taken, taken >= step.least
            if not fits.all():
                kept = np.flatnonzero(fits)
                starts, at = starts[kept], at[kept]
        return starts, at

    def _run(self, step: Step, at: np.ndarray) -> np.ndarray:
        """How many characters the step takes from each place."""
        mask = self._mask(step.members)
        if step.most == 1:
            return mask[at]
        stops = np.append(np.flatnonzero(mask[:-1] > mask[1:]) + 1, len(mask))
        # If the places are the starts of all the runs, each one's end need not be looked up.
        is_paired = len(at) == len(stops) - 1 and ((at < stops[:-1]) & mask[at]).all()
        if not (is_paired and (at[1:] > stops[:-2]).all()):
            stops = np.where(mask[at], stops[stops.searchsorted(at, "right")], at)
        return np.minimum(stops[: len(at)] - at, len(mask) if step.most is None else step.most)

    def _mask(self, members: Members) -> np.ndarray:
        if members not in self._masks:
            mask = np.frombuffer(stringzilla.translate(self._narrow, _table(members)), bool)
            if not self._bytewise and _is_wide(members):
                mask, (places, distinct, which) = mask.copy(), self._wide
                mask[places] = _has(members, distinct)[which]
            self._masks[members] = mask
        return self._masks[members]

    @cached_property
    def _wide(self) -> tuple[np.ndarray, str, np.ndarray]:
        """Where characters beyond ASCII are, the distinct ones, and which of those each is."""
        places = np.flatnonzero(self._codes > 127)
        codes = self._codes[places]
        used = np.zeros(int(codes.max()) + 1, bool)
        used[codes] = True
        distinct, numbers = np.flatnonzero(used), np.empty(len(used), np.int32)
        numbers[distinct] = np.arange(len(distinct))
        return places, distinct.astype("<u4").tobytes().decode("utf-32-le"), numbers[codes]

    def _in_bytes(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._bytewise:
            return starts, ends
        offsets = np.flatnonzero(np.frombuffer(self._data, np.int8) >= -64)
        return offsets[starts], offsets[ends]


def _has(members: Members, characters: str) -> np.ndarray:
    """Which of the characters, none of them a newline, are members."""
    marked = regex.sub(rewrite.source_of(members, True), "\n", characters)
    return np.frombuffer(marked.encode("utf-32-le"), "<u4") == ord("\n")


@lru_cache(1024)
def _table(members: Members) -> bytes:
    table = _has(members, ASCII.decode())
    table[ord("\n")] = members == NEWLINE
    return table.tobytes() + bytes(128)


def _without_overlaps(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first match, the first that starts after it, and so on."""
    overlapped = np.flatnonzero(starts[1:] < ends[:-1])
    if not len(overlapped):
        return starts, ends
    kept, free = np.ones(len(starts), bool), 0
    following = starts.searchsorted(ends[overlapped])
    for n, after in zip(overlapped.data, following.data, strict=True):
        if n >= free:
            kept[n + 1 : after], free = False, after
    return starts[kept], ends[kept]
