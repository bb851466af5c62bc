"""Holds: a restricted page that moves stays under the rule of the path it came from.

A renamed folder needs none: its rule then matches nothing, and the sync is refused.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from ingest.access.moves import Move
from ingest.access.narrowing import under_policy
from ingest.access.policy import Policy
from ingest.access.rules import as_meant, ruled_paths
from ingest.settings import IngestSettings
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
    pages: Mapping[str, Page],
    carryover: Carryover,
    tables: Iterable[Rules],
    settings: IngestSettings,
) -> Mapping[str, Page]:
    """Stored pages, restricted by each of the tables and by the holds."""
    for rules in tables:
        meant = as_meant(rules, settings, ruled_paths(pages))
        pages = under_policy(pages, Policy(meant, standing_holds(carryover, rules)), pages.values())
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
    held, plain = replace(policy, holds=holds), replace(policy, holds={})

    def hold(path: str, formers: Sequence[str]) -> None:
        access = held(path) + ((new[path].groups,) if new[path].groups else ())
        if not all(covers(access, plain(former)) for former in formers):
            holds[path] = tuple(dict.fromkeys((*holds.get(path, ()), *formers)))

    for move in moves:
        hold(move.new.path, policy.aliases(move.old.path))

    gone = dict(carryover.gone)
    for path in changes.added:
        hold(path, carryover.gone.get(new[path].origin, ()))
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
    return structs.replace(
        carryover,
        holds={place: holds[place] for place in sorted(needed)},
        gone=dict(list(gone.items())[-REMEMBERED:]),
    )
