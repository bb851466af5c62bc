"""Bring the records of a source up to date, and give each of its pages a place in the tree."""

import posixpath
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain

from ingest.access.editions import EditionPolicy
from ingest.access.file_paths import demanded
from ingest.access.policy import NOBODY, any_of, composed
from ingest.files import under
from ingest.render.reading.catalog import Catalog, Kind
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.rendering import Problem, Rendering
from ingest.render.tree import drafts, navigation, snippets
from ingest.render.tree.links import Placed
from ingest.render.tree.records import FileRecord
from store.errors import DocshellError
from store.page import Access, Page


class Placing:
    def __init__(
        self, rule: EditionPolicy, known: Mapping[str, Page], drafts: dict[str, UnlinkedPage]
    ) -> None:
        self.rule, self.known = rule, known
        self.out = Rendering()
        self.placed: dict[str, Placed] = {}
        """Also the pages that failed and keep their last version, so that links to them work."""
        self.drafts = drafts
        """By their digest."""
        self._operations: dict[str, Access] = {}
        """An API's operation is as closed as the written pages that show it."""

    def add(self, catalog: Catalog, old: dict[str, FileRecord]) -> dict[str, FileRecord]:
        out = self.out
        names = dict.fromkeys([*filter(catalog.files.why_unreadable, old), *catalog.pages])
        records = self._records([*catalog.hidden_pages, *names], catalog, old)
        parts = snippets.only_included(records)
        before = len(self.placed.keys() | out.failed) if out.counts else 0
        for name in names:
            record = records[name]
            if record.hidden:
                out.left_out[record.hidden] += 1
                out.withdrawn.add(catalog.paths.own(name))
            elif name in parts:
                out.left_out["snippet"] += 1
                continue
            elif record.failed or (record.entries and catalog.in_doubt(name)):
                self._fail(name, catalog, record)
            else:
                self._place(name, catalog, record)
            if record.problems and name in catalog.pages:
                out.problems += [Problem(catalog.paths.own(name), text) for text in record.problems]
        pages = self.pages_of(catalog)
        first = 1 + max((page.position for page in self.placed.values()), default=0)
        listed = {name: n for n, name in enumerate(navigation.order(catalog, pages), first)}
        for page in pages:
            page.position = 0 if page.is_generated else listed.get(page.name, 0)
        for page, shown_in in snippets.of_closed_pages(pages, records, self.rule.policy):
            self._close(page, shown_in)
        self._report(catalog)
        out.counts.append(len(self.placed.keys() | out.failed) - before)
        return records

    def pages_of(self, catalog: Catalog) -> list[Placed]:
        return [page for page in self.placed.values() if page.catalog is catalog]

    def read(self, name: str, catalog: Catalog) -> FileRecord:
        record, made = drafts.read(name, catalog, self._demands)
        self.drafts.update(zip((entry.draft for entry in record.entries), made, strict=True))
        return record

    def _demands(self, path: str) -> Access:
        return self.rule(path) + self._operations.get(path, ())

    def _records(
        self, names: list[str], catalog: Catalog, old: dict[str, FileRecord]
    ) -> dict[str, FileRecord]:
        """Only the pages tell which operations they show. Their last records nearly always do."""
        others, guess = self._operations, self._closed_operations(old, catalog)
        self._operations = others | guess
        records = {name: self._record(name, catalog, old.get(name)) for name in names}
        if (closed := self._closed_operations(records, catalog)) == guess:
            return records
        self._operations = others | closed
        return {name: self._record(name, catalog, records[name]) for name in names}

    def _closed_operations(
        self, records: Mapping[str, FileRecord], catalog: Catalog
    ) -> dict[str, Access]:
        shown_in: dict[str, list[Access]] = defaultdict(list)
        for name, record in records.items():
            for path in record.operations:
                if self.rule.policy.key(path) == composed(path):
                    continue  # It has a rule of its own.
                is_hidden = record.hidden or catalog.hides(name)
                access = demanded(self.rule, catalog.paths.as_page(name), record.groups)
                shown_in[path].append(NOBODY if is_hidden else access)
        return {path: need for path, each in shown_in.items() if (need := any_of(each))}

    def _record(self, name: str, catalog: Catalog, last: FileRecord | None) -> FileRecord:
        if last and self._is_current(last, name, catalog):
            return last
        record = self.read(name, catalog)
        if record.failed and last:
            # Its snippets are still snippets, and links to it still lead somewhere.
            record.entries, record.includes = last.entries, last.includes | record.includes
            record.placement, record.operations = last.placement, last.operations
        return record

    def _is_current(self, record: FileRecord, name: str, catalog: Catalog) -> bool:
        stamps = catalog.files.stamps
        return (
            (record.stamp, record.site) == (stamps.get(name), catalog.site_digest(name))
            and record.expires > time.time()
            and all(stamps.get(other, "") == stamp for other, stamp in record.stamps.items())
            and all(self._demands(path) == access for path, access in record.rules.items())
            and all(catalog.hides(other) == why for other, why in record.config_hides.items())
            and all((each in catalog.groups) == was for each, was in record.known_groups.items())
        )

    def _place(self, name: str, catalog: Catalog, record: FileRecord, kept: bool = False) -> None:
        for entry in record.entries:
            if kept and entry.path not in self.known:
                continue
            if self._operations.get(entry.path) == NOBODY:
                self.out.left_out["operation of a hidden page"] += 1
                self.out.withdrawn.add(entry.path)
                continue
            # A page that is generated from a file is no less restricted than that file.
            paths = entry.path, *catalog.paths.as_page(name)
            access = demanded(self._demands, paths, entry.groups)
            if kept:
                access = tuple(dict.fromkeys(access + self.known[entry.path].access))
            page = Placed(name, catalog, record, entry, access)
            other = self.placed.setdefault(entry.path, page)
            if other.catalog is not catalog:
                raise DocshellError(
                    f"Two pages would be {entry.path}: {other.name} in {other.catalog.files.place} "
                    f"and {name} in {catalog.files.place}. "
                    "Give one source another `mount`, or `exclude` one of them."
                )
            if not page.is_generated:
                self.placed[entry.path] = page  # a written page wins over one made from an API

    def _close(self, page: Placed, shown_in: list[Access]) -> None:
        """Make a part as closed as the pages that show it. With none, it is left out."""
        path = page.entry.path
        page.access = tuple(dict.fromkeys(chain(page.access, *shown_in)))
        if not shown_in:
            del self.placed[path]
            self.out.left_out["snippet"] += 1
            self.out.withdrawn.add(path)
        problem = (
            "Only restricted or hidden pages include it, so it is as closed as they are. "
            f'If it is a page of its own, link to it, or add "{path}" = ["public"] to [access].'
        )
        self.out.problems.append(Problem(path, problem))

    def _fail(self, name: str, catalog: Catalog, record: FileRecord) -> None:
        path = catalog.paths.own(name)
        old = self.known.get(path)
        if record.groups and not (old and old.groups == record.groups):
            self.out.withdrawn.add(path)  # its last version is less restricted than it asks to be
            return
        self.out.failed.add(path)
        if catalog.kind_of(name) is Kind.DATA:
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
        out.withdrawn |= set(map(catalog.paths.own, catalog.hidden_pages))
        out.left_out += catalog.left_out + Counter(files.left_out.values())
        for name, why in catalog.configs.problems.items():
            out.problems.append(Problem(catalog.paths.own(name), why))
        for name, why in files.unreadable.items():
            if name not in catalog.pages and under(name, files.root):
                folder = catalog.paths.own(name)
                lost = {path for path in self.known if path.startswith(folder + "/")}
                out.failed |= lost - self.placed.keys() - out.withdrawn
                out.problems.append(Problem(folder, f"Cannot be read: {why.rstrip('.')}."))
