"""The literal text that a pattern cannot match without. Finding it is far quicker than a regex."""

from dataclasses import dataclass

from fsserver.shell.matching import syntax as s

MOST = 12
"""Each needle is one pass over the text."""
BEFORE_WORD = (s.BOUNDARY, s.WORD_START, s.NO_WORD_BEFORE)
AFTER_WORD = (s.BOUNDARY, s.WORD_END, s.NO_WORD_AFTER)


@dataclass(frozen=True)
class Literals:
    needles: tuple[str, ...]
    """A matching line holds one of them. A leading newline stands for the start of the line."""
    fold: bool
    enough: bool = False
    """Whether a line that holds one is sure to match, given the two conditions below."""
    starts_word: bool = False
    ends_word: bool = False


def literals_of(node: s.Node) -> list[Literals]:
    """Requirements that all hold, the most selective first."""
    folds = {leaf.fold for leaf in s.walk(node) if isinstance(leaf, s.Char | s.Class)}
    fold, items = True in folds, _flat(node)
    before = bool(items) and items[0] in BEFORE_WORD
    after = len(items) > before and items[-1] in AFTER_WORD
    whole = _strings(s.Series(tuple(items[before : len(items) - after])))
    if whole and _usable(whole) and len(folds) == 1:
        words = all(needle.replace("_", "a").isalnum() for needle in whole)
        if words or not (before or after):
            return [Literals(tuple(whole), fold, True, before, after)]
    found = sorted(_required(node), key=_cost)
    return [Literals(tuple(needles), fold) for needles in found[:2] if _cost(needles) < 1]


def _flat(node: s.Node) -> list[s.Node]:
    if isinstance(node, s.Series):
        return [leaf for item in node.items for leaf in _flat(item)]
    return _flat(node.item) if isinstance(node, s.Group) and s.captures(node.opening) else [node]


def _usable(needles: list[str]) -> bool:
    return all(needle.lstrip("\n") and "\n" not in needle[1:] for needle in needles)


def _cost(needles: list[str]) -> float:
    """Passes over the text, plus a guess at the lines that will be checked in vain."""
    sizes = ((len(needle.encode()), needle.isalnum() or needle == " ") for needle in needles)
    return sum(0.02 + (4 if common else 1) * 0.25 ** min(size, 20) for size, common in sizes)


def _strings(node: s.Node) -> list[str] | None:
    """Every string that the node matches, if they are few."""
    match node:
        case s.Char(char):
            return [char]
        case s.Group(item, opening) if s.captures(opening):
            return _strings(item)
        case s.Class(members, False) if len(members) <= 2 and members.isalnum():
            return list(members)
        case s.Repeat(item, least, most, "" | "?") if most is not None and most <= 6:
            return _strings(s.Choice(tuple(s.Series((item,) * n) for n in range(least, most + 1))))
        case s.Series(items) | s.Choice(items):
            found = [""] if isinstance(node, s.Series) else []
            for item in items:
                if (more := _strings(item)) is None:
                    return None
                if isinstance(node, s.Series):
                    found = [head + tail for head in found for tail in more]
                else:
                    found += more
                if len(found) > MOST:
                    return None
            return found
    return ["\n"] if node == s.START else None


def _required(node: s.Node) -> list[list[str]]:
    """Sets of strings: a match holds a member of each."""
    found: list[list[str]] = []
    run = [""]
    for item in _flat(node):
        strings = _strings(item)
        if isinstance(item, s.Repeat) and item.least and not strings:
            # The first turn extends the run; how many follow is open.
            once = _strings(item.item)
            if once and len(once) == 1:
                run = [head + once[0] * min(item.least, 8) for head in run]
            found += _required(item.item)
        elif isinstance(item, s.Group) and item.opening in ("(?=", "(?<=", "(?>"):
            found += _required(item.item)
        elif isinstance(item, s.Choice) and not strings:
            branches = [min(_required(branch), key=_cost, default=[""]) for branch in item.items]
            found.append([needle for branch in branches for needle in branch])
        if strings and len(strings) == 1:
            run = [head + strings[0] for head in run]
        elif strings and len(run) * len(strings) <= MOST:
            found.append(run)
            run = [head + tail for head in run for tail in strings]
        else:
            found.append(run)
            run = strings or [""]
    unique = dict.fromkeys(tuple(dict.fromkeys(needles)) for needles in [*found, run])
    return [list(each) for each in unique if len(each) <= MOST and _usable(list(each))]
