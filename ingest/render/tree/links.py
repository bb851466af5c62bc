"""Point links at paths that `cat` can open.

A page that some reader of the linking page may not read is passed over as if it did not exist.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from ingest.files import join, under, upwards
from ingest.render.formats.table import suffixes
from ingest.render.generators.site import SiteRules
from ingest.render.markdown.elements import destination
from ingest.render.reading.catalog import Catalog, Kind
from ingest.render.text import anchors
from ingest.render.text.placeholders import OBJECT
from ingest.render.tree.records import FileRecord, PageRecord
from store.chunk import plain
from store.page import Access, covers, normal_path

PAGE_SUFFIX = "|".join(map(re.escape, suffixes(Kind.MARKUP, Kind.HTML)))
ENDING = re.compile(rf"(?:(?:\A|/)(?:_?index|readme))?(?:{PAGE_SUFFIX})?/*\Z")
ASSET = re.compile(rf"(?!(?:{PAGE_SUFFIX})$)\.[A-Za-z]\w{{0,4}}$")
MADE_BY_SPHINX = ("genindex", "modindex", "py-modindex", "search")
NOT_IN_CONTENTS = ("cmdoption-", "envvar-", "term-")


@dataclass(slots=True)
class Placed:
    """A page in its place in the tree."""

    name: str
    catalog: Catalog
    record: FileRecord
    entry: PageRecord
    access: Access
    position: int = 0

    @property
    def is_generated(self) -> bool:
        """Whether it is a further page of its file, as an API's operations are."""
        return self.entry is not self.record.entries[0]


def _key(name: str) -> str:
    """The same for guide.md, guide.html, guide/ and guide/index.md."""
    name = name.lower().strip("/")
    return name[: ENDING.search(name, max(len(name) - 18, 0)).start()]  # type: ignore[union-attr]


def _escaped(path: str) -> str:
    """Only what would be misread in a link, so that `cat` takes most paths as they are."""
    return re.sub(r"[#%?<>\\]", lambda found: quote(found[0]), path)


def _contents(entry: PageRecord, depth: int) -> str:
    """The lines that a table of contents has under a page's own."""
    lines = []
    for heading in entry.sections if depth > 1 else ():
        if heading.level <= depth and not heading.anchor.startswith(NOT_IN_CONTENTS):
            words = re.sub(r"[][\\*`<]|\b_|_\b", r"\\\g<0>", heading.text)
            where = destination(f"{_escaped(entry.path)}#{heading.anchor}")
            lines.append(f"\n{'  ' * (heading.level - 1)}- [{words}]({where})")
    return "".join(lines)


def _parts(written: str) -> tuple[str, str, str]:
    """A link's address without its query, a "#" if it has one, and its anchor."""
    address, mark, anchor = plain(written.strip("<>")).partition("#")
    return unquote(address.partition("?")[0]), mark, anchor


class Targets:
    """The pages of one source, by every way that a link may name them."""

    def __init__(self, pages: list[Placed], everywhere: dict[str, Placed]) -> None:
        self.everywhere = everywhere
        self.names = {page.name: page for page in reversed(pages)}
        self.keys: dict[str, list[Placed]] = defaultdict(list)
        self.routes: dict[str, list[Placed]] = defaultdict(list)
        self.files: dict[str, list[Placed]] = defaultdict(list)
        self.labels: dict[str, list[Placed]] = defaultdict(list)
        self.titles: dict[str, list[Placed]] = defaultdict(list)
        self.objects: dict[str, list[str]] = defaultdict(list)
        """The labels of an API's entries, by the last part of their paths."""
        for page in pages:
            if page.entry.route:
                self.titles[page.entry.title.lower()].append(page)
                self.keys[key := _key(page.name)].append(page)
                self.files[key.rpartition("/")[2]].append(page)
                self.routes[_key(unquote(page.entry.route))].append(page)
            for label in page.entry.labels:
                self.labels[label].append(page)
                if label.startswith(OBJECT):
                    self.objects[label.rpartition(".")[2]].append(label)
        for page in pages:
            for alias in page.entry.aliases:
                self.routes[_key(alias)].append(page)

    def resolve(self, page: Placed) -> tuple[list[str], list[str]]:
        """What stands in each of a page's slots, and the targets that exist for nobody."""
        filled, broken = [], []
        for link in page.entry.links:
            kind, written, label = link.kind, link.target, link.label.replace("\n", " ")
            address, mark, anchor = _parts(written)
            found, exists = self._find(address, kind, page)
            title = found.entry.title if found else written
            if found and (name := self._label(found, address, kind)):
                anchor, title = found.entry.labels[name]
                mark = "#" * bool(anchor)
            elif found and kind == "wiki":
                anchor = anchors.SLUGS[found.catalog.site(found.name).anchors](anchor)
            where = destination(_escaped(found.entry.path) + mark + anchor) if found else written
            if kind:
                where = f"[{label or title}]({where})" if found else label or written
            filled.append(where + (_contents(found.entry, link.depth) if found else ""))
            # A name may be another project's, as may a document with a prefix such as "python:".
            is_ours = "://" not in address if not kind else kind == "doc" and ":" not in address
            if address.lstrip("/") in MADE_BY_SPHINX:
                exists |= page.catalog.site(page.name).generator == "sphinx"
            if is_ours and not exists and address and not ASSET.search(address):
                broken.append(written)
        return filled, list(dict.fromkeys(broken))

    def linked(self, page: Placed) -> set[str]:
        """The files that the page's links lead to."""
        found = (self._find(_parts(link.target)[0], link.kind, page) for link in page.entry.links)
        return {other.name for other, _ in found if other}

    def _label(self, found: Placed, address: str, kind: str) -> str:
        """The label of the page that the link names, if it names one."""
        names = self._objects(address) if kind == "object" else [address.lower(), OBJECT + address]
        labels = found.entry.labels if kind not in ("doc", "wiki") else {}
        return next((name for name in names if name in labels), "")

    def _objects(self, paths: str) -> Iterator[str]:
        for path in paths.split():
            if path.startswith("."):
                named = self.objects.get(path.rpartition(".")[2], ())
                yield from (label for label in named if label.endswith(path))
            else:
                yield OBJECT + path

    def _find(self, address: str, kind: str, page: Placed) -> tuple[Placed | None, bool]:
        exists = False
        for other in self._candidates(address, kind, page) if address else ():
            if not other.access or covers(page.access, other.access):
                return other, True
            exists = True
        return None, exists

    def _candidates(self, address: str, kind: str, page: Placed) -> Iterator[Placed]:
        folder = page.name.rpartition("/")[0]
        if kind == "object":
            yield from self._labelled(self._objects(address), page)
            return
        if kind == "wiki":
            yield from self._wiki(address, folder, page)
            return
        if kind == "ref":
            yield from self._labelled((address.lower(), OBJECT + address), page)
        if exact := self.names.get(f"{folder}/{address}" if folder else address):
            yield exact
        site = page.catalog.site(page.name)
        if "://" in address:
            if address.startswith(site.url):
                yield from self._by_route(address[len(site.url) :], site)
        elif address.startswith("/"):
            yield from self._absolute(address, site, page)
        else:
            yield from self._relative(address, site, folder, page)

    def _labelled(self, labels: Iterable[str], page: Placed) -> Iterator[Placed]:
        """Each version and language has the same labels, so the page's own comes first."""
        folder = page.catalog.site(page.name).folder
        for label in labels:
            pages = self.labels.get(label, ())
            yield from sorted(
                pages, key=lambda other: (other is not page, not under(other.name, folder))
            )

    def _wiki(self, address: str, folder: str, page: Placed) -> Iterator[Placed]:
        """By a file's name, wherever it lies, or by a title. GitHub's wikis write "-" for " "."""
        for name in address, address.replace(" ", "-"):
            yield from self.by_name(folder, name)
            key = _key(name)
            named = self.files.get(key.rpartition("/")[2], ())
            yield from (other for other in named if f"/{_key(other.name)}".endswith(f"/{key}"))
        yield from self.titles.get(address.lower(), ())

    def _relative(
        self, address: str, site: SiteRules, folder: str, page: Placed
    ) -> Iterator[Placed]:
        route = posixpath.join(posixpath.dirname(page.entry.route), address)
        # A browser resolves a link without an extension against the URL, not the file.
        if site.generator and "." not in address.rpartition("/")[2]:
            yield from self._by_route(route, site)
        yield from self.by_name(folder, address)
        yield from self._by_route(route, site)
        for included in page.record.includes:
            yield from self.by_name(posixpath.dirname(included), address)
        if site.fallback is not None:
            yield from self.by_name(posixpath.join(site.fallback, site.relative(folder)), address)
        if site.generator in ("hugo", "docusaurus"):
            yield from self.by_name(site.folder, address)
        if site.generator == "hugo" and "/" not in address:
            yield from self.files.get(_key(address), ())
        yield from self._labelled((address.lower(), OBJECT + address), page)

    def _absolute(self, address: str, site: SiteRules, page: Placed) -> Iterator[Placed]:
        if site.language or site.archived:
            yield from self.by_name(site.folder, address)
        yield from self._by_route(address, site)
        if base := urlsplit(site.url).path:
            yield from self._by_route(address.removeprefix(base), site)
        for folder in dict.fromkeys((site.folder, site.base, page.catalog.files.root, "")):
            yield from self.by_name(folder, address)
        if other := self.everywhere.get(address) or self.everywhere.get(f"{address}.md"):
            yield other
        for folder in () if site.generator else upwards(posixpath.dirname(page.name)):
            yield from self.by_name(folder, address)  # the source may start above the docs
        if not site.url:
            # Without a config, nothing says under which folder the site is served.
            first, _, rest = address[1:].partition("/")
            if first in ("docs", "doc", "documentation") and rest:
                yield from self._by_route(rest, site)
                yield from self.by_name(site.folder, rest)

    def by_name(self, folder: str, address: str) -> Iterator[Placed]:
        name = join(folder, address.lstrip("/"))
        if exact := self.names.get(name):
            yield exact
        yield from self.keys.get(_key(name), ())

    def _by_route(self, route: str, site: SiteRules) -> Iterator[Placed]:
        route = normal_path(route)
        pages = self.routes.get(_key(route), [])
        yield from (page for page in pages if under(page.name, site.folder))
        yield from pages
        if moved := site.redirects.get(route):
            yield from self.routes.get(_key(moved.partition("#")[0]), ())
