"""The pages that the sources call for, before anything is written."""

from collections.abc import Mapping, Set
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ingest.access.holds import hold_moved, standing_holds
from ingest.access.moves import Move, find_moves
from ingest.access.policy import NOBODY, Policy, prefixes
from ingest.files import SourceFiles
from ingest.render.renderer import Problem, Renderer, Rendering
from ingest.settings import IngestSettings, SourceSettings
from ingest.sources.fetch import fetch, shown
from store.chunk import Chunk
from store.errors import DocshellError
from store.format.head import Carryover
from store.page import Access, Page, covers
from store.tree import Changes
from store.writer import State


@dataclass(frozen=True)
class Draft:
    pages: dict[str, Page]
    rendering: Rendering
    sources: list[tuple[SourceSettings, SourceFiles]]
    """Those that were reached."""
    carryover: Carryover
    changes: Changes
    moves: list[Move]
    unreachable: list[tuple[SourceSettings, DocshellError]]

    @property
    def chunks(self) -> Mapping[str, Chunk]:
        return self.rendering.chunks

    def demands(self, old: Mapping[str, Page]) -> dict[str, Access]:
        """The pages of the head that the sources now restrict further, and how."""
        demands = {path: self.pages[path].access for path in self.changes.changed}
        for move in self.moves:
            if move.certain:
                demands[move.old.path] = demands.get(move.old.path, ()) + move.new.access
        demands |= dict.fromkeys(
            self.rendering.withdrawn.intersection(self.changes.removed), NOBODY
        )
        return {path: new for path, new in demands.items() if not covers(old[path].access, new)}

    def problems(self) -> list[Problem]:
        held = [
            Problem(
                place,
                f"Moved from {formers[-1]}, whose access rule still applies. To open it, add "
                f'"{place}" = ["public"] to [access], or run `docshell sync --force`.',
            )
            for place, formers in self.carryover.holds.items()
        ]
        down = [Problem(source.mount, str(error)) for source, error in self.unreachable]
        return [*down, *held, *self.rendering.problems]

    def described(self) -> list[dict[str, str]]:
        return [
            {"location": shown(source.location), "mount": source.mount, "version": files.version}
            for source, files in self.sources
        ]


@dataclass
class Drafter:
    renderer: Renderer
    clones: Path
    _idle: tuple[object, Draft] | None = None
    """The last draft, if it changed nothing, and all that it was made from."""

    def draft(
        self,
        settings: IngestSettings,
        base: State,
        damaged: Set[str],
        *,
        force: bool,
        rebuild: bool,
        local: bool,
    ) -> Draft:
        """`damaged` names the pages of `base` whose chunks are not all in the store."""
        rules, old = settings.access, base.pages
        whole = {path: old[path] for path in old if path not in damaged} if damaged else old
        carryover = replace(base.carryover, holds=standing_holds(base.carryover, rules))
        carryover = replace(carryover, rules=(rules,), pinned="")
        if force:
            carryover = replace(carryover, holds={}, gone={})
        with ExitStack() as stack:
            sources, unreachable = [], []
            for source in settings.sources:
                try:
                    files = stack.enter_context(fetch(source, self.clones, reuse=local))
                    sources.append((source, files))
                except DocshellError as error:
                    unreachable.append((source, error))
            if unreachable and not sources:
                raise unreachable[0][1]
            listed = [vars(files) | {"read": None} for _, files in sources]
            inputs = settings.sources, listed, old, carryover, damaged, rebuild, unreachable
            if self._idle and self._idle[0] == inputs:
                return self._idle[1]
            down = {source.mount for source, _ in unreachable}

            def render(policy: Policy) -> tuple[Rendering, dict[str, Page]]:
                rendering = self.renderer.render(sources, policy, {} if rebuild else whole)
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
            carryover = hold_moved(policy, carryover, old, pages, changes, [] if force else moves)
            if not carryover.holds.items() <= policy.holds.items():
                # Access also decides what a page may include, so it is not just patched in.
                rendering, pages = render(Policy(rules, carryover.holds))
                changes = Changes.between(old, pages)
        draft = Draft(pages, rendering, sources, carryover, changes, moves, unreachable)
        # A file that could not be read is tried again.
        self._idle = None if changes or rendering.chunks or rendering.failed else (inputs, draft)
        return draft
