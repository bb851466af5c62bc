"""Rules that restrict nothing, which are most likely typing errors."""

from collections.abc import Mapping, Set

from ingest.access.moves import folders
from ingest.access.policy import Policy, composed, prefixes
from store.format.head import Carryover
from store.page import Page


def idle_rules(carryover: Carryover, pages: Mapping[str, Page], withdrawn: Set[str]) -> list[str]:
    policy = Policy(carryover.rules[0])
    formers = {composed(path) for paths in carryover.holds.values() for path in paths}
    paths = formers.union(pages, withdrawn, *(page.includes for page in pages.values()))
    used = set(map(composed, paths | folders(paths)))
    return [
        f"The [access] rule for {key} matches no page. Paths include the mount and the extension."
        for key in policy.rules
        if policy(key) and key not in used and formers.isdisjoint(prefixes(key))
    ]
