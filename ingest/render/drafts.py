"""Read one file into drafts, and a record of all that shaped them. No file's fault escapes."""

import logging
import posixpath
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote, unquote

from ingest.render import front_matter, languages, markers
from ingest.render.catalog import Catalog
from ingest.render.data import Unreadable, line
from ingest.render.finish import UnlinkedPage
from ingest.render.formats.table import reader
from ingest.render.reading import Reading
from ingest.render.records import FileRecord, PageRecord
from store.chunk import digest
from store.page import Access, Page

log = logging.getLogger(__name__)


def read(
    name: str, kind: str, catalog: Catalog, rule: Callable[[str], Access]
) -> tuple[FileRecord, list[UnlinkedPage]]:
    reading = Reading(name, catalog, rule)
    record = FileRecord(catalog.files.stamps.get(name, ""), catalog.marks[id(reading.site)])
    data, drafts = b"", []
    try:
        if why := catalog.unreadable(name):
            raise OSError(why)
        data = catalog.files.read(name)
        drafts = reader(kind)(data, reading)
        record.origin = digest(data)
        record.entries = tuple(_entry(draft, reading) for draft in drafts)
    except Exception as error:
        record.failed, drafts = True, []
        reading.problems.append(_explain(error))
        if not isinstance(error, Unreadable):
            record.expires = 0  # it may pass, so try again next time
        if not reading.meta:
            _salvage(data, reading)
    if reading.missing:
        first, *more = dict.fromkeys(reading.missing)
        others = f" and {len(more)} more" if more else ""
        reading.problems.append(f"Cannot include {first}{others}: not among the source's files.")
    if reading.hidden:
        record.entries, record.failed, drafts = (), False, []
        reading.problems = reading.problems[:1] if reading.hidden == front_matter.BROKEN else []
    record.hidden, record.groups = reading.hidden, markers.groups(reading.meta)
    record.problems = tuple(dict.fromkeys(reading.problems))
    record.stamps, record.rules, record.includes = reading.stamps, reading.rules, reading.includes
    record.secrets = reading.secrets
    record.expires = min(record.expires, reading.expires)
    return record, drafts


def recalled(page: Page, name: str, catalog: Catalog) -> PageRecord:
    """Stands for a stored page whose file cannot be read and of which the cache knows nothing."""
    site = catalog.site(name)
    route = unquote(page.url.removeprefix(site.url)) or site.prefix + site.route(name, {})
    facts = page.path, page.title, route, page.url, (), page.groups, "", page.language
    return PageRecord(*facts, links="", labels={}, draft="", outline=digest(repr(facts)))


def _explain(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, OSError):
        return f"Cannot be read: {error.strerror or error}."
    if isinstance(error, RecursionError):
        return "Its markup nests too deep. Close its open tags."
    log.debug("A reader failed", exc_info=error)
    return f"Cannot be rendered: {type(error).__name__}: {line(str(error))[:200]}"


def _salvage(data: bytes, reading: Reading) -> None:
    """A file that cannot be read keeps its last version, unless it now says that it is hidden."""
    text = data.decode(errors="ignore").lstrip("\ufeff").replace("\0", "").replace("\r", "")
    with suppress(OSError, Unreadable):
        reading.adopt(front_matter.of(reading.name, text))


def _entry(draft: UnlinkedPage, reading: Reading) -> PageRecord:
    name, site, meta = reading.name, reading.site, reading.meta
    path = reading.catalog.path(name)
    route = url = ""
    aliases: tuple[str, ...] = ()
    if draft.suffix:
        path = f"{posixpath.splitext(path)[0]}/{draft.suffix}"
    elif url := reading.catalog.files.urls.get(name, ""):
        route = url.removeprefix(site.origin)
    elif draft.is_prose:
        route = site.prefix + site.route(name, meta)
        url = site.url and site.url + quote(route, safe="/@:+,=&'()!*~")
        aliases = tuple(
            site.prefix + posixpath.join("/", alias) for alias in site.aliases(name, meta)
        )
    stated = languages.tag(line(meta.get("lang") or meta.get("language") or meta.get("locale")))
    rows = (f"{link.kind}\t{link.target}\t{link.label}" for link in draft.links)
    links = "\n".join([row.replace("\n", " ") for row in rows])
    outline = digest(
        repr((path, route, aliases, draft.groups, stated, draft.language, draft.labels))
    )
    shape = digest(draft.text, links, draft.title, url, repr(draft.headings), outline)
    return PageRecord(
        path,
        draft.title,
        route,
        url,
        aliases,
        draft.groups,
        stated,
        draft.language,
        links,
        draft.labels,
        shape,
        outline,
    )
