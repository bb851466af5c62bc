"""Turn the files of every source into pages and chunks, reading only what changed.

First each file becomes drafts, alone. Then the drafts are placed in one tree, where links,
translations and versions are settled. A page's fingerprint covers the outcome of both.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path

from ingest.access.editions import EditionPolicy
from ingest.access.file_paths import FilePaths
from ingest.access.policy import Policy
from ingest.files import SourceFiles
from ingest.render import flaws
from ingest.render.formats.office import choice
from ingest.render.formats.table import kind_of
from ingest.render.reading.catalog import Catalog
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.rendering import Problem, Rendering
from ingest.render.survey import Surveyor
from ingest.render.tree import families, records
from ingest.render.tree.edits import EditedFiles, LastRun, PlacedSource
from ingest.render.tree.links import Targets
from ingest.render.tree.pages import flaws_of, page_of
from ingest.render.tree.placing import Placing
from ingest.settings import SourceSettings
from store.chunk import digest
from store.page import Page

__all__ = ["Problem", "Renderer", "Rendering"]

Sources = Sequence[tuple[SourceSettings, SourceFiles]]


class Renderer:
    """One for each worker: it remembers its work between calls, and in `cache` between runs."""

    def __init__(self, cache: Path) -> None:
        self._file = cache / "render.msgpack"
        self._memory: records.RenderCache | None = None
        self._flaws_file = cache / "flaws.msgpack"
        self._flaws: dict[str, flaws.Flaws] = {}
        self._last: LastRun | None = None

    def render(self, sources: Sources, policy: Policy, known: Mapping[str, Page]) -> Rendering:
        """A `known` page with the right fingerprint is returned as it is, without its chunks.

        Raises DocshellError if two pages share a path.
        """
        last, self._last = self._last, None
        if last and (rendering := last.after_edits(sources, policy, known)):
            self._last = last
            return rendering
        del last
        return self._render_all(sources, policy, known)

    def _render_all(self, sources: Sources, policy: Policy, known: Mapping[str, Page]) -> Rendering:
        memory = self._memory or records.load(self._file)
        edited = [(source, EditedFiles(files)) for source, files in sources]
        sources = [(source, each.files) for source, each in edited]
        catalogs, remembered = dict(_catalogs(sources, policy.groups)), memory.sources
        set_aside = {key: _set_aside_office_files(catalog) for key, catalog in catalogs.items()}
        # Access decides what a page may include, and depends on families, which only the pages
        # show. So the known families come first, and if they prove wrong all is placed again.
        rule = EditionPolicy(policy, known.values())
        drafts: dict[str, UnlinkedPage] = {}
        for _ in range(2):
            run = Placing(rule, known, drafts)
            remembered = {key: run.add(catalogs[key], remembered.get(key, {})) for key in catalogs}
            kin: dict[str, families.Kin] = {}
            for catalog in catalogs.values():
                kin |= families.relate(run.pages_of(catalog))
            if (rule := EditionPolicy(policy, kin.values())).agrees_with(run.rule):
                break
        surveyor = Surveyor(run.out.survey)
        last_flaws, self._flaws = self._flaws or flaws.load(self._flaws_file, memory.version), {}
        parts = []
        for (key, catalog), (_, files) in zip(catalogs.items(), edited, strict=True):
            pages = run.pages_of(catalog)
            surveyor.add_source(catalog, pages, remembered[key], set_aside[key])
            targets = Targets(pages, run.placed)
            parts.append(PlacedSource(catalog, files, remembered[key], targets))
            for placed in pages:
                path = placed.entry.path
                if path not in run.out.failed and (
                    page := page_of(placed, targets, kin[path], run)
                ):
                    run.out.pages[path] = page
                    found = last_flaws.get(placed.entry.draft) or flaws_of(placed, run)
                    self._flaws[placed.entry.draft] = found
                    surveyor.add_page(placed, found, page.broken_links)
        if self._flaws != last_flaws:
            flaws.save(self._flaws, self._flaws_file, memory.version)
        self._memory = records.RenderCache(memory.version, remembered)
        if self._memory != memory:
            records.save(self._memory, self._file)
        rendering = run.out
        if rule.agrees_with(run.rule):
            self._last = LastRun(run, parts, kin, self._flaws)
        return rendering


def _catalogs(sources: Sources, groups: Set[str]) -> Iterator[tuple[str, Catalog]]:
    """Each with the key under which its records are remembered."""
    for index, (source, files) in enumerate(sources):
        others = [
            (other_files.root, other.mount)
            for number, (other, other_files) in enumerate(sources)
            if number != index and other.location == source.location
        ]
        key = digest(str(index), source.location, repr(source.include))
        yield key, Catalog(source, FilePaths(files, source.mount, others), kind_of, groups)


def _set_aside_office_files(catalog: Catalog) -> dict[str, str]:
    """Returns the names of those that are no pages, each with the reason."""
    if reasons := choice.left_out(catalog):
        catalog.pages = [name for name in catalog.pages if name not in reasons]
        catalog.left_out.update(reasons.values())
    return reasons
