"""Which files of a source are pages, at which paths, and under which generator's rules."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ingest.render.formats.table import CODE, READERS, extension
from ingest.render.generators.detect import find_sites, unconfigured
from ingest.render.generators.site import Configs, Site, under
from ingest.settings import SourceSettings
from ingest.sources.files import SourceFiles
from ingest.sources.gitignore import chooser, hiding
from store.chunk import digest

NOT_PROSE = re.compile(r"(?:requirements|constraints)[\w.-]*\.txt|robots\.txt|CMakeLists\.txt")
BORROWING = ("hidden", "draft", ".mintignore", "exclude_docs")
SPEC = re.compile(r"(?i)(?:openapi|swagger|api)[^/]*\.(?:json|ya?ml)$")


class Catalog:
    """Holds for as long as the source keeps its settings, its file names and its config files."""

    def __init__(
        self, source: SourceSettings, files: SourceFiles, others: Sequence[tuple[str, str]]
    ) -> None:
        """`others` are the root and mount of each other source with the same location."""
        self.source, self.files, self.others = source, files, others
        self.configs = configs = Configs(files)
        self._top = f"{files.root}/" if files.root else ""
        self._mount = source.mount.strip("/") and "/" + source.mount.strip("/")
        sites = [] if files.urls else find_sites(configs)
        plain = Site(files.root) if files.urls else unconfigured(configs)
        self._bases = [site.base for site in sites]
        owned = any(
            under(site.folder, files.root) or under(files.root, site.folder) for site in sites
        )
        # Files beside a generator's folders are not on its site, so they have no address there.
        self._plain = plain if owned and not plain.generator else self._addressed(plain)
        self._sites = {site.folder: self._addressed(site) for site in sites}
        self._by_folder: dict[str, Site] = {}
        self.marks = {
            id(site): digest(repr(site), self._top, self._mount, repr(others))
            for site in (self._plain, *self._sites.values())
        }
        """A digest of each site's settings, by the site's id."""
        self._ignores = [
            (name.removesuffix(".mintignore"), hiding(configs.text(name).split("\n"), False))
            for name in (*files.stamps, *files.unreadable)
            if name.endswith(".mintignore")
        ]
        self.left_out: Counter[str] = Counter()
        self.borrowers: list[str] = []
        """Pages that are left out by name, whose snippets must not become pages."""
        self.pages = self._choose()

    def holds_for(
        self, source: SourceSettings, files: SourceFiles, others: Sequence[tuple[str, str]]
    ) -> bool:
        old = self.files
        return (
            (source, others, files.root) == (self.source, self.others, old.root)
            and (files.unreadable, files.urls, files.links) == (old.unreadable, old.urls, old.links)
            and not self.configs.problems
            and files.stamps.keys() == old.stamps.keys()
            and all(files.stamps.get(name, "") == s for name, s in self.configs.stamps.items())
        )

    def site(self, name: str) -> Site:
        folder = at = name.rpartition("/")[0]
        if folder not in self._by_folder:
            while at and at not in self._sites:
                at = at.rpartition("/")[0]
            self._by_folder[folder] = self._sites.get(at, self._plain)
        return self._by_folder[folder]

    def path(self, name: str) -> str:
        """A file outside the root is named from the top of the source."""
        top = self._top if name.startswith(self._top) else f"{self.files.inside}/"
        return f"{self._mount}/{name.removeprefix(top)}"

    def paths(self, name: str) -> list[str]:
        """Every path that a file has, also through other sources and as the target of a link."""
        elsewhere = (
            posixpath.join("/", mount, posixpath.relpath(name, root or "."))
            for root, mount in self.others
            if under(name, root)
        )
        return [*self.guards(name), *elsewhere]

    def guards(self, name: str) -> list[str]:
        """The paths whose rules a page must meet: a link is no more open than its target."""
        target = self.files.links.get(name)
        return [self.path(name), *(self.paths(target) if target else ())]

    def secret(self, name: str) -> str:
        """Why a file may be neither a page nor an include."""
        for folder, ignored in self._ignores:
            if name.startswith(folder) and ignored(name[len(folder) :]):
                return ".mintignore"
        target = self.files.links.get(name)
        return self.site(name).secret(name) or (self.secret(target) if target else "")

    def unreadable(self, name: str) -> str:
        """Why a file, or the folder above it, could not be had."""
        unreadable = self.files.unreadable
        while unreadable and name and name not in unreadable:
            name = name.rpartition("/")[0]
        return unreadable.get(name, "")

    def in_doubt(self, name: str) -> bool:
        """Whether a config file that cannot be read may be hiding it."""
        unsafe = self.configs.unsafe
        return bool(unsafe) and any(under(name, folder) for folder in unsafe)

    def specs(self, site: Site) -> list[str]:
        """The files of a site that are named like API specifications, nearest the top first."""
        names = (name for name in self.pages if SPEC.search(name) and self.site(name) is site)
        return sorted(names, key=lambda name: name.count("/"))

    def _addressed(self, site: Site) -> Site:
        url = self.source.site_url or site.url
        if self.files.urls:
            url = next(iter(self.files.urls.values()))
            url = "/".join(url.split("/")[:3])
        elif site.prefix and url.rstrip("/").endswith(site.prefix):
            url = url.rstrip("/").removesuffix(site.prefix)
        return replace(site, url=url.rstrip("/"))

    def _choose(self) -> dict[str, str]:
        """The files to read, each with the extension that picks its reader."""
        wanted, chosen = self.source.include, {}
        included, excluded = chooser(self.source)
        for name in sorted({*self.files.stamps, *self.files.unreadable}):
            relative = name[len(self._top) :]
            if not name.startswith(self._top) or "/." in "/" + relative:
                continue
            kind = extension(name)
            if not included(relative):
                continue
            if wanted and kind not in READERS and (kind in CODE or self.named(name)):
                kind = "code"
            if kind not in READERS or (not wanted and self._incidental(name, kind)):
                continue
            if excluded(relative):
                reason = "exclude"
            else:
                reason = self.secret(name) or self.site(name).excludes(name)
            if not reason:
                chosen[name] = kind
            elif kind not in ("json", "yaml", "yml"):
                self.left_out[reason] += 1
                if kind in ("md", "mdx") and reason in BORROWING:
                    self.borrowers.append(name)
        return chosen

    def named(self, name: str) -> bool:
        """Whether `include` asks for a file by its name or extension, not just by its folder."""
        lasts = (pattern.rpartition("/")[2] for pattern in self.source.include)
        return any(
            last.strip("*") and fnmatchcase(posixpath.basename(name), last) for last in lasts
        )

    def _incidental(self, name: str, kind: str) -> bool:
        """Templates, built sites and lists of packages are not docs, though their formats are."""
        if kind == "txt":
            return bool(NOT_PROSE.fullmatch(posixpath.basename(name)))
        beside = kind in ("html", "htm") and self.site(name) is self._plain
        return beside and any(under(name, base) for base in self._bases)
