"""A sync, in the order that leaves a whole revision behind wherever it is cut off."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from ingest.access.enforcer import AccessEnforcer
from ingest.planning.draft import Drafter
from ingest.planning.plan import Plan, SyncOptions
from ingest.render.renderer import Renderer
from ingest.report import SyncReport
from ingest.settings import IngestSettings
from ingest.sources.location import kind
from store.chunk import Chunk
from store.errors import DocshellError, StoreError
from store.page import Page
from store.settings import StoreSettings
from store.status import Status, now
from store.store import Store, open_store
from store.tree import Changes
from store.writer import State, Writer


class Stopped(DocshellError):
    """The sync was asked to end. The next one resumes."""


def _nothing(*_: object) -> None: ...


class Syncer:
    """Keeps its caches from one run to the next."""

    def __init__(
        self,
        data: Path,
        settings: Callable[[], IngestSettings],
        notify: Callable[[], None] = _nothing,
        progress: Callable[[int, int], None] = _nothing,
        preview: Callable[[Sequence[Page], Mapping[str, Chunk]], None] = _nothing,
        say: Callable[[str], None] = _nothing,
        enforced: Callable[[], None] = _nothing,
        opener: Callable[[StoreSettings, Path], Store] = open_store,
    ) -> None:
        self._data, self._settings, self._open = data, settings, opener
        self._notify, self._progress, self._preview, self._say = notify, progress, preview, say
        self._enforced = enforced
        self._drafter = Drafter(Renderer(data / "render"), data / "sources")
        self._store: Store | None = None
        self._stopping = threading.Event()

    def run(self, *, dry_run: bool = False, **flags: bool) -> SyncReport:
        """`flags` are those of Options. Raises DocshellError if the sync is refused or fails."""
        options, settings = SyncOptions(**flags), self._settings()
        if not self._store or self._store.settings != settings.store:
            self._store = self._open(settings.store, self._data)
        if options.verify:
            self._store.trees.forget()
        writer = Writer(self._store, settings.sync.keep, self._say)
        if dry_run:
            return _rehearsal(Plan.make(writer, self._drafter, settings, options))

        enforcer = AccessEnforcer(
            Writer(self._store, settings.sync.keep), self._settings, self._notify
        )
        before = enforcer.enforce(settings.access)
        self._enforced()
        with enforcer.watching(), writer.locked(self._check_stop) as waited:
            if waited:
                settings = self._settings()
                before = enforcer.enforce(settings.access)
            try:
                plan = Plan.make(writer, self._drafter, settings, options)
                return self._carry_out(plan, writer, enforcer, before)
            except Exception as error:
                _record_failure(writer, error)
                raise

    def warm(self) -> None:
        """After a run with nothing to do, loads what the first edit would wait for."""
        from store.embedding.embedder import open_embedder

        with suppress(DocshellError):  # The run that needs them reports it.
            if self._store:
                self._store.warm()
            embedder = open_embedder(embedding := self._settings().embedding)
            if not embedding.base_url:
                embedder.query("warm")

    def stop(self) -> None:
        """Ends a run on another thread after its present batch, and any later one."""
        self._stopping.set()

    def _carry_out(
        self, plan: Plan, writer: Writer, enforcer: AccessEnforcer, before: State
    ) -> SyncReport:
        base, draft = plan.base, plan.draft
        enforcer.restrict(draft.demands(base.pages))
        work = plan.work()
        if base.revision is None:
            enforcer.preview(draft, self._preview)

        # 1. New chunks. No revision names them yet.
        embedded = work.run(writer, draft.chunks, base.tree, self._advance) if work else 0
        news = bool(work and work.passages)
        if work and work.tree is not base.tree:
            enforcer.recheck()
        with ExitStack() as afterwards, writer.store.reading():
            # 2. The tree, then the head: the commit point.
            if work:
                reason = "rebuild" if plan.options.rebuild else "sync"
                news |= writer.commit(
                    enforcer.honouring(work.tree, draft, base), reason, final=True
                )
            if news:
                # 4. The servers: once the store is free, and even if the next step fails.
                afterwards.callback(self._notify)
            # 3. Leftovers, which only now no retained revision names.
            after = writer.sweep()
            changes = Changes.between(before.pages, after.pages)
            report = plan.report(after.revision, changes, embedded)
            _record_success(writer.store, plan, report)
        return report

    def _advance(self, done: int, total: int) -> None:
        self._check_stop()
        self._progress(done, total)

    def _check_stop(self) -> None:
        if self._stopping.is_set():
            raise Stopped("The sync was stopped. The next one resumes from here.")


def _rehearsal(plan: Plan) -> SyncReport:
    work = plan.work()
    changes = plan.draft.changes if work else Changes([], [], [])
    report = plan.report(plan.base.revision, changes, work.to_embed if work else 0)
    return replace(report, dry_run=True)


def _record_success(store: Store, plan: Plan, report: SyncReport) -> None:
    problems = [problem._asdict() for problem in report.problems[:200]]
    # A run that has not asked a remote source says nothing of whether that is still down.
    partial = plan.options.local and any(kind(each) != "folder" for each in plan.settings.sources)
    last = store.board.read() if partial else Status(last_success=now())
    sources, count = plan.draft.described(), len(report.problems)
    store.board.write(
        structs.replace(last, sources=sources, problems=problems, problem_count=count)
    )


def _record_failure(writer: Writer, error: Exception) -> None:
    if not isinstance(error, Stopped):
        failure = {"time": now(), "message": (str(error) or type(error).__name__)[:1000]}
        with suppress(StoreError):  # The first error is the one to show.
            writer.state()  # Raises if another sync has taken over: the status is then its own.
            board = writer.store.board
            board.write(structs.replace(board.read(), last_error=failure))
