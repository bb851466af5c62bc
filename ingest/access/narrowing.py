"""What stored pages must give up because of a newer version of the site."""

from collections.abc import Iterable, Mapping, Set

from ingest.access.moves import Move, find_moves
from ingest.access.policy import NOBODY, restricted
from store.page import Access, Page, covers
from store.tree import Changes


def new_restrictions(
    old: Mapping[str, Page], new: Mapping[str, Page], moves: Iterable[Move], withdrawn: Set[str]
) -> dict[str, Access]:
    """The old pages that the sources now restrict further, and how."""
    asked = {path: new[path].access for path in old.keys() & new.keys()}
    for move in moves:
        if move.certain:
            asked[move.old.path] = asked.get(move.old.path, ()) + move.new.access
    asked |= dict.fromkeys((withdrawn & old.keys()) - new.keys(), NOBODY)
    return {path: access for path, access in asked.items() if not covers(old[path].access, access)}


def no_wider(pages: Mapping[str, Page], newer: Mapping[str, Page]) -> dict[str, Page]:
    """The pages, each also under the access that it has in `newer`, wherever it has moved."""
    result = {
        path: restricted(page, newer[path].access) if path in newer else page
        for path, page in pages.items()
    }
    for move in find_moves(pages, newer, Changes.between(pages, newer)):
        result[move.old.path] = restricted(result[move.old.path], move.new.access)
    return result
