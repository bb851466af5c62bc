"""Read one file into drafts, and record all that shaped them. A fault fails only that file."""

import logging
import posixpath
import re
from urllib.parse import quote, unquote

from ingest.access.file_paths import Rule
from ingest.access.markers import Meta
from ingest.render.formats.table import format_of
from ingest.render.generators.navigation import Placement
from ingest.render.reading.catalog import Catalog, Kind
from ingest.render.reading.reading import PRIVATE_KEY, Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text import front_matter, languages
from ingest.render.tree.records import FileRecord, PageRecord
from ingest.values import Unreadable, line
from store.chunk import digest
from store.page import Page

log = logging.getLogger(__name__)
FORGES = {"github.com": "blob", "gitlab.com": "-/blob", "bitbucket.org": "src"}
"""What stands between a repository's address and a file's, on each host."""
FORGE = re.compile(
    rf"(?:\w+://)?(?:[^/]*@)?({'|'.join(map(re.escape, FORGES))})[:/]([\w./-]+?)(?:\.git)?/?"
)


def read(name: str, catalog: Catalog, rule: Rule) -> tuple[FileRecord, list[UnlinkedPage]]:
    reading = Reading(name, catalog, rule, format_of)
    record = FileRecord(catalog.files.stamps.get(name, ""), catalog.site_digest(name))
    try:
        reading.open()
        drafts = format_of(name).read(reading)
        record.origin = digest(reading.data)
        record.entries = tuple(_entry(draft, reading) for draft in drafts)
    except Exception as error:
        record.failed, drafts = True, []
        reading.problems.append(_explain(error))
        if not isinstance(error, Unreadable):
            reading.lookups.expires = 0  # the fault may pass, so try again next time
    if reading.missing:
        names = _some(reading.missing)
        reading.problems.append(f"Cannot include {names}: not among the source's files.")
    if reading.missing_objects:
        reading.problems.append(
            f"Cannot include the docstring of {_some(reading.missing_objects)}: not among the "
            "source's files. Give a source with the Python package in it, or the built site."
        )
    if reading.hidden:
        record.entries, record.failed, drafts = (), False, []
        is_unintended = reading.hidden in (front_matter.BROKEN, PRIVATE_KEY)
        reading.problems = reading.problems[:1] if is_unintended else []
    record.hidden, record.groups, record.includes = reading.hidden, reading.groups, reading.includes
    record.problems = tuple(dict.fromkeys(reading.problems))
    record.stamps, record.expires = reading.lookups.stamps, reading.lookups.expires
    record.placement = Placement.of(reading.meta, reading.contents)
    record.rules, record.config_hides = reading.rules, reading.config_hides
    record.known_groups, record.operations = reading.known_groups, reading.operations
    return record, drafts


def recalled(page: Page, name: str, catalog: Catalog) -> PageRecord:
    """Stands for a stored page whose file cannot be read and of which the cache knows nothing."""
    site = catalog.site(name)
    route = unquote(page.url.removeprefix(site.url)) or _route(name, {}, catalog)
    facts = page.path, page.title, route, page.url, (), page.groups, "", page.language
    return PageRecord(*facts, links=(), labels={}, draft="")


def _some(names: list[str]) -> str:
    first, *more = dict.fromkeys(names)
    return f"{first} and {len(more)} more" if more else first


def _explain(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, OSError):
        return f"Cannot be read: {error.strerror or error}."
    if isinstance(error, RecursionError):
        return "Its markup nests too deep. Close its open tags."
    log.debug("A reader failed", exc_info=error)
    return f"Cannot be rendered: {type(error).__name__}: {line(str(error))[:200]}"


def _route(name: str, meta: Meta, catalog: Catalog) -> str:
    site = catalog.site(name)
    is_built = site.generator or catalog.kind_of(name) is Kind.MARKUP
    return site.prefix + (site.route(name, meta) if is_built else "/" + site.relative(name))


def _file_url(name: str, catalog: Catalog) -> str:
    """For code and data: where the repository shows the file, or else where the site has a copy."""
    site, source = catalog.site(name), catalog.source
    if found := FORGE.fullmatch(source.location):
        return f"https://{found[1]}/{found[2]}/{FORGES[found[1]]}/" + quote(
            f"{source.ref or 'HEAD'}/{name}"
        )
    return f"{site.url}/{quote(site.relative(name))}" if site.url and site.copies_files else ""


def _entry(draft: UnlinkedPage, reading: Reading) -> PageRecord:
    name, site, meta = reading.name, reading.site, reading.meta
    path = reading.catalog.paths.own(name)
    route = url = ""
    aliases: tuple[str, ...] = ()
    if draft.suffix:
        path = reading.catalog.paths.generated(name, draft.suffix)
    elif url := reading.catalog.files.urls.get(name, ""):
        route = url.removeprefix(site.origin)
    elif draft.is_prose:
        route = _route(name, meta, reading.catalog)
        url = site.url and site.url + quote(route, safe="/@:+,=&'()!*~")
        aliases = tuple(
            site.prefix + posixpath.join("/", alias) for alias in site.aliases(name, meta)
        )
    else:
        url = _file_url(name, reading.catalog)
    stated = languages.tag(line(meta.get("lang") or meta.get("language") or meta.get("locale")))
    groups = draft.groups or reading.groups
    facts = path, draft.title, route, url, aliases, groups, stated, draft.language
    sections = draft.headings[1:] if site.generator == "sphinx" else ()
    return PageRecord(*facts, draft.links, draft.labels, digest(repr((facts, draft))), sections)
