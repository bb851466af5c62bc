"""The pages that the sources call for, before anything is written."""

from collections.abc import Mapping, Set
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ingest.access.holds import carried_over, hold_moved
from ingest.access.moves import Move, find_moves
from ingest.access.narrowing import new_restrictions
from ingest.access.policy import Policy, prefixes
from ingest.files import SourceFiles
from ingest.render.renderer import Renderer, Rendering
from ingest.settings import IngestSettings, SourceSettings
from ingest.sources.fetch import fetch
from store.chunk import Chunk
from store.errors import DocshellError
from store.format.head import Carryover
from store.page import Access, Page
from store.tree import Changes
from store.writer import State


@dataclass(frozen=True)
class SyncOptions:
    force: bool = False
    verify: bool = False
    rebuild: bool = False
    local: bool = False
    """Reads folders only, and takes git and web sources as they were last fetched."""


@dataclass(frozen=True)
class Draft:
    pages: dict[str, Page]
    rendering: Rendering
    sources: list[tuple[SourceSettings, SourceFiles]]
    """Those that were reached."""
    unreachable: list[tuple[SourceSettings, DocshellError]]
    carryover: Carryover
    changes: Changes
    moves: list[Move]
    restrictions: dict[str, Access]
    """The stored pages that the sources now restrict further, and how."""

    @property
    def chunks(self) -> Mapping[str, Chunk]:
        return self.rendering.chunks


@dataclass(frozen=True)
class Drafter:
    renderer: Renderer
    clones: Path

    def draft(
        self, settings: IngestSettings, options: SyncOptions, base: State, damaged: Set[str]
    ) -> Draft:
        """`damaged` names the pages of `base` whose chunks are not all in the store."""
        rules, old = settings.access, base.pages
        whole = {path: page for path, page in old.items() if path not in damaged}
        carryover = carried_over(base.carryover, rules, options.force)
        with ExitStack() as stack:
            sources, unreachable = [], []
            for source in settings.sources:
                try:
                    files = stack.enter_context(fetch(source, self.clones, reuse=options.local))
                    sources.append((source, files))
                except DocshellError as error:
                    unreachable.append((source, error))
            if not sources:
                raise unreachable[0][1]
            down = {source.mount for source, _ in unreachable}

            def render(policy: Policy) -> tuple[Rendering, dict[str, Page]]:
                rendering = self.renderer.render(sources, policy, {} if options.rebuild else whole)
                kept = {
                    path: policy.apply(whole[path])
                    for path in (whole.keys() - rendering.pages.keys() - rendering.withdrawn)
                    if any(place in rendering.failed or place in down for place in prefixes(path))
                }
                return rendering, rendering.pages | kept

            policy = Policy(rules, carryover.holds)
            rendering, pages = render(policy)
            changes = Changes.between(old, pages)
            moves = find_moves(old, pages, changes)
            to_hold = [] if options.force else moves
            carryover = hold_moved(policy, carryover, old, pages, changes, to_hold)
            if not carryover.holds.items() <= policy.holds.items():
                # Access also decides what a page may include, so it is not just patched in.
                rendering, pages = render(Policy(rules, carryover.holds))
                changes = Changes.between(old, pages)
        tighter = new_restrictions(old, pages, moves, rendering.withdrawn)
        return Draft(pages, rendering, sources, unreachable, carryover, changes, moves, tighter)
