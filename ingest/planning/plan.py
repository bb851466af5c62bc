"""All that a sync decides before it writes."""

from dataclasses import dataclass, replace

from ingest.access.holds import describe_holds
from ingest.planning.checks import LOST_HOLDS, suspicious_loss
from ingest.planning.draft import Draft, Drafter, SyncOptions
from ingest.planning.fill import Work, choose_chunk_set
from ingest.planning.findings import findings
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
    damaged: set[str]
    """The pages of the base that lack a chunk."""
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
        draft = drafter.draft(settings, options, base.pages, base.carryover, damaged)
        may_be_pinned = base.whole and not (damaged or options.force or options.rebuild)
        pinned = may_be_pinned and is_pinned(base.carryover, draft.pages)
        return cls(settings, options, base, inventory, damaged, draft, pinned)

    def broken(self) -> str:
        """Why the sources or the store cannot be trusted even to remove a page, or ""."""
        if self.options.force:
            return ""
        if self.base.head.has_holds and not self.base.carryover.holds:
            return LOST_HOLDS
        return suspicious_loss(self.draft, self.base.pages, self.settings)

    def refusals(self) -> list[str]:
        down = [str(error) for _, error in self.draft.unreachable if not self.options.force]
        # A source that is down or empty also leaves rules unmatched, so it is named first.
        of_sources = [] if self.pinned else [*down, self.broken()]
        return list(filter(None, [self.settings.fault, *of_sources, self.draft.doubt]))

    def work(self) -> Work | None:
        """None under a rollback. Raises DocshellError if the sync is refused."""
        settings, base, pages = self.settings, self.base, self.draft.pages
        if refusals := self.refusals():
            raise DocshellError(refusals[0])
        if self.pinned:
            return None
        chunks = sum(len(page.chunks) for page in pages.values())
        chunk_set, donor = choose_chunk_set(
            base.head, settings.embedding.space, chunks, self.options.rebuild, self.inventory.broken
        )
        tree = Tree(pages, settings.embedding, chunk_set)
        return Work.plan(tree, base, self.damaged, donor, self.inventory)

    def rehearse(self) -> SyncReport:
        work = self.work()
        changes = self.draft.changes if work else Changes([], [], [])
        report = self.report(self.base.revision, changes, work.to_embed if work else 0)
        return replace(report, dry_run=True)

    def report(self, revision: str | None, changes: Changes, embedded: int) -> SyncReport:
        draft, warnings = self.draft, [ROLLED_BACK] if self.pinned else []
        down = [Problem(source.mount, str(error)) for source, error in draft.unreachable]
        held = [Problem(*each) for each in describe_holds(draft.carryover).items()]
        warnings += [f"The [access] rule for {key} matches no page." for key in draft.unmatched]
        warnings += draft.idle_patterns
        problems = [*down, *held, *draft.rendering.problems]
        return SyncReport(
            revision,
            **vars(changes),
            chunks_embedded=embedded,
            problems=problems,
            left_out=draft.rendering.left_out,
            pages=len(self.base.pages if self.pinned else draft.pages),
            warnings=warnings,
            generators=draft.rendering.survey.generators,
            findings=findings(draft, problems),
        )
