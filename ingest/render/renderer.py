"""Turn the files of every source into pages and chunks, reading only what changed.

First each file becomes drafts, alone. Then the drafts are placed in one tree, where links,
translations and versions are settled. A page's fingerprint covers the outcome of both.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ingest.render import families, records
from ingest.render.catalog import Catalog
from ingest.render.chunks import cut
from ingest.render.finish import SLOT
from ingest.render.links import Placed, Targets
from ingest.render.placing import Placing
from ingest.render.rendering import Problem, Rendering, Rule
from ingest.settings import SourceSettings
from ingest.sources.files import SourceFiles
from store.chunk import digest
from store.page import Page

__all__ = ["Problem", "Renderer", "Rendering"]

Sources = Sequence[tuple[SourceSettings, SourceFiles]]


class _Setting(NamedTuple):
    """What the other pages decide about one."""

    links: list[str]
    broken: list[str]
    kin: families.Kin


class Renderer:
    """One for each worker: it remembers its work between calls, and in `cache` between runs."""

    def __init__(self, cache: Path) -> None:
        self._file = cache / "render.msgpack"
        self._memory: records.Memory | None = None
        self._catalogs: dict[str, Catalog] = {}
        self._indexes: dict[Catalog, tuple[Targets, dict[str, families.Kin]]] = {}

    def render(self, sources: Sources, rule: Rule, known: Mapping[str, Page]) -> Rendering:
        """A `known` page with the right fingerprint is returned as it is, without its chunks.

        Raises DocshellError if two pages share a path.
        """
        memory = self._memory or records.load(self._file)
        run = Placing(rule, known)
        self._catalogs = dict(self._catalogue(sources))
        remembered = {
            key: run.add(catalog, memory.sources.get(key, {}))
            for key, catalog in self._catalogs.items()
        }
        outline = _outline(list(run.placed.values()))
        if (moved := outline != memory.outline) or not self._memory:
            self._indexes = {}
        self._indexes = {c: self._indexes[c] for c in self._catalogs.values() if c in self._indexes}
        self._memory = None  # from here on, a run that stops half way leaves nothing to trust
        for path, placed in run.placed.items():
            if path not in run.out.failed and (page := self._page(placed, run, moved)):
                run.out.pages[path] = page
        self._memory = records.Memory(memory.version, outline, remembered)
        if run.has_read or moved:
            records.save(self._memory, self._file)
        return run.out

    def _catalogue(self, sources: Sources) -> Iterator[tuple[str, Catalog]]:
        for index, (source, files) in enumerate(sources):
            others = [
                (other_files.root, other.mount)
                for number, (other, other_files) in enumerate(sources)
                if number != index and other.location == source.location
            ]
            key = digest(str(index), source.location, repr(source.include))
            catalog = self._catalogs.get(key)
            if not catalog or not catalog.holds_for(source, files, others):
                catalog = Catalog(source, files, others)
            catalog.files = files
            yield key, catalog

    def _page(self, placed: Placed, run: Placing, moved: bool) -> Page | None:
        entry, record, catalog = placed.entry, placed.record, placed.catalog
        old = run.known.get(entry.path)
        if old and old.access != placed.access:
            old = None
        if old and not moved and old.fingerprint == entry.fingerprint != "":
            return old
        if catalog not in self._indexes:
            pages = [page for page in run.placed.values() if page.catalog is catalog]
            self._indexes[catalog] = Targets(pages, run.placed), families.relate(pages)
        targets, kin = self._indexes[catalog]
        setting = _Setting(*targets.resolve(placed), kin[entry.path])
        facts = repr((setting, placed.access, _includes(placed)))
        entry.fingerprint = digest(entry.draft, record.origin, records.chunker(), facts)
        return old if old and old.fingerprint == entry.fingerprint else _build(placed, setting, run)


def _outline(pages: list[Placed]) -> str:
    """The digest of all that one page can learn of another."""
    # Only Sphinx's links show the titles of their targets.
    links = "\n" + "\n".join([page.entry.links for page in pages])
    titled = "\ndoc\t" in links or "\nref\t" in links
    return digest(
        "".join([page.entry.outline + page.record.site for page in pages]),
        repr([(page.entry.path, page.access) for page in pages if page.access]),
        repr([catalog.files.links for catalog in dict.fromkeys(page.catalog for page in pages)]),
        "\n".join([page.entry.title for page in pages] if titled else ()),
    )


def _includes(placed: Placed) -> tuple[str, ...]:
    """The other paths that a page's text comes from."""
    catalog, name = placed.catalog, placed.name
    paths = [path for other in placed.record.includes for path in catalog.paths(other)]
    is_made = placed.entry is not placed.record.entries[0]
    paths += catalog.paths(name) if is_made else catalog.guards(name)[1:]
    return tuple(dict.fromkeys(paths))


def _build(placed: Placed, setting: _Setting, run: Placing) -> Page | None:
    entry, record, catalog = placed.entry, placed.record, placed.catalog
    if entry.draft not in run.drafts:
        run.read(placed.name, catalog.pages[placed.name], catalog)
    if not (draft := run.drafts.get(entry.draft)):
        record.expires = 0
        run.out.failed.add(entry.path)
        run.out.problems.append(Problem(entry.path, "It changed while it was read."))
        return None
    parts = zip(draft.text.split(SLOT), [*setting.links, ""], strict=True)
    chunks = cut("".join([part + link for part, link in parts]), draft.title, draft.headings)
    ids = tuple(chunk.id for chunk in chunks)
    run.out.chunks.update(zip(ids, chunks, strict=True))
    return Page(
        entry.path,
        draft.title,
        ids,
        placed.access,
        url=entry.url,
        language=setting.kin.language,
        headings=draft.headings,
        fingerprint=entry.fingerprint,
        origin=digest(record.origin, draft.suffix) if draft.suffix else record.origin,
        groups=entry.groups,
        includes=_includes(placed),
        family=setting.kin.family,
        archived=setting.kin.archived,
        broken_links=tuple(setting.broken),
    )
