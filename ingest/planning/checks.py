"""Signs that a source or the store is broken, and not the docs changed."""

from collections.abc import Mapping

from ingest.planning.draft import Draft
from ingest.report import counted
from ingest.settings import IngestSettings
from ingest.sources.location import shown
from store.page import Page

SMALL_SOURCE = 10
"""A source with fewer pages may lose most of them, as long as the site does not."""

LOST_HOLDS = (
    "The store has lost its note of which moved pages stay restricted. Give them rules in "
    "[access], then run `docshell sync --force`."
)


def suspicious_loss(draft: Draft, old: Mapping[str, Page], settings: IngestSettings) -> str:
    """Why only --force may commit the draft, or ""."""
    anyway = ", or run `docshell sync --force` to remove its pages" if old else ""
    for (source, _), count in zip(draft.sources, draft.rendering.counts, strict=True):
        if not count:
            left_out = ", ".join(f"{n} {why}" for why, n in draft.rendering.left_out.items())
            return (
                f"No pages in {shown(source.location)}{left_out and f' (left out: {left_out})'}. "
                f"Check its location, root, include and exclude{anyway}."
            )
    for path, message in draft.rendering.problems if not draft.pages else ():
        return f"No page could be read. The first is {path}: {message}"

    # Each new page accounts for one old page, however many it resembles.
    arrivals = {move.new.path: move.old.path for move in draft.moves if move.certain}
    for mount in sorted({"/", *(source.mount for source in settings.sources)}):
        top = mount.rstrip("/") + "/"
        removed = sum(path.startswith(top) for path in draft.changes.removed)
        lost = removed - sum(path.startswith(top) for path in arrivals.values())
        had = sum(path.startswith(top) for path in old) if removed else 0
        if lost > had / 2 and (mount == "/" or had >= SMALL_SOURCE):
            return (
                f"This sync would remove {lost:,} of {counted(had, 'page')} under {mount}, so it "
                "was refused. If that is meant, run `docshell sync --force`."
            )
    return ""
