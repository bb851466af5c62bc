"""All that a sync decides before it writes."""

from dataclasses import dataclass

from ingest.access.policy import Policy
from ingest.planning.checks import idle_rules, refuse_losses
from ingest.planning.draft import Draft, Drafter
from ingest.planning.fill import Work, choose_chunk_set
from ingest.planning.inventory import Inventory
from ingest.report import SyncReport
from ingest.rollback import is_pinned
from ingest.settings import IngestSettings
from store.errors import DocshellError
from store.tree import Changes, Tree
from store.writer import State, Writer

ROLLED_BACK = "A rollback holds until the source changes. `docshell sync --force` ends it."


@dataclass(frozen=True)
class SyncOptions:
    force: bool = False
    verify: bool = False
    rebuild: bool = False
    local: bool = False
    """Reads folders only, and takes git and web sources as they were last fetched."""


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
        force, rebuild, local = options.force, options.rebuild, options.local
        draft = drafter.draft(settings, base, damaged, force=force, rebuild=rebuild, local=local)
        may_be_pinned = base.whole and not (damaged or force or rebuild)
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
        if base.tree and base.tree == tree:
            tree = base.tree  # It has its set of chunk ids already.
        return Work.plan(tree, base, donor, self.inventory)

    def report(self, revision: str | None, changes: Changes, embedded: int) -> SyncReport:
        warnings = [ROLLED_BACK] if self.pinned else []
        return SyncReport(
            revision,
            **vars(changes),
            chunks_embedded=embedded,
            problems=self.draft.problems(),
            left_out=self.draft.rendering.left_out,
            pages=len(self.base.pages if self.pinned else self.draft.pages),
            warnings=warnings + idle_rules(self.draft, Policy(self.settings.access)),
        )
