"""Works out which needles a pattern cannot match without."""

from dataclasses import dataclass

from fsserver.shell.grep import syntax as s
from fsserver.shell.grep.needles import LONGEST, Needle, Slots, best_needle, slots_of

MOST = 16
"""Each needle is one pass over the text."""
REGEX_COST = 4.0
"""Of RE2 without any needle, in the unit of `Needle.cost`."""


@dataclass(frozen=True)
class Requirement:
    needles: tuple[Needle, ...]
    """A matching line has one of them."""
    enough: bool = False
    """Whether a line that has one matches."""

    @property
    def cost(self) -> float:
        return sum(needle.cost for needle in self.needles)


def cheapest_requirement(node: s.Node) -> Requirement | None:
    """None if RE2 alone would be quicker."""
    if (forms := _forms(node)) and (whole := _requirement(forms, exact=True)) and whole.enough:
        return whole
    best = min(_required(node), key=lambda each: each.cost, default=None)
    return best if best and best.cost < REGEX_COST else None


def _requirement(forms: list[Slots], exact: bool = False) -> Requirement | None:
    found = [best_needle(form) for form in forms]
    needles = [needle for needle, _ in found if needle]
    if len(needles) < len(forms):
        return None
    return Requirement(tuple(dict.fromkeys(needles)), exact and all(whole for _, whole in found))


def flattened(node: s.Node) -> list[s.Node]:
    if isinstance(node, s.Series):
        return [leaf for item in node.items for leaf in flattened(item)]
    return (
        flattened(node.item) if isinstance(node, s.Group) and s.captures(node.opening) else [node]
    )


def _forms(node: s.Node) -> list[Slots] | None:
    """Everything that the node matches, if that takes only a few forms."""
    match node:
        case s.Char() | s.Class() | s.Assertion():
            return [slots] if (slots := slots_of(node)) else None
        case s.Group(item, opening) if s.captures(opening):
            return _forms(item)
        case s.Repeat(item, least, most, "" | "?") if most is not None and most <= LONGEST:
            once = _forms(item)
            if once is None or most - least > 3 or (once[1:] and most > 1):
                return None
            return list(dict.fromkeys(form * n for form in once for n in range(least, most + 1)))
        case s.Series(items) | s.Choice(items):
            found: list[Slots] = [()] if isinstance(node, s.Series) else []
            for item in items:
                if (more := _forms(item)) is None:
                    return None
                found = _joined(found, more) if isinstance(node, s.Series) else found + more
                if len(found) > MOST:
                    return None
            return found or None
    return None


def _joined(heads: list[Slots], tails: list[Slots]) -> list[Slots]:
    # One slot past the longest needle is kept, to show that the form goes on.
    return [(head + tail)[: LONGEST + 1] for head in heads for tail in tails]


def _required(node: s.Node) -> list[Requirement]:
    found: list[Requirement] = []
    runs: list[list[Slots]] = []
    run: list[Slots] = [()]
    for item in flattened(node)[: 4 * LONGEST]:
        forms = _forms(item)
        if forms and len(run) * len(forms) <= MOST:
            runs += [run] * (len(forms) > 1)
            run = _joined(run, forms)
            continue
        # The first turns of a repeat end one run, and its last turns begin the next.
        turns: list[Slots] = [()]
        if isinstance(item, s.Repeat) and item.least:
            once = _forms(item.item) or []
            turns = [once[0] * min(item.least, 8)] if len(once) == 1 else turns
            found += _required(item.item) if len(once) != 1 else []
        elif isinstance(item, s.Group) and item.opening in ("(?=", "(?<=", "(?>"):
            found += _required(item.item)
        elif isinstance(item, s.Choice) and not forms and 0 < len(item.items) <= MOST:
            branches = [sorted(_required(each), key=lambda r: r.cost) for each in item.items]
            if all(branches):
                found.append(Requirement(tuple(n for each in branches for n in each[0].needles)))
        runs.append(_joined(run, turns))
        run = forms or turns
    return found + [each for forms in [*runs, run] if (each := _requirement(forms))]
