"""What stored pages must give up because of a newer version of the site."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace

from ingest.access.editions import EditionPolicy
from ingest.access.file_paths import demanded
from ingest.access.moves import Move, find_moves
from ingest.access.policy import NOBODY, Policy, restricted
from store.page import Access, Page, covers
from store.tree import Changes, differing


def new_restrictions(
    old: Mapping[str, Page], new: Mapping[str, Page], moves: Iterable[Move], withdrawn: Set[str]
) -> dict[str, Access]:
    """The old pages that the sources now restrict further, and how."""
    asked = {path: new[path].access for path in differing(old, new) if path in old}
    for move in moves:
        if move.certain:
            asked[move.old.path] = asked.get(move.old.path, ()) + move.new.access
    asked |= dict.fromkeys((path for path in withdrawn if path in old and path not in new), NOBODY)
    return {path: access for path, access in asked.items() if not covers(old[path].access, access)}


def under_policy(
    pages: Mapping[str, Page], policy: Policy, site: Iterable[Page]
) -> dict[str, Page]:
    """For stored pages, which cannot be rendered again just now. `site` shows their editions.

    Each also takes on the rules of the files that it includes.
    """
    rule = EditionPolicy(policy, site if pages else ())
    return {
        path: restricted(page, demanded(rule, (path, *page.includes), ()))
        for path, page in pages.items()
    }


def under(pages: Mapping[str, Page], restrictions: Mapping[str, Access]) -> dict[str, Page]:
    narrowed = (path for path in restrictions if path in pages)
    return {**pages, **{path: restricted(pages[path], restrictions[path]) for path in narrowed}}


def no_wider(pages: Mapping[str, Page], newer: Mapping[str, Page]) -> dict[str, Page]:
    """The pages, each also under the access that it has in `newer`, wherever it has moved."""
    result = under(pages, {path: page.access for path, page in newer.items()})
    for move in find_moves(pages, newer, Changes.between(pages, newer)):
        result[move.old.path] = restricted(result[move.old.path], move.new.access)
    return result


def cut_back(old: Mapping[str, Page], new: Mapping[str, Page], in_doubt: bool) -> dict[str, Page]:
    """The old pages that still exist, with their new text. No path is added, and none opened."""
    changes = Changes.between(old, new)
    successors = {move.old.path: move.new for move in find_moves(old, new, changes) if move.certain}
    successors |= {path: new[path] for path in changes.changed}
    pages = {path: page for path, page in old.items() if path in new}
    for path, page in successors.items():
        if in_doubt and path in new and not set(page.includes) <= set(old[path].includes):
            # The file that it now inlines may be the one that a mistaken rule was meant to hide.
            pages[path] = restricted(old[path], NOBODY)
        else:
            pages[path] = restricted(replace(page, path=path, fingerprint=""), old[path].access)
    return pages
