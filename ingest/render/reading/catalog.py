"""Which files of a source are pages, at which paths, and under which generator's rules."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Set
from dataclasses import replace
from enum import Enum, auto
from fnmatch import fnmatchcase

from ingest.access import secrets
from ingest.access.file_paths import FilePaths
from ingest.access.patterns import chooser, ignoring
from ingest.files import SourceFiles, dotted, join, under, upwards
from ingest.render.generators import unread
from ingest.render.generators.detect import SAMPLES, find_sites, unconfigured
from ingest.render.generators.site import Configs, SiteRules
from ingest.settings import SourceSettings
from store.chunk import digest

NOT_PROSE = re.compile(r"(?:requirements|constraints)[\w.-]*\.txt|robots\.txt|CMakeLists\.txt")
HIDING_REASONS = (
    *("hidden", "draft", ".mintignore", "exclude", "exclude_docs", "exclude_patterns"),
    *("srcExclude", "Jekyll's exclude", "not in SUMMARY.md", "not in docfx.json"),
    "Docusaurus's exclude",
)
SPEC = re.compile(r"(?i)(?:openapi|swagger|api)[^/]*\.(?:json|ya?ml)$")


class Kind(Enum):
    """What sort of file a format is."""

    MARKUP = auto()
    """A generator builds a page from it, whose address lacks the extension."""
    HTML = auto()
    TEXT = auto()
    BINARY = auto()
    DATA = auto()
    """Only a page if its content shows that it is one."""
    CODE = auto()
    """Only a page where `include` asks for it."""


class Catalog:
    def __init__(
        self,
        source: SourceSettings,
        paths: FilePaths,
        kind_of: Callable[[str], Kind | None],
        groups: Set[str] = frozenset(),
    ) -> None:
        """`groups` are those that `[access]` names."""
        self.source, self.paths, self.kind_of, self.groups = source, paths, kind_of, groups
        self.files = files = paths.files
        self.configs = configs = Configs(files)
        sites = [] if files.urls else find_sites(configs)
        plain = SiteRules(files.root) if files.urls else unconfigured(configs)
        self._bases = [site.base for site in sites]
        owned = any(
            under(site.folder, files.root) or under(files.root, site.folder) for site in sites
        )
        # Files beside a generator's folders are not on its site, so they have no address there.
        self._plain = plain if owned and not plain.generator else self._addressed(plain)
        self._sites = {site.folder: self._addressed(site) for site in sites}
        beside = _beside_root(sites, files) if source.root is None else []
        self._beside = [self._sites[site.folder] for site in beside]
        self.packages = _packages(files)
        shared = files.root, paths.mount, paths.others, self.packages, files.is_vault
        self._digests = {
            id(site): digest(repr((site, shared))) for site in (self._plain, *self._sites.values())
        }
        self._ignores = [
            (name.removesuffix(".mintignore"), ignoring(configs.text(name).split("\n"), False))
            for name in (*files.stamps, *files.unreadable)
            if name.endswith(".mintignore")
        ]
        self._included, self._excluded = chooser(source)
        self.left_out: Counter[str] = Counter()
        self.hidden_pages: list[str] = []
        """Pages that are hidden by name. They are still read, or their snippets would be pages."""
        self.pages = self._choose()
        self._report_unread()

    def site(self, name: str) -> SiteRules:
        folder = next((at for at in upwards(posixpath.dirname(name)) if at in self._sites), "")
        return self._sites.get(folder, self._plain)

    def site_digest(self, name: str) -> str:
        """Changes with any setting that shapes the file's pages."""
        site = self.site(name)
        return self._digests[id(site)] + site.titles.get(site.relative(name), "")

    def hides(self, name: str) -> str:
        """Why a file may be neither a page nor an include."""
        if any(map(self._excluded, {self.paths.relative(name), self._original(name)})):
            return "exclude"
        # secrets.yaml may describe an API, so its name only keeps it from being quoted.
        if secrets.is_named_as_one(name) and self.kind_of(name) is not Kind.DATA:
            return "credentials"
        for folder, ignored in self._ignores:
            if name.startswith(folder) and ignored(name[len(folder) :]):
                return ".mintignore"
        target = self.files.links.get(name)
        return self.site(name).hides(name) or (self.hides(target) if target else "")

    def in_doubt(self, name: str) -> bool:
        """Whether a config file that cannot be read may be hiding it."""
        return any(under(name, folder) for folder in self.configs.unsafe)

    def specs(self, site: SiteRules) -> list[str]:
        """The files of a site that are named like API specifications, nearest the top first."""
        names = (name for name in self.pages if SPEC.search(name) and self.site(name) is site)
        return sorted(names, key=lambda name: name.count("/"))

    def _original(self, name: str) -> str:
        """The name that `include` and `exclude` know. An edition's page has its original's."""
        is_beside = not under(name, self.files.root) and self.site(name) in self._beside
        return self.site(name).relative(name) if is_beside else self.paths.relative(name)

    def _is_in_tree(self, name: str) -> bool:
        if under(name, self.files.root):
            return True
        if self.site(name) not in self._beside:
            return False
        if (twin := join(self.files.root, self.paths.relative(name))) not in self.files.stamps:
            return True
        if self.kind_of(name) is Kind.MARKUP:
            self.configs.problems[name] = (
                f'{name} is left out, as {twin} has its path. Set root = "/".'
            )
        return False

    def _report_unread(self) -> None:
        for name in () if self.files.urls else self.files.stamps:
            folder, _, file = name.rpartition("/")
            if file not in unread.CONFIGS or not SAMPLES.isdisjoint(folder.split("/")):
                continue
            is_near = under(folder, self.files.root) or under(self.files.root, folder)
            if is_near and not self.hides(name):
                self.configs.problems[name] = unread.problem(unread.CONFIGS[file])

    def _addressed(self, site: SiteRules) -> SiteRules:
        url = self.source.site_url or site.url
        if self.files.urls:
            url = next(iter(self.files.urls.values()))
            url = "/".join(url.split("/")[:3])
        elif site.prefix and url.rstrip("/").endswith(site.prefix):
            url = url.rstrip("/").removesuffix(site.prefix)
        return replace(site, url=url.rstrip("/"))

    def _choose(self) -> list[str]:
        chosen = []
        for name in sorted({*self.files.stamps, *self.files.unreadable}):
            if not self._is_in_tree(name):
                continue
            relative, kind = self._original(name), self.kind_of(name)
            if dotted(relative):
                continue
            if not (self._included(relative) and self._is_document(name, kind)):
                continue
            if not (reason := self.hides(name) or self.site(name).excludes(name)):
                chosen.append(name)
            elif kind is not Kind.DATA:
                self.left_out[reason] += 1
                if kind is Kind.MARKUP and reason in HIDING_REASONS:
                    self.hidden_pages.append(name)
        return chosen

    def named(self, name: str) -> bool:
        """Whether `include` asks for a file by its name or extension, not just by its folder."""
        lasts = (pattern.rpartition("/")[2] for pattern in self.source.include)
        return any(
            last.strip("*") and fnmatchcase(posixpath.basename(name), last) for last in lasts
        )

    def _is_document(self, name: str, kind: Kind | None) -> bool:
        if self.source.include:
            return kind is not None or self.named(name)
        # Templates, built sites and lists of packages are not docs, though their formats are.
        if kind is Kind.HTML and self.site(name) is self._plain:
            return not any(under(name, base) for base in self._bases)
        return kind not in (None, Kind.CODE) and not NOT_PROSE.fullmatch(posixpath.basename(name))


def _beside_root(sites: list[SiteRules], files: SourceFiles) -> list[SiteRules]:
    """The parts of the root's site that lie outside the root.

    Those are its other versions and languages, or the rest of a site whose home page is above.
    """
    around = (site for site in sites if under(files.root, site.folder))
    if not (main := max(around, key=lambda site: len(site.folder), default=None)):
        return []
    if main.folder != files.root:
        homes = (join(main.folder, name) for name in ("index.md", "index.html"))
        is_site = any(home in files.stamps for home in homes) and not files.inside
        return [main] if is_site else []
    return [
        site
        for site in sites
        if (site.name, site.base, site.instance) == (main.name, main.base, main.instance)
        and under(site.folder, files.inside)
        and not under(site.folder, files.root)
    ]


def _packages(files: SourceFiles) -> dict[str, str]:
    """The folder that each Python package lies in, by the package's name."""
    folders = {posixpath.dirname(name) for name in files.stamps if name.endswith("/__init__.py")}
    tops = (folder for folder in folders if posixpath.dirname(folder) not in folders)
    deepest_first = sorted(tops, key=lambda folder: (-folder.count("/"), folder))
    return {posixpath.basename(folder): posixpath.dirname(folder) for folder in deepest_first}
