"""Serving an earlier revision again, until the source changes. It never widens access."""

from collections.abc import Mapping
from dataclasses import replace

from msgspec import structs

from ingest.access.holds import under_rules
from ingest.access.narrowing import no_wider
from ingest.settings import IngestSettings
from store.chunk import digest
from store.errors import DocshellError
from store.format.head import Carryover
from store.page import Page
from store.store import retained
from store.tree import Changes, Tree
from store.writer import State, Writer


def roll_back(writer: Writer, settings: IngestSettings, revision: str | None = None) -> Changes:
    """Commits the pages of `revision`, by default the one before the head. Needs the lock."""
    store, base = writer.store, writer.state()
    revisions = base.head.revisions
    if revision is None and len(revisions) < 2:
        raise DocshellError("The store has no earlier revision to roll back to.")
    target = retained(base.head, revision or revisions[1].id)
    tree = store.tree(target.id)
    if not tree.chunk_ids <= store.chunk_ids(tree.chunk_set):
        raise DocshellError(f"Revision {target.id} has lost chunks, so it cannot be served again.")

    def propose(state: State) -> tuple[Tree, Carryover]:
        carryover = state.carryover
        pages = under_rules(tree.pages, carryover, [settings.access, *carryover.rules], settings)
        between = [store.trees.read(newer)[0] for newer in revisions[1 : revisions.index(target)]]
        for newer in filter(None, [state.tree, *between]):
            pages = no_wider(pages, newer.pages)
        if is_pinned(carryover, pages):
            carryover = structs.replace(carryover, pinned="")  # It undoes the last rollback.
        elif Changes.between(state.pages, pages) or tree.chunk_set != revisions[0].chunk_set:
            carryover = structs.replace(carryover, pinned=carryover.pinned or _content(state.pages))
        return replace(tree, pages=pages), carryover

    writer.commit(propose, "rollback")
    return Changes.between(base.pages, writer.state().pages)


def is_pinned(carryover: Carryover, pages: Mapping[str, Page]) -> bool:
    """Whether these are the very pages that were rolled back."""
    return bool(carryover.pinned) and carryover.pinned == _content(pages)


def _content(pages: Mapping[str, Page]) -> str:
    return digest(*(part for path in sorted(pages) for part in (path, *pages[path].chunks)))
