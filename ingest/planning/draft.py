"""The pages that the sources call for, before anything is written."""

from collections.abc import Mapping, Set
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from ingest.access.exclusions import exclude_checks
from ingest.access.holds import carried_over, hold_moved
from ingest.access.moves import Move, find_moves
from ingest.access.narrowing import new_restrictions, under_policy
from ingest.access.policy import Policy, prefixes
from ingest.access.rules import as_meant, doubt, excluded_by, lost_table, ruled_paths, unmatched
from ingest.files import SourceFiles
from ingest.render.renderer import Renderer, Rendering
from ingest.settings import IngestSettings, SourceSettings
from ingest.sources.fetch import fetch
from store.chunk import Chunk
from store.errors import DocshellError
from store.format.head import Carryover
from store.page import Access, Page
from store.tree import Changes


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
    doubt: str
    """Why the config cannot be trusted to add or open a page, if it cannot."""
    unmatched: list[str]
    """The rules that cover no page."""
    idle_patterns: list[str]
    """A warning for each `exclude` pattern that names what is not there."""

    @property
    def chunks(self) -> dict[str, Chunk]:
        return self.rendering.chunks


@dataclass(frozen=True)
class Drafter:
    renderer: Renderer
    clones: Path

    def draft(
        self,
        settings: IngestSettings,
        options: SyncOptions,
        old: Mapping[str, Page],
        last: Carryover,
        damaged: Set[str] = frozenset(),
    ) -> Draft:
        """`damaged` names the old pages whose chunks are not all in the store."""
        whole = {path: old[path] for path in old if path not in damaged} if damaged else old
        carryover = carried_over(last, settings.access, options.force)
        with ExitStack() as stack:
            sources, unreachable = [], []
            stored = dict.fromkeys(page.url for page in old.values() if page.url)
            for source in settings.sources:
                try:
                    fetching = fetch(source, self.clones, reuse=options.local, stored=stored)
                    sources.append((source, stack.enter_context(fetching)))
                except DocshellError as error:
                    unreachable.append((source, error))
            if not sources:
                raise unreachable[0][1]
            down = {source.mount for source, _ in unreachable}

            def render(policy: Policy) -> tuple[Rendering, dict[str, Page]]:
                rendering = self.renderer.render(sources, policy, {} if options.rebuild else whole)
                absent = whole.keys() - rendering.pages.keys() if rendering.failed or down else ()
                kept = {
                    path: whole[path]
                    for path in set(absent) - rendering.withdrawn
                    if any(place in rendering.failed or place in down for place in prefixes(path))
                }
                return rendering, rendering.pages | under_policy(kept, policy, old.values())

            # What the rules mean depends on the paths. The old ones are nearly always right.
            old_paths = ruled_paths(old)
            guess = Policy(as_meant(settings.access, settings, old_paths), carryover.holds)
            rendering, pages = render(guess)
            served = ruled_paths(pages)
            paths = served.union(rendering.withdrawn, rendering.failed)
            rules = as_meant(settings.access, settings, paths)
            changes = Changes.between(old, pages)
            moves = find_moves(old, pages, changes)

            moved = {former: place for place in last.holds for former in last.holds[place]}
            moved |= {move.old.path: move.new.path for move in moves}
            why = settings.fault or ("" if options.force else lost_table(settings, last))
            why = why or doubt(rules, settings, paths, pages.keys(), moved)
            checks = exclude_checks(sources, last.exclusions, settings.sync.upcoming)
            for check in checks:
                why = why or check.doubt(served, old_paths)
            earlier = [Policy(as_meant(each, settings, old_paths)) for each in last.rules if why]
            policy = Policy(rules, carryover.holds, tuple(earlier))
            to_hold = [] if options.force else moves
            carryover = hold_moved(policy, carryover, old, pages, changes, to_hold)
            if policy != guess or not carryover.holds.items() <= guess.holds.items():
                # Access also decides what a page may include, so it is not just patched in.
                rendering, pages = render(replace(policy, holds=carryover.holds))
                changes = Changes.between(old, pages)

        exclusions = {check.mount: check.remembered for check in checks}
        exclusions |= {mount: last.exclusions[mount] for mount in down & last.exclusions.keys()}
        carryover = structs.replace(carryover, exclusions=exclusions)
        withdrawn = rendering.withdrawn.union(
            filter(excluded_by(settings.sources), changes.removed)
        )
        return Draft(
            pages,
            rendering,
            sources,
            unreachable,
            carryover,
            changes,
            moves,
            restrictions=new_restrictions(old, pages, moves, withdrawn),
            doubt=why,
            unmatched=unmatched(sorted(rules.keys() - set(settings.sync.upcoming)), paths),
            idle_patterns=[warning for check in checks for warning in check.warnings],
        )
