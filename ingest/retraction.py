"""Taking text away does not wait for the embedder, nor for a config to be corrected.

A sync that is slow or fails commits a provisional revision: the head's pages as the sources now
have them, with none added and none opened. Edited text gets its vectors later.
"""

import logging
import threading
import time
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
from msgspec import structs

from ingest.access import enforcer
from ingest.access.holds import under_rules
from ingest.access.narrowing import cut_back, under
from ingest.access.policy import NOBODY
from ingest.planning.checks import suspicious_loss
from ingest.planning.draft import Draft, Drafter, SyncOptions
from ingest.planning.plan import Plan
from ingest.settings import IngestSettings
from ingest.status import Stopped
from store.chunk import Chunk
from store.errors import DocshellError
from store.format.head import Carryover
from store.page import Access, Page
from store.tree import Tree
from store.writer import State, Writer

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 5
"""A sync that is done sooner changes the site in one step."""
READING_SHARE = 0.05
"""Of its time, a sync spends no more on reading the folders again."""


class Retractor:
    """Follows the sources while one sync embeds. Needs the writer's lock."""

    def __init__(
        self,
        plan: Plan,
        drafter: Drafter,
        writer: Writer,
        access: enforcer.AccessEnforcer,
        notify: Callable[[], None],
    ) -> None:
        self._plan, self._drafter, self._writer = plan, drafter, writer
        self._access, self._notify = access, notify
        self._latest = plan.draft
        """The last draft that does not look like a broken source."""
        self._retracted: Draft | None = None

    @contextmanager
    def standing_by(self) -> Iterator[None]:
        """Retracts if the block fails or takes long."""
        done = threading.Event()
        thread = threading.Thread(target=self._follow, args=[done], name="sources", daemon=True)
        thread.start()
        try:
            try:
                yield
            finally:
                done.set()
                thread.join()
        except Stopped:
            raise
        except Exception:
            self._retract()
            raise

    def read_again(self) -> None:
        """Hides the pages that were restricted since the sources were first read."""
        plan, first = self._plan, self._plan.draft
        settings = plan.settings.model_copy(update={"sources": self._access.sources})
        try:
            options = SyncOptions(local=True)
            draft = self._drafter.draft(settings, options, first.pages, first.carryover)
        except DocshellError:
            return  # The next sync reports it.
        self._access.restrict(draft.restrictions)
        if draft.pages != self._latest.pages and not suspicious_loss(draft, first.pages, settings):
            self._latest = draft
            if plan.base.revision is None:
                self._access.preview(self._cut_back(first.pages), self._chunks)

    def current(self, tree: Tree) -> tuple[Tree, Carryover]:
        """The planned tree, without what the sources have taken back since."""
        carryover = self._plan.draft.carryover
        if self._latest is self._plan.draft:
            return tree, carryover
        return self._without_retracted(tree, carryover)

    def _follow(self, done: threading.Event) -> None:
        deadline, pause = time.monotonic() + PATIENCE_SECONDS, enforcer.RECHECK_SECONDS
        while not done.wait(pause):
            started = time.monotonic()
            try:
                self.read_again()
                if started > deadline:
                    self._retract()
            except DocshellError as error:  # The sync's own next write reports it.
                log.debug("Could not retract: %s", error)
            pause = max(enforcer.RECHECK_SECONDS, (time.monotonic() - started) / READING_SHARE)

    def _retract(self) -> None:
        def propose(state: State) -> tuple[Tree, Carryover] | None:
            return self._without_retracted(state.tree, state.carryover) if state.tree else None

        if self._retracted is self._latest or self._plan.pinned or self._plan.broken():
            return
        if self._writer.commit(propose, "retract"):
            self._notify()
        self._retracted = self._latest

    def _without_retracted(self, tree: Tree, carryover: Carryover) -> tuple[Tree, Carryover]:
        later_rules = carryover.rules[len(self._plan.base.carryover.rules) :]
        pages = self._cut_back(tree.pages)
        pages = dict(under_rules(pages, carryover, later_rules, self._plan.settings))
        new = {id for page in pages.values() for id in page.chunks} - tree.chunk_ids
        # The changed context gives a stand-in an id of its own, so the real one is still embedded.
        chunks = self._chunks
        stand_ins = {
            id: Chunk(chunks[id].text, f"{chunks[id].context}\t") for id in new & {*chunks}
        }
        ids = {id: chunk.id for id, chunk in stand_ins.items()}
        if unstored := {ids[id]: stand_ins[id] for id in ids if ids[id] not in tree.chunk_ids}:
            length = self._writer.store.read_head()[1].usage[tree.chunk_set.name].dimensions
            neutral = np.full(length, length**-0.5, np.float32)
            self._writer.put(tree.chunk_set, unstored, [neutral] * len(unstored))
        for path, page in pages.items():
            if not new.isdisjoint(page.chunks):
                pages[path] = replace(page, chunks=tuple(ids.get(id, id) for id in page.chunks))
        # The next sync will not see the pages that go now, so their holds are kept for it.
        latest = self._latest.carryover
        holds, gone = carryover.holds | latest.holds, carryover.gone | latest.gone
        return replace(tree, pages=pages), structs.replace(carryover, holds=holds, gone=gone)

    def _cut_back(self, pages: Mapping[str, Page]) -> dict[str, Page]:
        return cut_back(pages, self._latest.pages, bool(self._latest.doubt))

    @property
    def _chunks(self) -> Mapping[str, Chunk]:
        return ChainMap(self._latest.chunks, self._plan.draft.chunks)


def unstored_restrictions(
    drafter: Drafter, settings: IngestSettings, state: State
) -> dict[str, Access]:
    """What a server must hide by itself while the store takes no writes."""
    old = state.pages
    pages = under_rules(old, state.carryover, [settings.access], settings)
    with suppress(DocshellError):  # The rules apply even if no source can be read.
        draft = drafter.draft(settings, SyncOptions(local=True), old, state.carryover)
        pages = under(pages, draft.restrictions)
        if not state.carryover.pinned and not suspicious_loss(draft, old, settings):
            left = cut_back(old, draft.pages, in_doubt=False)
            stale = [p for p in old if p not in left or set(old[p].chunks) - set(left[p].chunks)]
            pages = under(pages, dict.fromkeys(stale, NOBODY))
    return {path: page.access for path, page in pages.items() if page.access != old[path].access}
