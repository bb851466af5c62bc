"""Hiding never waits: it needs no source, no embedder and not even the writer's lock."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from ingest.access.holds import under_rules
from ingest.access.policy import restricted
from ingest.settings import IngestSettings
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
        self, writer: Writer, settings: Callable[[], IngestSettings], notify: Callable[[], None]
    ) -> None:
        self._writer = writer
        self._settings = settings
        self._notify = notify
        self._mutex = threading.RLock()
        self._show_preview: Callable[[], None] = lambda: None
        self._tables: list[Rules] = []
        """The `[access]` table that the sync started with, then each one saved since."""

    def start(self) -> tuple[IngestSettings, State]:
        """Enforces the present rules. Returns the settings to sync by, and the state before."""
        with self._mutex:
            settings, before = self._settings(), self._writer.state()
            self._tables = []
            self._enforce(settings.access)
        return settings, before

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
                if [rules := self._settings().access] != self._tables[-1:]:
                    self._enforce(rules)
        except DocshellError as error:  # The config may be in mid-edit. The next check tries again.
            log.debug("Could not check the access rules: %s", error)

    def restrict(self, restrictions: Mapping[str, Access]) -> None:
        def change(tree: Tree, carryover: Carryover) -> tuple[Tree, Carryover]:
            pages = {p: restricted(page, restrictions.get(p, ())) for p, page in tree.pages.items()}
            return replace(tree, pages=pages), carryover

        if restrictions:
            self._commit(change)

    def honouring(self, tree: Tree, carryover: Carryover, base: State) -> Proposal:
        """The sync's own commit, under every rule that anyone has enforced since `base`."""

        def propose(state: State) -> tuple[Tree, Carryover]:
            others = [rules for rules in state.carryover.rules if rules not in base.carryover.rules]
            return _tightened(tree, carryover, [*others, *self._tables])

        return propose

    def preview(
        self,
        pages: Mapping[str, Page],
        carryover: Carryover,
        chunks: Mapping[str, Chunk],
        show: Preview,
    ) -> None:
        """Before the first commit there is no head to restrict, so each new rule shows it anew."""

        def show_preview() -> None:
            show(list(under_rules(pages, carryover, self._tables[1:]).values()), chunks)

        with self._mutex:
            self._show_preview = show_preview
            show_preview()

    def _enforce(self, rules: Rules) -> None:
        if rules not in self._writer.state().carryover.rules:
            self._commit(lambda tree, carryover: _tightened(tree, carryover, [rules]))
        self._tables.append(rules)
        self._show_preview()

    def _commit(self, change: Callable[[Tree, Carryover], tuple[Tree, Carryover]]) -> None:
        def propose(state: State) -> tuple[Tree, Carryover] | None:
            return change(state.tree, state.carryover) if state.tree else None

        if self._writer.commit(propose, "hide"):
            self._notify()


def _tightened(tree: Tree, carryover: Carryover, tables: Iterable[Rules]) -> tuple[Tree, Carryover]:
    """The tree under those of the tables that the carryover does not list yet."""
    for rules in tables:
        if rules not in carryover.rules:
            tree = replace(tree, pages=under_rules(tree.pages, carryover, [rules]))
            carryover = structs.replace(carryover, rules=(*carryover.rules, rules))
    return tree, carryover
