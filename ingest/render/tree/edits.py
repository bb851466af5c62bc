"""Most edits change a page's text and nothing that another page depends on.

Then the last run's tree still holds, and only those pages are made again. Whatever else changes,
or might have, is left to a whole run.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from ingest.access.policy import Policy
from ingest.files import SourceFiles
from ingest.render.flaws import Flaws
from ingest.render.reading.catalog import Catalog
from ingest.render.rendering import Rendering
from ingest.render.tree.families import Kin
from ingest.render.tree.links import Placed, Targets
from ingest.render.tree.pages import flaws_of, page_of
from ingest.render.tree.placing import Placing
from ingest.render.tree.records import FileRecord
from ingest.settings import SourceSettings
from store.page import Page

MOST_FILES = 500
"""Among more, one is likely to need a whole run, which would read them all a second time."""


class EditedFiles:
    """Files that a catalog can keep from one run to the next, while only their bytes change."""

    def __init__(self, files: SourceFiles) -> None:
        self._latest, self._stamps = files, dict(files.stamps)
        self.files = replace(files, stamps=self._stamps, read=lambda name: self._latest.read(name))

    def follow(self, files: SourceFiles) -> set[str] | None:
        """The names of the edited files, or None if more than bytes has changed."""
        old, stamps = self.files, self._stamps
        rest = replace(files, stamps=stamps, read=old.read, version=old.version)
        edited = {name: stamp for name, stamp in files.stamps.items() if stamps.get(name) != stamp}
        if rest != old or len(files.stamps) != len(stamps) or not edited.keys() <= stamps.keys():
            return None
        self._latest = files
        stamps.update(edited)
        return set(edited)


@dataclass(frozen=True)
class PlacedSource:
    catalog: Catalog
    files: EditedFiles
    records: dict[str, FileRecord]
    targets: Targets

    def outdated(self, files: SourceFiles) -> list[str] | None:
        """The files to read again, or None if that would not do."""
        edited, now = self.files.follow(files), time.time()
        if edited is None or not edited.isdisjoint(self.catalog.configs.asked):
            return None
        names = [
            name
            for name, record in self.records.items()
            if record.expires <= now or (record.stamps and not edited.isdisjoint(record.stamps))
        ]
        names += edited.intersection(self.records).difference(names)
        return names if len(names) <= MOST_FILES else None

    def shape(self, record: FileRecord) -> FileRecord:
        """All of a record that the tree or another page may depend on."""
        entries = tuple(
            structs.replace(entry, draft="", links=entry.links if self._includes_pages else ())
            for entry in record.entries
        )
        return structs.replace(record, stamp="", origin="", stamps={}, entries=entries)

    @cached_property
    def _includes_pages(self) -> bool:
        """If so, a link may be what makes an included file a page of its own."""
        included = (record.includes for record in self.records.values() if record.includes)
        return any(name in self.targets.names for names in included for name in names)


class LastRun:
    """Of no more use once `after_edits` has failed or returned None."""

    def __init__(
        self,
        run: Placing,
        sources: list[PlacedSource],
        kin: Mapping[str, Kin],
        flaws: dict[str, Flaws],
    ) -> None:
        self._run, self._sources, self._kin, self._flaws = run, sources, kin, flaws
        self._forget_text()

    def after_edits(
        self,
        sources: Sequence[tuple[SourceSettings, SourceFiles]],
        policy: Policy,
        known: Mapping[str, Page],
    ) -> Rendering | None:
        """What a whole run would return, or None if it takes one to know."""
        run, settings = self._run, [each.catalog.source for each in self._sources]
        if policy != run.rule.policy or settings != [source for source, _ in sources]:
            return None
        if not self._keeps_the_same(known):
            return None
        edited: list[Placed] = []
        for source, (_, files) in zip(self._sources, sources, strict=True):
            if (names := source.outdated(files)) is None:
                return None
            for name in names:
                if (pages := self._read_again(name, source)) is None:
                    return None
                edited += pages

        last = run.out.pages
        run.known, run.out = known, replace(run.out, pages=dict(last), failed=set(run.out.failed))
        # A page that the caller lacks, or has in another version, needs its chunks.
        others = [path for path, page in last.items() if known.get(path) is not page]
        run.out.pages.update(
            (path, known[path]) for path in others if known.get(path) == last[path]
        )
        edited += (run.placed[path] for path in others if known.get(path) != last[path])
        targets = {id(source.catalog): source.targets for source in self._sources}
        for path, placed in {placed.entry.path: placed for placed in edited}.items():
            page = page_of(placed, targets[id(placed.catalog)], self._kin[path], run)
            if not page or page.broken_links != last[path].broken_links:
                return None
            run.out.pages[path] = page
        rendering = run.out
        self._forget_text()
        return rendering

    def _keeps_the_same(self, known: Mapping[str, Page]) -> bool:
        """What cannot be read keeps its known version, so that one shapes the tree too."""
        run = self._run
        if not (run.out.failed or any(each.catalog.files.unreadable for each in self._sources)):
            return True
        same = all(known.get(path) == run.known.get(path) for path in run.out.failed)
        return same and known.keys() == run.known.keys()

    def _read_again(self, name: str, source: PlacedSource) -> list[Placed] | None:
        """The file's pages, or None if the edit reaches further than their text."""
        run, old = self._run, source.records[name]
        new = run.read(name, source.catalog)
        if new.failed or source.shape(new) != source.shape(old):
            return None
        source.records[name], pages = new, []
        for before, entry in zip(old.entries, new.entries, strict=True):
            placed = run.placed.get(entry.path)
            if placed and placed.entry is before:
                if entry.path not in run.out.pages:
                    return None
                placed.record, placed.entry = new, entry
                self._flaws[entry.draft] = flaws_of(placed, run)
                if self._flaws[entry.draft] != self._flaws[before.draft]:
                    return None
                pages.append(placed)
        return pages

    def _forget_text(self) -> None:
        self._run.drafts.clear()
        self._run.out = replace(self._run.out, chunks={}, problems=list(self._run.out.problems))
