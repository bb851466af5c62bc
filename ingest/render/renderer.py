"""Turn the files of every source into pages and chunks, reading only what changed.

First each file becomes drafts, alone. Then the drafts are placed in one tree, where links,
translations and versions are settled. A page's fingerprint covers the outcome of both.
"""

import posixpath
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ingest.chunks import cut
from ingest.files import Files
from ingest.render import drafts, families, records
from ingest.render.catalog import Catalog
from ingest.render.finish import SLOT, Draft
from ingest.render.generators.site import under
from ingest.render.links import Placed, Targets
from ingest.render.records import Record
from ingest.settings import SourceSettings
from store.chunk import Chunk, digest
from store.errors import DocshellError
from store.page import Access, Page

Rule = Callable[[str], Access]


class Problem(NamedTuple):
    path: str
    message: str


@dataclass
class Rendering:
    pages: dict[str, Page] = field(default_factory=dict)
    chunks: dict[str, Chunk] = field(default_factory=dict)
    """By id: the chunks of every page that is not known unchanged."""
    failed: set[str] = field(default_factory=set)
    """Paths that could not be read, whose last version may stay."""
    problems: list[Problem] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=Counter)
    withdrawn: set[str] = field(default_factory=set)
    """Paths of files that a marker or the generator's config takes out."""
    counts: list[int] = field(default_factory=list)
    """For each source, its pages and those that failed."""


class Renderer:
    """One for each worker: it remembers its work between calls, and in `cache` between runs."""

    def __init__(self, cache: Path) -> None:
        self._file = cache / "render.msgpack"
        self._memory: records.Memory | None = None
        self._catalogs: dict[str, Catalog] = {}

    def render(
        self, sources: Sequence[tuple[SourceSettings, Files]], rule: Rule, known: Mapping[str, Page]
    ) -> Rendering:
        """Raises DocshellError if two pages share a path."""
        memory = self._memory or records.load(self._file)
        self._memory = None  # a run that fails half way leaves nothing to trust
        run = _Run(rule, known)
        catalogs, remembered = {}, {}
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
            catalog.files, catalogs[key] = files, catalog
            remembered[key] = run.read(catalog, memory.sources.get(key, {}))
        outline = run.settle(memory.outline)
        changed = run.has_read or outline != memory.outline
        self._catalogs, self._memory = catalogs, records.Memory(memory.version, outline, remembered)
        if changed:
            records.save(self._memory, self._file)
        run.out.left_out = dict(run.out.left_out)
        return run.out


class _Run:
    def __init__(self, rule: Rule, known: Mapping[str, Page]) -> None:
        self.rule, self.known = rule, known
        self.out = Rendering()
        self.has_read = False
        self.placed: dict[str, Placed] = {}
        self.catalogs: list[Catalog] = []
        self.drafts: dict[str, Draft] = {}
        """By their digest."""

    def read(self, catalog: Catalog, old: dict[str, Record]) -> dict[str, Record]:
        """Bring the records of one source up to date, and place its pages."""
        self.catalogs.append(catalog)
        out, now, fresh = self.out, time.time(), {}
        for name, kind in (dict.fromkeys(catalog.borrowers, "md") | catalog.pages).items():
            record = old.get(name)
            if not record or record.expires <= now or not self._holds(record, name, catalog):
                record = self._read(name, kind, catalog)
            fresh[name] = record
        snippets = {
            name
            for owner, record in fresh.items()
            for name, is_snippet in record.includes.items()
            if is_snippet and record.includes.get(owner, True)
        }
        unsafe = catalog.configs.unsafe
        before = len(self.placed) + len(out.failed)
        for name in catalog.pages:
            record = fresh[name]
            if record.hidden or name in snippets:
                out.left_out[record.hidden or "snippet"] += 1
                if record.hidden:
                    out.withdrawn.add(catalog.path(name))
            elif record.failed or (
                unsafe and record.entries and any(under(name, folder) for folder in unsafe)
            ):
                self._fail(catalog.path(name), record)
            else:
                self._place(name, catalog, record)
            if record.problems and name not in snippets:
                out.problems += [Problem(catalog.path(name), text) for text in record.problems]
        self._report(catalog)
        out.withdrawn |= set(map(catalog.path, catalog.borrowers))
        out.counts.append(len(self.placed) + len(out.failed) - before)
        return fresh

    def settle(self, old_outline: str) -> str:
        """Make the pages, and return the digest of all that one page can learn of another."""
        pages = list(self.placed.values())
        # Only Sphinx's links show the titles of their targets.
        titled = any("doc\t" in page.entry.links or "ref\t" in page.entry.links for page in pages)
        outline = digest(
            "".join([page.entry.outline + page.record.site for page in pages]),
            repr([(page.entry.path, page.access) for page in pages if page.access]),
            "\n".join([page.entry.title for page in pages] if titled else ()),
        )
        surroundings = cache(self._surroundings)
        chunker = records.chunker()
        for page in pages:
            entry, old = page.entry, self.known.get(page.entry.path)
            if old and old.access != page.access:
                old = None
            if not (old and outline == old_outline and old.fingerprint == entry.fingerprint):
                targets, kin = surroundings(page.catalog)
                links, broken = targets.resolve(page)
                facts = (
                    kin[entry.path],
                    page.access,
                    entry.groups,
                    broken,
                    list(page.record.includes),
                )
                entry.fingerprint = digest(
                    entry.draft, page.record.origin, chunker, repr(facts), "\n".join(links)
                )
                if not old or old.fingerprint != entry.fingerprint:
                    old = self._page(page, links, broken, kin[entry.path])
            if old:
                self.out.pages[entry.path] = old
        return outline

    def _holds(self, record: Record, name: str, catalog: Catalog) -> bool:
        stamps = catalog.files.stamps
        if record.stamp != stamps.get(name) or record.site != catalog.marks[id(catalog.site(name))]:
            return False
        return not record.stamps or (
            all(stamps.get(other, "") == stamp for other, stamp in record.stamps.items())
            and all(self.rule(path) == access for path, access in record.rules.items())
            and all(catalog.secret(other) == why for other, why in record.secrets.items())
        )

    def _read(self, name: str, kind: str, catalog: Catalog) -> Record:
        record, made = drafts.read(name, kind, catalog, self.rule)
        self.has_read = True
        self.drafts |= {
            entry.draft: draft for entry, draft in zip(record.entries, made, strict=True)
        }
        return record

    def _place(self, name: str, catalog: Catalog, record: Record) -> None:
        for index, entry in enumerate(record.entries):
            access = self.rule(entry.path)
            if index:  # made from the file, so no less restricted than the file
                access += self.rule(record.entries[0].path)
            if entry.groups or index:
                access = tuple(dict.fromkeys((*access, entry.groups) if entry.groups else access))
            page = Placed(name, catalog, record, entry, access)
            other = self.placed.setdefault(entry.path, page)
            if other is page or (index and other.catalog is catalog):
                continue
            if other.catalog is not catalog:
                raise DocshellError(
                    f"Two pages would be {entry.path}: {_origin(other)} and {_origin(page)}. "
                    "Give one source another `mount`, or `exclude` one of them."
                )
            self.placed[entry.path] = page  # a written page wins over one made from an API

    def _fail(self, path: str, record: Record) -> None:
        old = self.known.get(path)
        if record.groups and not (old and old.groups == record.groups):
            self.out.withdrawn.add(path)  # its last version is less restricted than it asks to be
            return
        self.out.failed.add(path)
        if path.endswith((".json", ".yaml", ".yml")):
            made = posixpath.splitext(path)[0] + "/"
            self.out.failed |= {
                p for p, page in self.known.items() if p.startswith(made) and path in page.includes
            }

    def _report(self, catalog: Catalog) -> None:
        out, files = self.out, catalog.files
        for reason, count in (catalog.left_out + Counter(files.left_out.values())).items():
            out.left_out[reason] += count
        out.problems += [
            Problem(catalog.path(name), why) for name, why in catalog.configs.problems.items()
        ]
        for name, why in files.unreadable.items():
            if name not in catalog.pages and under(name, files.root):
                folder = catalog.path(name)
                lost = {path for path in self.known if path.startswith(folder + "/")}
                out.failed |= lost - self.placed.keys()
                out.problems.append(Problem(folder, f"Cannot be read: {why.rstrip('.')}."))

    def _surroundings(self, catalog: Catalog) -> tuple[Targets, dict[str, families.Kin]]:
        pages = [page for page in self.placed.values() if page.catalog is catalog]
        members = []
        for page in pages:
            site = catalog.site(page.name)
            own = (
                page.entry.path.removeprefix(posixpath.splitext(catalog.path(page.name))[0])
                if page.entry is not page.record.entries[0]
                else ""
            )
            members.append((site.relative(page.name) + own, site, page.entry))
        kin = families.relate(members, catalog.source.mount)
        paths = (page.entry.path for page in pages)
        return Targets(pages, self.placed), dict(zip(paths, kin, strict=True))

    def _page(
        self, page: Placed, links: list[str], broken: list[str], kin: families.Kin
    ) -> Page | None:
        entry, record, catalog = page.entry, page.record, page.catalog
        if entry.draft not in self.drafts:
            self._read(page.name, catalog.pages[page.name], catalog)
        if not (draft := self.drafts.get(entry.draft)) or draft.groups != entry.groups:
            record.expires = 0
            self.out.failed.add(entry.path)
            self.out.problems.append(Problem(entry.path, "It changed while it was read."))
            return None
        parts = draft.text.split(SLOT)
        text = "".join([part + link for part, link in zip(parts, [*links, ""], strict=True)])
        chunks = cut(text, draft.title, draft.headings)
        ids = tuple(chunk.id for chunk in chunks)
        self.out.chunks.update(zip(ids, chunks, strict=True))
        includes = [*record.includes, *([page.name] if draft.suffix else [])]
        return Page(
            entry.path,
            draft.title,
            ids,
            page.access,
            url=entry.url,
            language=kin.language,
            headings=draft.headings,
            fingerprint=entry.fingerprint,
            origin=digest(record.origin, draft.suffix) if draft.suffix else record.origin,
            groups=entry.groups,
            includes=tuple(
                dict.fromkeys(path for name in includes for path in catalog.paths(name))
            ),
            family=kin.family,
            archived=kin.archived,
            broken_links=tuple(broken),
        )


def _origin(page: Placed) -> str:
    from ingest.sources.fetch import shown

    return f"{page.name} in {shown(page.catalog.source.location)}"
