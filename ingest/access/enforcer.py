"""Hiding never waits: it needs no source, no embedder and not even the writer's lock."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from ingest.access.holds import standing_holds
from ingest.access.policy import Policy, restricted
from ingest.planning.draft import Draft
from ingest.settings import IngestSettings
from store.chunk import Chunk
from store.errors import DocshellError
from store.format.head import Carryover, Rules
from store.page import Access, Page
from store.tree import Tree
from store.writer import Proposal, State, Writer

log = logging.getLogger(__name__)

RECHECK_SECONDS = 0.5


class AccessEnforcer:
    """Commits that only restrict pages of the head, for the length of one sync."""

    def __init__(
        self, writer: Writer, settings: Callable[[], IngestSettings], notify: Callable[[], None]
    ) -> None:
        self._writer = writer
        self._settings = settings
        self._notify = notify
        self._mutex = threading.RLock()
        self._preview: Callable[[], None] = lambda: None
        self._seen: list[Rules] = []
        """Each `[access]` table that the config has held since the sync began."""

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Enforces new rules as they appear in the config, however stuck the sync is."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(RECHECK_SECONDS):
                self.recheck()

        thread = threading.Thread(target=watch, name="hider", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def recheck(self) -> None:
        try:
            if (rules := self._settings().access) != self._seen[-1]:
                self.enforce(rules)
        except DocshellError as error:  # A config in mid-edit, or the store: tried again shortly.
            log.debug("Could not check the access rules: %s", error)

    def enforce(self, rules: Rules) -> State:
        """Returns the state that it found."""

        def propose(state: State) -> tuple[Tree, Carryover] | None:
            return _tightened(state.tree, state.carryover, [rules]) if state.tree else None

        with self._mutex:
            found = self._writer.state()
            committed = rules not in found.carryover.rules and self._writer.commit(propose, "hide")
            self._seen.append(rules)
            self._preview()
        if committed:
            self._notify()
        return found

    def restrict(self, demands: Mapping[str, Access]) -> None:
        def propose(state: State) -> tuple[Tree, Carryover] | None:
            if state.tree is None:
                return None
            pages = dict(state.pages)
            for path in demands.keys() & pages.keys():
                pages[path] = restricted(pages[path], demands[path])
            return replace(state.tree, pages=pages), state.carryover

        if demands and self._writer.commit(propose, "hide"):
            self._notify()

    def honouring(self, tree: Tree, draft: Draft, base: State) -> Proposal:
        """The sync's own commit, under every rule that was tightened while it ran."""

        def propose(state: State) -> tuple[Tree, Carryover]:
            others = [rules for rules in state.carryover.rules if rules not in base.carryover.rules]
            return _tightened(
                tree, draft.carryover, [*others, *self._since(draft.carryover.rules[0])]
            )

        return propose

    def preview(
        self, draft: Draft, show: Callable[[Sequence[Page], Mapping[str, Chunk]], None]
    ) -> None:
        """Before the first commit there is no head to restrict, so the preview is shown anew."""

        def refresh() -> None:
            later = self._since(draft.carryover.rules[0])
            show(list(_under(draft.pages, draft.carryover, later).values()), draft.chunks)

        with self._mutex:
            self._preview = refresh
            refresh()

    def _since(self, rules: Rules) -> list[Rules]:
        """The tables that the config has held since it last turned to this one."""
        seen = list(self._seen)
        return seen[len(seen) - seen[::-1].index(rules) :] if rules in seen else []


def _tightened(tree: Tree, carryover: Carryover, tables: list[Rules]) -> tuple[Tree, Carryover]:
    """The tree under those of the tables that the carryover does not list yet."""
    for rules in tables:
        if rules not in carryover.rules:
            tree = replace(tree, pages=_under(tree.pages, carryover, [rules]))
            carryover = structs.replace(carryover, rules=(*carryover.rules, rules))
    return tree, carryover


def _under(
    pages: Mapping[str, Page], carryover: Carryover, tables: list[Rules]
) -> Mapping[str, Page]:
    for rules in tables:
        policy = Policy(rules, standing_holds(carryover, rules))
        pages = {path: policy.apply(page) for path, page in pages.items()}
    return pages
