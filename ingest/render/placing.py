"""Bring the records of a source up to date, and give each of its pages a place in the tree."""

import posixpath
import time
from collections import Counter
from collections.abc import Mapping

from ingest.render import drafts
from ingest.render.catalog import Catalog
from ingest.render.finish import UnlinkedPage
from ingest.render.generators.site import under
from ingest.render.links import Placed
from ingest.render.records import FileRecord
from ingest.render.rendering import Problem, Rendering, Rule
from store.errors import DocshellError
from store.page import Page


class Placing:
    def __init__(self, rule: Rule, known: Mapping[str, Page]) -> None:
        self.rule, self.known = rule, known
        self.out = Rendering()
        self.has_read = False
        self.placed: dict[str, Placed] = {}
        """Also the pages that failed and keep their last version, so that links to them hold."""
        self.drafts: dict[str, UnlinkedPage] = {}
        """By their digest."""

    def add(self, catalog: Catalog, old: dict[str, FileRecord]) -> dict[str, FileRecord]:
        out, names = self.out, catalog.pages
        if catalog.files.unreadable:
            names = {name: "md" for name in old if catalog.unreadable(name)} | names
        records = self._records(dict.fromkeys(catalog.borrowers, "md") | names, catalog, old)
        # A page that includes itself, through others, would otherwise vanish with them.
        snippets = {
            name
            for owner, record in records.items()
            for name, is_snippet in record.includes.items()
            if is_snippet and record.includes.get(owner, True)
        }
        before = len(self.placed.keys() | out.failed) if out.counts else 0
        for name in names:
            record = records[name]
            if record.hidden:
                out.leave_out(record.hidden)
                out.withdrawn.add(catalog.path(name))
            elif name in snippets:
                out.leave_out("snippet")
                continue
            elif record.failed or (record.entries and catalog.in_doubt(name)):
                self._fail(name, catalog, record)
            else:
                self._place(name, catalog, record)
            if record.problems and name in catalog.pages:
                out.problems += [Problem(catalog.path(name), text) for text in record.problems]
        self._report(catalog)
        out.counts.append(len(self.placed.keys() | out.failed) - before)
        return records

    def read(self, name: str, kind: str, catalog: Catalog) -> FileRecord:
        record, made = drafts.read(name, kind, catalog, self.rule)
        self.has_read = True
        self.drafts.update(zip((entry.draft for entry in record.entries), made, strict=True))
        return record

    def _records(
        self, names: dict[str, str], catalog: Catalog, old: dict[str, FileRecord]
    ) -> dict[str, FileRecord]:
        records, now = {}, time.time()
        for name, kind in names.items():
            record = last = old.get(name)
            if not record or record.expires <= now or not self._holds(record, name, catalog):
                record = self.read(name, kind, catalog)
                if record.failed and last:
                    # Its snippets are still snippets, and links to it still lead somewhere.
                    record.entries, record.includes = last.entries, last.includes | record.includes
            records[name] = record
        return records

    def _holds(self, record: FileRecord, name: str, catalog: Catalog) -> bool:
        stamps = catalog.files.stamps
        if record.stamp != stamps.get(name) or record.site != catalog.marks[id(catalog.site(name))]:
            return False
        return not record.stamps or (
            all(stamps.get(other, "") == stamp for other, stamp in record.stamps.items())
            and all(self.rule(path) == access for path, access in record.rules.items())
            and all(catalog.secret(other) == why for other, why in record.secrets.items())
        )

    def _place(self, name: str, catalog: Catalog, record: FileRecord, kept: bool = False) -> None:
        for index, entry in enumerate(record.entries):
            access = self.rule(entry.path)
            if index:  # made from the file, so no less restricted than the file
                access += self.rule(record.entries[0].path)
            if linked := name in catalog.files.links:
                access += tuple(need for path in catalog.guards(name) for need in self.rule(path))
            if kept:
                if entry.path not in self.known:
                    continue
                access += self.known[entry.path].access
            if entry.groups or index or kept or linked:
                access = tuple(dict.fromkeys((*access, entry.groups) if entry.groups else access))
            page = Placed(name, catalog, record, entry, access)
            other = self.placed.setdefault(entry.path, page)
            if other.catalog is not catalog:
                raise DocshellError(
                    f"Two pages would be {entry.path}: {_origin(other)} and {_origin(page)}. "
                    "Give one source another `mount`, or `exclude` one of them."
                )
            if not index:
                self.placed[entry.path] = page  # a written page wins over one made from an API

    def _fail(self, name: str, catalog: Catalog, record: FileRecord) -> None:
        path = catalog.path(name)
        old = self.known.get(path)
        if record.groups and not (old and old.groups == record.groups):
            self.out.withdrawn.add(path)  # its last version is less restricted than it asks to be
            return
        self.out.failed.add(path)
        if path.lower().endswith((".json", ".yaml", ".yml")):
            made = posixpath.splitext(path)[0] + "/"
            self.out.failed |= {
                other
                for other, page in self.known.items()
                if other.startswith(made) and path in page.includes
            }
        if old and not record.entries:
            record.entries = (drafts.recalled(old, name, catalog),)
        self._place(name, catalog, record, kept=True)

    def _report(self, catalog: Catalog) -> None:
        out, files = self.out, catalog.files
        out.withdrawn |= set(map(catalog.path, catalog.borrowers))
        for reason, count in (catalog.left_out + Counter(files.left_out.values())).items():
            out.leave_out(reason, count)
        for name, why in catalog.configs.problems.items():
            out.problems.append(Problem(catalog.path(name), why))
        for name, why in files.unreadable.items():
            if name not in catalog.pages and under(name, files.root):
                folder = catalog.path(name)
                lost = {path for path in self.known if path.startswith(folder + "/")}
                out.failed |= lost - self.placed.keys() - out.withdrawn
                out.problems.append(Problem(folder, f"Cannot be read: {why.rstrip('.')}."))


def _origin(page: Placed) -> str:
    from ingest.sources.fetch import shown

    return f"{page.name} in {shown(page.catalog.source.location)}"
