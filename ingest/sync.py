"""A sync, in the order that leaves a whole revision behind wherever it is cut off."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from ingest.access import Policy
from ingest.checks import idle_rules, refuse_losses
from ingest.draft import Draft, Drafter
from ingest.drift import Inventory
from ingest.fill import Work, choose_shelf
from ingest.hiding import Hider, tightened
from ingest.render.renderer import Renderer
from ingest.report import Report
from ingest.rollback import is_pinned
from ingest.settings import IngestSettings
from store.chunk import Chunk
from store.errors import DocshellError, StoreError
from store.head import Ledger
from store.page import Page
from store.settings import StoreSettings
from store.status import Status, now
from store.store import Store, open_store
from store.tree import Changes, Tree
from store.writer import State, Writer

ROLLED_BACK = "A rollback holds until the source changes. `docshell sync --force` ends it."


class Stopped(DocshellError):
    """The sync was asked to end. The next one resumes."""


@dataclass(frozen=True)
class Options:
    force: bool = False
    verify: bool = False
    rebuild: bool = False
    local: bool = False
    """Reads folders only, and takes git and web sources as they were last fetched."""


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
        opener: Callable[[StoreSettings, Path], Store] = open_store,
    ) -> None:
        self._data, self._settings, self._open = data, settings, opener
        self._notify, self._progress, self._preview, self._say = notify, progress, preview, say
        self._drafter = Drafter(Renderer(data / "render"), data / "sources")
        self._store: Store | None = None
        self._stopping = threading.Event()

    def run(self, *, dry_run: bool = False, **flags: bool) -> Report:
        """`flags` are those of Options. Raises DocshellError if the sync is refused or fails."""
        options, settings = Options(**flags), self._settings()
        if not self._store or self._store.settings != settings.store or options.verify:
            self._store = self._open(settings.store, self._data)
        store = self._store
        writer = Writer(store, settings.sync.keep, self._say)
        if dry_run:
            return self._rehearse(writer, settings, options)
        hider = Hider(Writer(store, settings.sync.keep), self._settings, self._notify)
        before = writer.state()
        with hider.watching(settings.access), writer.locked(self._check_stop) as waited:
            if waited:
                before, settings = writer.state(), self._settings()
                hider.enforce(settings.access)
            try:
                return self._sync(writer, hider, settings, options, before)
            except Exception as error:
                _record_failure(writer, error)
                raise

    def stop(self) -> None:
        """Ends a run on another thread after its present batch, and any later one."""
        self._stopping.set()

    def _sync(
        self,
        writer: Writer,
        hider: Hider,
        settings: IngestSettings,
        options: Options,
        before: State,
    ) -> Report:
        base = writer.state()
        inventory = Inventory(writer.store, options.verify)
        draft, pinned = self._draft(settings, options, base, inventory)
        hider.restrict(draft.demands(base.pages))
        if not options.force and not pinned:
            refuse_losses(draft, base, settings)
        if base.revision is None:
            hider.preview(draft, self._preview)

        embedded, new = 0, False
        if not pinned:
            work = self._work(writer.store, settings, options, base, inventory, draft)

            def plan(state: State) -> tuple[Tree, Ledger]:
                # Rules that were tightened while this sync ran must outlive its commit.
                hidden = [rules for rules in state.ledger.rules if rules not in base.ledger.rules]
                return tightened(work.tree, draft.ledger, [*hidden, *hider.since(settings.access)])

            # 1. New chunks. No revision names them yet.
            embedded = work.run(writer, draft.chunks, base.tree, self._advance)
            # 2. The tree, then the head: the commit point.
            hider.recheck()
            reason = "rebuild" if options.rebuild else "sync"
            new = writer.commit(plan, reason, final=True) or bool(work.passages)
        try:
            # 3. Leftovers, which only now no retained revision names.
            writer.sweep()
            after = writer.state()
            changes = Changes.between(before.pages, after.pages)
            report = _report(after.revision, changes, embedded, draft, settings, pinned)
            _record_success(writer.store, draft, report)
        finally:
            # 4. The servers.
            if new:
                self._notify()
        return report

    def _rehearse(self, writer: Writer, settings: IngestSettings, options: Options) -> Report:
        base, inventory = writer.state(), Inventory(writer.store, options.verify)
        draft, pinned = self._draft(settings, options, base, inventory)
        changes, embedded = Changes([], [], []), 0
        if not pinned:
            if not options.force:
                refuse_losses(draft, base, settings)
            work = self._work(writer.store, settings, options, base, inventory, draft)
            changes, embedded = draft.changes, work.to_embed
        report = _report(base.revision, changes, embedded, draft, settings, pinned)
        return replace(report, dry_run=True)

    def _draft(
        self, settings: IngestSettings, options: Options, base: State, inventory: Inventory
    ) -> tuple[Draft, bool]:
        """The draft, and whether a rollback keeps it from being committed."""
        if not settings.sources:
            raise DocshellError("There is no source. Name one: docshell sync SOURCE")
        damaged = inventory.damaged(base.tree)
        force, rebuild, local = options.force, options.rebuild, options.local
        draft = self._drafter.draft(
            settings, base, damaged, force=force, rebuild=rebuild, local=local
        )
        may_hold = base.whole and not (damaged or force or rebuild)
        return draft, may_hold and is_pinned(base.ledger, draft.pages)

    def _work(
        self,
        store: Store,
        settings: IngestSettings,
        options: Options,
        base: State,
        inventory: Inventory,
        draft: Draft,
    ) -> Work:
        chunks = sum(len(page.chunks) for page in draft.pages.values())
        space = settings.embedding.space
        shelf, donor = choose_shelf(base.head, space, chunks, options.rebuild, inventory.broken)
        tree = Tree(draft.pages, settings.embedding, shelf)
        tree = base.tree if base.tree and base.tree == tree else tree
        return Work.plan(tree, base, donor, inventory, shared=not store.local)

    def _advance(self, done: int, total: int) -> None:
        self._check_stop()
        self._progress(done, total)

    def _check_stop(self) -> None:
        if self._stopping.is_set():
            raise Stopped("The sync was stopped. The next one resumes from here.")


def _report(
    revision: str | None,
    changes: Changes,
    embedded: int,
    draft: Draft,
    settings: IngestSettings,
    pinned: bool,
) -> Report:
    return Report(
        revision,
        **vars(changes),
        chunks_embedded=embedded,
        problems=draft.problems(),
        left_out=draft.rendering.left_out,
        pages=len(draft.pages),
        warnings=[*[ROLLED_BACK] * pinned, *idle_rules(draft, Policy(settings.access))],
    )


def _record_success(store: Store, draft: Draft, report: Report) -> None:
    problems = [problem._asdict() for problem in report.problems[:200]]
    store.board.write(Status(draft.described(), now(), None, problems, len(report.problems)))


def _record_failure(writer: Writer, error: Exception) -> None:
    if not isinstance(error, Stopped):
        failure = {"time": now(), "message": (str(error) or type(error).__name__)[:1000]}
        with suppress(StoreError):  # The first error is the one to show.
            writer.state()  # Raises if another sync has taken over: the status is then its own.
            board = writer.store.board
            board.write(structs.replace(board.read(), last_error=failure))
