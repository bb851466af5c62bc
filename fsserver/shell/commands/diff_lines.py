"""The shortest edit between two lists of lines (Myers, 1986), tidied as GNU diff tidies it."""

from collections.abc import Callable

Change = tuple[int, int, int, int]
"""Lines `range(a, b)` of the old file become `range(c, d)` of the new one."""


def changes(
    old: list[bytes], new: list[bytes], context: int, tick: Callable[[], object]
) -> list[Change]:
    """Ends that the files share are set aside first, all but `context` lines."""
    head = _shared(old, new)
    tail = max(_shared(old[head:][::-1], new[head:][::-1]) - context, 0)
    head = max(head - context, 0)
    found = _changes(old[head : len(old) - tail], new[head : len(new) - tail], tick)
    return [(a + head, b + head, c + head, d + head) for a, b, c, d in found]


def _shared(old: list[bytes], new: list[bytes]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(old), len(new)))


def _changes(old: list[bytes], new: list[bytes], tick: Callable[[], object]) -> list[Change]:
    marks = []
    for lines, others in ((old, set(new)), (new, set(old))):
        # A line that the other file lacks is changed for sure, and need not be searched.
        marks.append([line not in others for line in lines] + [False])
    xs, ys = ([n for n, gone in enumerate(each[:-1]) if not gone] for each in marks)
    a, b = [old[n] for n in xs], [new[n] for n in ys]
    pending = [(0, len(a), 0, len(b))]
    while pending:
        left, right, top, bottom = pending.pop()
        while left < right and top < bottom and a[left] == b[top]:
            left, top = left + 1, top + 1
        while left < right and top < bottom and a[right - 1] == b[bottom - 1]:
            right, bottom = right - 1, bottom - 1
        if left < right and top < bottom:
            x, y = _middle(a, b, (left, right, top, bottom), tick)
            pending += [(left, x, top, y), (x, right, y, bottom)]
            continue
        for side, places in enumerate((xs[left:right], ys[top:bottom])):
            for n in places:
                marks[side][n] = True
    _slide(old, marks[0], marks[1])
    _slide(new, marks[1], marks[0])
    found, x, y = [], 0, 0
    while x < len(old) or y < len(new):
        x_end, y_end = marks[0].index(False, x), marks[1].index(False, y)
        if (x_end, y_end) != (x, y):
            found.append((x, x_end, y, y_end))
        x, y = x_end + 1, y_end + 1
    return found


def _middle(
    a: list[bytes], b: list[bytes], box: Change, tick: Callable[[], object]
) -> tuple[int, int]:
    """A point on a shortest path, found by searching from both corners until they meet."""
    left, right, top, bottom = box
    ahead, behind = {left - top: left}, {right - bottom: right}

    def diagonals(reached: dict[int, int]) -> range:
        low, high = min(reached), max(reached)
        low += -1 if low > left - bottom else 1
        high += 1 if high < right - top else -1
        return range(high, low - 1, -2)

    while True:
        tick()
        last, ahead = ahead, {}
        for d in diagonals(last):
            x = max(last.get(d - 1, -2) + 1, last.get(d + 1, -1))
            while x < right and x - d < bottom and a[x] == b[x - d]:
                x += 1
            ahead[d] = x
            if d in behind and behind[d] <= x:
                return x, x - d
        last, behind = behind, {}
        for d in diagonals(last):
            x = min(last.get(d - 1, 2**40), last.get(d + 1, 2**40) - 1)
            while x > left and x - d > top and a[x - 1] == b[x - d - 1]:
                x -= 1
            behind[d] = x
            if d in ahead and x <= ahead[d]:
                return x, x - d


def _slide(lines: list[bytes], marks: list[bool], others: list[bool]) -> None:
    """Moves each run of changed lines over equal neighbours: to join other runs, then to face a
    run in the other file, or else as far down as it goes. Both lists of marks end in False.
    """
    # For each count of unchanged lines, whether the other file has a run after that many.
    facing = [n > 0 and others[n - 1] for n, mark in enumerate(others) if not mark]
    end = kept = 0
    while end < len(lines):
        if not marks[end]:
            end, kept = end + 1, kept + 1
            continue
        start, end, size = end, marks.index(False, end), 0
        while size != end - start:
            size = end - start
            while start and lines[start - 1] == lines[end - 1]:
                start, end, kept = start - 1, end - 1, kept - 1
                marks[start], marks[end] = True, False
                while marks[start - 1]:
                    start -= 1
            best = end if facing[kept] else None
            while end < len(lines) and lines[start] == lines[end]:
                marks[start], marks[end] = False, True
                start, end, kept = start + 1, marks.index(False, end), kept + 1
                best = end if facing[kept] else best
        while best is not None and best < end:
            start, end, kept = start - 1, end - 1, kept - 1
            marks[start], marks[end] = True, False
