"""A sync, in the order that leaves a whole revision behind wherever it is cut off."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ingest.access.enforcer import AccessEnforcer, Preview
from ingest.planning.draft import Drafter, SyncOptions
from ingest.planning.plan import Plan
from ingest.render.renderer import Renderer
from ingest.report import SyncReport
from ingest.retraction import Retractor, unstored_restrictions
from ingest.settings import IngestSettings
from ingest.status import Stopped, record_success, recording_failure
from store.errors import StoreError
from store.page import Access
from store.settings import StoreSettings
from store.store import Store, open_store
from store.tree import Changes
from store.writer import State, Writer


def _nothing(*_: object) -> None: ...


@dataclass
class Syncer:
    """Keeps its caches from one run to the next."""

    data: Path
    settings: Callable[[], IngestSettings]
    notify: Callable[[], None] = _nothing
    progress: Callable[[int, int], None] = _nothing
    preview: Preview = _nothing
    say: Callable[[str], None] = _nothing
    enforced: Callable[[], None] = _nothing
    hide: Callable[[Mapping[str, Access]], None] = _nothing
    """Given the restrictions that the store could not take, for a server to apply by itself."""
    opener: Callable[[StoreSettings, Path], Store] = open_store

    def __post_init__(self) -> None:
        self._drafter = Drafter(Renderer(self.data / "render"), self.data / "sources")
        self._store: Store | None = None
        self._last_read: State | None = None
        self._stopping = threading.Event()

    def run(self, *, dry_run: bool = False, **flags: bool) -> SyncReport:
        """`flags` are those of SyncOptions. Raises DocshellError if it is refused or fails."""
        options, settings = SyncOptions(**flags), self.settings()
        if not self._store or self._store.settings != settings.store or options.verify:
            self._store = self.opener(settings.store, self.data)
        writer = Writer(self._store, settings.sync.keep, self.say)
        if dry_run:
            return Plan.make(writer, self._drafter, settings, options).rehearse()
        hider = Writer(self._store, settings.sync.keep)
        enforcer = AccessEnforcer(hider, self.settings, self.notify, self.preview)
        try:
            with recording_failure(writer):
                return self._in_safe_order(writer, enforcer, options)
        except StoreError:
            with suppress(StoreError):
                self._last_read = hider.state()
            if self._last_read:
                self.hide(unstored_restrictions(self._drafter, self.settings(), self._last_read))
            raise

    def _in_safe_order(
        self, writer: Writer, enforcer: AccessEnforcer, options: SyncOptions
    ) -> SyncReport:
        # 1. Tighter rules hide pages at once: that needs no lock, no source and no embedder.
        settings, before = enforcer.start()
        self.enforced()
        with enforcer.watching(), writer.locked(self._check_stop) as waited:
            if waited:
                settings, before = enforcer.start()

            # 2. The sources are read, and the pages that they restrict are hidden.
            plan = Plan.make(writer, self._drafter, settings, options)
            base, draft = plan.base, plan.draft
            enforcer.restrict(draft.restrictions)

            # 3. New chunks are stored. If that is refused, fails or takes long, what the sources
            # have deleted is taken away first.
            retractor = Retractor(plan, self._drafter, writer, enforcer, self.notify)
            with retractor.standing_by():
                work = plan.work()
                if base.revision is None:
                    enforcer.preview(draft.pages, draft.chunks)
                embedded = work.run(writer, draft.chunks, base.tree, self._advance) if work else 0
            enforcer.recheck()
            if embedded:
                retractor.read_again()

            has_news = bool(work and work.passages)
            try:
                with writer.store.reading():
                    # 4. The tree is stored, and then the head. This is the commit.
                    if work:
                        proposal = enforcer.honouring(*retractor.current(work.tree), base)
                        reason = "rebuild" if options.rebuild else "sync"
                        has_news |= writer.commit(proposal, reason, final=True)

                    # 5. Leftovers are removed. Until now the old head named them.
                    self._last_read = after = writer.sweep()
                    changes = Changes.between(before.pages, after.pages)
                    report = plan.report(after.revision, changes, embedded)
                    record_success(writer.store, plan, report)
            finally:
                # 6. The servers are told, once the store is free for them to read.
                if has_news:
                    self.notify()
        return report

    def stop(self) -> None:
        """Ends a run on another thread after its present batch, and any later one."""
        self._stopping.set()

    def _advance(self, done: int, total: int) -> None:
        self._check_stop()
        self.progress(done, total)

    def _check_stop(self) -> None:
        if self._stopping.is_set():
            raise Stopped("The sync was stopped. The next one resumes from here.")
