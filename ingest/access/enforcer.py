"""Hiding never waits: it needs no source, no embedder and not even the writer's lock."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from ingest.access.holds import under_rules
from ingest.access.narrowing import under
from ingest.settings import IngestSettings, SourceSettings
from store.chunk import Chunk
from store.errors import DocshellError
from store.format.head import Carryover, Rules
from store.page import Access, Page
from store.tree import Tree
from store.writer import Proposal, State, Writer

log = logging.getLogger(__name__)

RECHECK_SECONDS = 0.5

Preview = Callable[[Sequence[Page], Mapping[str, Chunk]], None]
"""Serves the pages of a first sync while they are being embedded."""


class AccessEnforcer:
    """Makes the commits that only restrict pages of the head, for the length of one sync."""

    def __init__(
        self,
        writer: Writer,
        settings: Callable[[], IngestSettings],
        notify: Callable[[], None],
        show: Preview,
    ) -> None:
        self._writer, self._settings, self._notify, self._show = writer, settings, notify, show
        self._mutex = threading.RLock()
        self._tables: list[Rules] = []
        """The `[access]` table that the sync started with, then each one saved since."""
        self._restrictions: dict[str, Access] = {}
        """What the sources have asked for, which the sync's own commit must not undo."""
        self._previewed: tuple[Mapping[str, Page], Mapping[str, Chunk]] | None = None

    def start(self) -> tuple[IngestSettings, State]:
        """Enforces the present rules. Returns the settings to sync by, and the state before."""
        with self._mutex:
            self._latest, before = self._settings(), self._writer.state()
            self._tables = []
            self._enforce(self._latest.access)
            return self._latest, before

    @property
    def sources(self) -> tuple[SourceSettings, ...]:
        """As the config has them now."""
        return self._latest.sources

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Enforces new rules as they appear in the config, however stuck the sync is."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(RECHECK_SECONDS):
                self.recheck()

        thread = threading.Thread(target=watch, name="access", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def recheck(self) -> None:
        try:
            with self._mutex:
                self._latest = self._settings()
                if [self._latest.access] != self._tables[-1:]:
                    self._enforce(self._latest.access)
        except DocshellError as error:  # The config may be in mid-edit. The next check tries again.
            log.debug("Could not check the access rules: %s", error)

    def restrict(self, restrictions: Mapping[str, Access]) -> None:
        def change(tree: Tree, carryover: Carryover) -> tuple[Tree, Carryover]:
            return replace(tree, pages=under(tree.pages, restrictions)), carryover

        with self._mutex:
            if not restrictions.items() <= self._restrictions.items():
                self._commit(change)
                self._restrictions |= restrictions
                self._show_preview()

    def honouring(self, tree: Tree, carryover: Carryover, base: State) -> Proposal:
        """The sync's own commit, under all that anyone has enforced since `base`."""

        def propose(state: State) -> tuple[Tree, Carryover]:
            others = [rules for rules in state.carryover.rules if rules not in base.carryover.rules]
            narrower = replace(tree, pages=under(tree.pages, self._restrictions))
            return self._tightened(narrower, carryover, [*others, *self._tables])

        return propose

    def preview(self, pages: Mapping[str, Page], chunks: Mapping[str, Chunk]) -> None:
        """Before the first commit there is no head to restrict, so each change shows it anew."""
        with self._mutex:
            self._previewed = pages, chunks
            self._show_preview()

    def _show_preview(self) -> None:
        if self._previewed:
            pages, chunks = self._previewed
            pages = under_rules(pages, Carryover(), self._tables[1:], self._latest)
            self._show(list(under(pages, self._restrictions).values()), chunks)

    def _enforce(self, rules: Rules) -> None:
        if rules not in self._writer.state().carryover.rules:
            self._commit(lambda tree, carryover: self._tightened(tree, carryover, [rules]))
        self._tables.append(rules)
        self._show_preview()

    def _commit(self, change: Callable[[Tree, Carryover], tuple[Tree, Carryover]]) -> None:
        def propose(state: State) -> tuple[Tree, Carryover] | None:
            return change(state.tree, state.carryover) if state.tree else None

        if self._writer.commit(propose, "hide"):
            self._notify()

    def _tightened(
        self, tree: Tree, carryover: Carryover, tables: Iterable[Rules]
    ) -> tuple[Tree, Carryover]:
        """The tree under those of the tables that the carryover does not list yet."""
        for rules in tables:
            if rules not in carryover.rules:
                pages = under_rules(tree.pages, carryover, [rules], self._latest)
                tree = replace(tree, pages=pages)
                carryover = structs.replace(carryover, rules=(*carryover.rules, rules))
        return tree, carryover
