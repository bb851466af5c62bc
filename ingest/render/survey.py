"""Noting the generators that were found, the files that were skipped, and flawed pages."""

import posixpath
from collections.abc import Mapping
from urllib.parse import unquote

from ingest.files import dotted, extension, join, under
from ingest.render.flaws import Flaws
from ingest.render.reading.catalog import Catalog, Kind
from ingest.render.rendering import Survey
from ingest.render.tree.links import Placed
from ingest.render.tree.records import FileRecord
from ingest.values import word_set

UNREAD_FORMATS = word_set(
    "adoc asciidoc dita epub mdoc mediawiki numbers odp ods odt org pages qmd rmd rtf textile xlsb"
)
UNREAD_FORMAT = "format that is not read"
NOT_CHOSEN = "not chosen as a page"


class Surveyor:
    def __init__(self, out: Survey) -> None:
        self._out = out
        self._skipped_stems: set[str] = set()

    def add_page(self, page: Placed, flaws: Flaws, broken_links: tuple[str, ...]) -> None:
        """After `add_source`, which notes the files that are skipped."""
        for target in broken_links:
            if self._may_work(page, unquote(target.partition("#")[0].partition("?")[0])):
                self._out.unjudged_links.add((page.entry.path, target))
        if flaws.leftover or flaws.is_nearly_empty:
            self._out.flaws[page.entry.path] = flaws
        if flaws.unbuilt:
            self._out.unbuilt[page.entry.path] = flaws.unbuilt
        if flaws.is_prose and not page.entry.url and not page.is_generated:
            self._out.unaddressed.append(page.entry.path)

    def add_source(
        self,
        catalog: Catalog,
        pages: list[Placed],
        records: Mapping[str, FileRecord],
        set_aside: Mapping[str, str],
    ) -> None:
        files, placed = catalog.files, {page.name for page in pages}
        for name in {name.rpartition("/")[0]: name for name in placed}.values():
            if (site := catalog.site(name)).name:
                is_above = under(files.root, site.folder)
                folder = catalog.paths.mount if is_above else catalog.paths.own(site.folder)
                self._out.generators[folder] = site.name
                if site.unbuilt:
                    self._out.unbuilt[folder] = site.unbuilt
        for name, reason in files.left_out.items():
            if "://" in name or files.urls:
                self._out.skipped[name] = reason
            elif under(name, files.root) or files.inside:
                self._out.skipped[catalog.paths.own(name)] = reason
        chosen = set(catalog.pages)
        for name in files.stamps.keys() - placed:
            if name in chosen:
                if records[name].failed or catalog.in_doubt(name):
                    continue  # It is among the problems.
                reason = records[name].hidden or "snippet" * bool(records[name].entries)
            elif under(name, files.root) and not dotted(catalog.paths.relative(name)):
                reason = set_aside.get(name) or _why_not_chosen(name, catalog)
            else:
                continue
            if reason:
                self._out.skipped[catalog.paths.own(name)] = reason
                self._skipped_stems.add(posixpath.splitext(name)[0])
            else:
                self._out.other_files[extension(name)] += 1

    def _may_work(self, page: Placed, address: str) -> bool:
        catalog = page.catalog
        site, is_absolute = catalog.site(page.name), address.startswith("/")
        name = join(
            site.folder if is_absolute else posixpath.dirname(page.name), address.strip("/")
        )
        if name in catalog.files.stamps or name in self._skipped_stems:
            return True
        if catalog.kind_of(name) is Kind.MARKUP:
            return False  # It names a source file, which is not there.
        if is_absolute:
            # The site may have more than its docs, such as a blog.
            return bool(site.prefix) and not site.language and not _shares_top(address, site.prefix)
        return name.startswith("..") or not under(name, site.folder)


def _shares_top(address: str, prefix: str) -> bool:
    return address.split("/")[1] == prefix.split("/")[1]


def _why_not_chosen(name: str, catalog: Catalog) -> str:
    """Empty for a file that nobody would take for a document."""
    is_unread = extension(name) in UNREAD_FORMATS
    if not is_unread and catalog.kind_of(name) in (None, Kind.CODE, Kind.DATA):
        return ""
    otherwise = UNREAD_FORMAT if is_unread and not catalog.source.include else NOT_CHOSEN
    return catalog.hides(name) or catalog.site(name).excludes(name) or otherwise
