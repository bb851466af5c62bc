"""All that a sync decides before it writes."""

from dataclasses import dataclass, replace

from ingest.access.holds import describe_holds
from ingest.access.rules import idle_rules
from ingest.planning.checks import refuse_losses
from ingest.planning.draft import Draft, Drafter, SyncOptions
from ingest.planning.fill import Work, choose_chunk_set
from ingest.planning.inventory import Inventory
from ingest.render.renderer import Problem
from ingest.report import SyncReport
from ingest.rollback import is_pinned
from ingest.settings import IngestSettings
from store.errors import DocshellError
from store.tree import Changes, Tree
from store.writer import State, Writer

ROLLED_BACK = "A rollback holds until the source changes. `docshell sync --force` ends it."


@dataclass(frozen=True)
class Plan:
    settings: IngestSettings
    options: SyncOptions
    base: State
    inventory: Inventory
    draft: Draft
    pinned: bool
    """Whether a rollback keeps the draft from being committed."""

    @classmethod
    def make(
        cls, writer: Writer, drafter: Drafter, settings: IngestSettings, options: SyncOptions
    ) -> "Plan":
        if not settings.sources:
            raise DocshellError("There is no source. Name one: docshell sync SOURCE")
        base, inventory = writer.state(), Inventory(writer.store, options.verify)
        damaged = inventory.damaged(base.tree)
        draft = drafter.draft(settings, options, base, damaged)
        may_be_pinned = base.whole and not (damaged or options.force or options.rebuild)
        pinned = may_be_pinned and is_pinned(base.carryover, draft.pages)
        return cls(settings, options, base, inventory, draft, pinned)

    def work(self) -> Work | None:
        """None under a rollback. Raises DocshellError if the sync is refused."""
        settings, base, pages = self.settings, self.base, self.draft.pages
        if self.pinned:
            return None
        if not self.options.force:
            refuse_losses(self.draft, base, settings)
        chunks = sum(len(page.chunks) for page in pages.values())
        chunk_set, donor = choose_chunk_set(
            base.head, settings.embedding.space, chunks, self.options.rebuild, self.inventory.broken
        )
        tree = Tree(pages, settings.embedding, chunk_set)
        return Work.plan(tree, base, donor, self.inventory)

    def rehearse(self) -> SyncReport:
        work = self.work()
        changes = self.draft.changes if work else Changes([], [], [])
        report = self.report(self.base.revision, changes, work.to_embed if work else 0)
        return replace(report, dry_run=True)

    def report(self, revision: str | None, changes: Changes, embedded: int) -> SyncReport:
        draft, warnings = self.draft, [ROLLED_BACK] if self.pinned else []
        down = [Problem(source.mount, str(error)) for source, error in draft.unreachable]
        held = [Problem(*each) for each in describe_holds(draft.carryover).items()]
        withdrawn = draft.rendering.withdrawn
        return SyncReport(
            revision,
            **vars(changes),
            chunks_embedded=embedded,
            problems=[*down, *held, *draft.rendering.problems],
            left_out=draft.rendering.left_out,
            pages=len(self.base.pages if self.pinned else draft.pages),
            warnings=warnings + idle_rules(draft.carryover, draft.pages, withdrawn),
        )
