"""Holds: a restricted page that moves stays under the rule of the path it came from."""

from collections.abc import Iterable, Mapping, Sequence
from posixpath import basename, dirname

from msgspec.structs import replace

from ingest.access.moves import Move, folders
from ingest.access.policy import Policy
from store.format.head import Carryover, Rules
from store.page import PUBLIC, Page, covers
from store.tree import Changes

REMEMBERED = 2000
"""Removed restricted pages that are still recognised if they come back under another path."""


def standing_holds(carryover: Carryover, rules: Rules) -> dict[str, tuple[str, ...]]:
    """The holds, less those under a folder that a new rule makes public. "/" does not count."""
    before, policy = carryover.rules[0] if carryover.rules else {}, Policy(rules)
    opened = {
        key for key, groups in rules.items() if PUBLIC in groups and before.get(key) != groups
    }
    return {
        place: formers
        for place, formers in carryover.holds.items()
        if policy.key(place) not in opened - {"/"}
    }


def under_rules(
    pages: Mapping[str, Page], carryover: Carryover, tables: Iterable[Rules]
) -> Mapping[str, Page]:
    """Stored pages, restricted by each of the tables and by the holds."""
    for rules in tables:
        policy = Policy(rules, standing_holds(carryover, rules))
        pages = {path: policy.apply(page) for path, page in pages.items()}
    return pages


def carried_over(carryover: Carryover, rules: Rules, force: bool) -> Carryover:
    """What a sync under these rules keeps of the last one's carryover."""
    if force:
        return Carryover((rules,))
    return Carryover((rules,), standing_holds(carryover, rules), carryover.gone)


def describe_holds(carryover: Carryover) -> dict[str, str]:
    return {
        place: f"Moved from {formers[-1]}, whose access rule still applies. To open it, add "
        f'"{place}" = ["public"] to [access], or run `docshell sync --force`.'
        for place, formers in carryover.holds.items()
    }


def hold_moved(
    policy: Policy,
    carryover: Carryover,
    old: Mapping[str, Page],
    new: Mapping[str, Page],
    changes: Changes,
    moves: Sequence[Move],
) -> Carryover:
    """The carryover with the holds that the new pages need, and with no others."""
    holds = dict(policy.holds)
    held, plain = Policy(policy.rules, holds), Policy(policy.rules)

    def hold(place: str, formers: Sequence[str]) -> None:
        holds[place] = tuple(dict.fromkeys((*holds.get(place, ()), *formers)))

    def is_open(path: str, formers: Sequence[str]) -> bool:
        access = held(path) + ((new[path].groups,) if new[path].groups else ())
        return not all(covers(access, plain(former)) for former in formers)

    before, after = (folders(old), folders(new)) if moves else (set(), set())
    for move in moves:
        source, target = move.old.path, move.new.path
        if is_open(target, policy.aliases(source)):
            renamed = [
                (former, place)
                for former, place in _parents(source, target)
                if former not in after and place not in before and policy(former)
            ]
            if renamed:
                hold(renamed[-1][1], policy.aliases(renamed[-1][0]))
            if is_open(target, policy.aliases(source)):
                hold(target, policy.aliases(source))

    gone = dict(carryover.gone)
    for path in changes.added:
        if is_open(path, formers := carryover.gone.get(new[path].origin, ())):
            hold(path, formers)
        gone.pop(new[path].origin, None)
    moved = {move.old.path for move in moves if move.certain}
    arrived = {new[path].origin for path in (*changes.added, *changes.changed)}
    for path in changes.removed:
        if path not in moved and old[path].origin not in arrived and policy(path):
            gone[old[path].origin] = tuple(policy.aliases(path))

    needed = {
        place
        for path in (new if holds else ())
        if (places := held.holding(path)) and not covers(plain(path), held(path))
        for place in places
    }
    return replace(
        carryover,
        holds={place: holds[place] for place in sorted(needed)},
        gone=dict(list(gone.items())[-REMEMBERED:]),
    )


def _parents(source: str, target: str) -> list[tuple[str, str]]:
    """The pairs of folders, innermost first, of which renaming one to the other is this move."""
    pairs = []
    while basename(source) == basename(target) and "/" not in (dirname(source), dirname(target)):
        source, target = dirname(source), dirname(target)
        pairs.append((source, target))
    return pairs
