"""A folder of pages and the rules that a generator applies to it. This one is plain Markdown."""

import math
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import urlsplit

from ingest.access.markers import Meta
from ingest.files import SourceFiles, extension, upwards
from ingest.render.generators.navigation import Placement, by_weight
from ingest.render.text.front_matter import FrontMatter
from ingest.values import Unreadable, decode, items, line, parse


class Configs:
    """Reads config files, and notes which, so that those outside a folder source can be found."""

    def __init__(self, files: SourceFiles) -> None:
        self.files = files
        self.asked: set[str] = set()
        self.problems: dict[str, str] = {}
        self.unsafe: list[str] = []
        """Folders whose config cannot be read and may have been hiding pages."""

    def text(self, name: str, may_hide: bool = True) -> str:
        self.asked.add(name)
        if name not in self.files.stamps and name not in self.files.unreadable:
            return ""
        try:
            if name in self.files.unreadable:
                raise Unreadable(self.files.unreadable[name])
            return decode(self.files.read(name))
        except (OSError, Unreadable) as error:
            self.fail(name, error, unsafe=may_hide)
            return ""

    def load(self, name: str, *hiding_words: str, syntax: str = "") -> Any:
        """A file that cannot be parsed may be hiding pages if it has one of `hiding_words`."""
        text = self.text(name)
        try:
            return parse(text, syntax or extension(name)) if text else {}
        except Unreadable as error:
            self.fail(name, error, unsafe=any(word in text for word in hiding_words))
            return {}

    def fail(self, name: str, error: Exception, unsafe: bool) -> None:
        self.problems[name] = str(error).rstrip(".") + "."
        if unsafe:
            self.unsafe.append(posixpath.dirname(name))
            self.problems[name] += " It may hide pages, so those beside it wait until it is fixed."

    @cached_property
    def folders(self) -> frozenset[str]:
        parents = {name.rpartition("/")[0] for name in self.files.stamps}
        return frozenset(folder for parent in parents for folder in (*upwards(parent), ""))

    def children(self, folder: str) -> list[str]:
        return sorted(name for name in self.folders if name and posixpath.dirname(name) == folder)


@dataclass
class Lookups:
    """Notes what else a page depends on, so that it is read again when that changes."""

    files: SourceFiles
    stamps: dict[str, str] = field(default_factory=dict)
    """Every file that was looked for; the stamp of one that is not there is empty."""
    expires: float = math.inf
    """When the page must be read again even if no file has changed."""

    def exists(self, name: str) -> bool:
        self.stamps[name] = self.files.stamps.get(name, "")
        if name not in self.files.stamps and (why := self.files.why_unreadable(name)):
            raise OSError(f"it needs {name}: {why}")
        return name in self.files.stamps


@dataclass(frozen=True)
class SiteRules:
    folder: str
    base: str = ""
    """The folder of the generator's config."""
    url: str = ""
    prefix: str = ""
    """Stands between `url` and every route, such as "/docs" or "/ja"."""
    language: str = ""
    """Set when the folder is one language's edition."""
    default_language: str = ""
    archived: bool = False
    fallback: str | None = None
    """The folder whose pages stand in for those that this one lacks."""
    anchors: str = "github"
    variables: dict[str, Any] = field(default_factory=dict)
    include_folders: tuple[str, ...] = ()
    extlinks: dict[str, tuple[str, str]] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)
    prolog: str = ""
    api_options: dict[str, Any] = field(default_factory=dict)
    """The settings of autodoc or mkdocstrings."""
    labels_headings: bool = False
    """Whether other pages may refer to a heading without a label of its own."""
    unbuilt: tuple[str, ...] = field(default=(), repr=False)
    """What may add pages or text in a build, such as a plugin."""
    instance: str = ""
    """Tells further docs that the same config builds from its main ones."""
    menu: tuple[str, ...] = field(default=(), repr=False)
    """The entries of the config's navigation. It is not in the repr, as it shapes no page."""
    titles: dict[str, str] = field(default_factory=dict, repr=False)
    """What the navigation calls each page, by its relative name."""

    name: ClassVar[str] = ""
    """The generator's, as its makers write it. Plain Markdown has none."""
    mdx: ClassVar[bool] = False
    copies_files: ClassVar[bool] = True
    """Whether the files beside the pages are on the site as they are."""
    shows_title: ClassVar[bool] = False
    """Whether the front matter's title is shown even above a heading of the page's own."""

    @cached_property
    def generator(self) -> str:
        return self.name.lower()

    @cached_property
    def origin(self) -> str:
        return "{}://{}".format(*urlsplit(self.url))

    def relative(self, name: str) -> str:
        return name[len(self.folder) + 1 :] if self.folder else name

    def stem(self, name: str, indexes: tuple[str, ...] = ("index", "readme")) -> str:
        """The relative name without its extension; for an index page, its folder and "/"."""
        folder, slash, file = posixpath.splitext(self.relative(name))[0].rpartition("/")
        return folder + slash + ("" if file.lower() in indexes else file)

    def route(self, name: str, meta: Meta) -> str:
        """The page's address under `url` and `prefix`, with a leading slash."""
        stem = self.stem(name, ("index", "readme", "_index"))
        if slug := line(meta.get("permalink") or meta.get("slug")):
            return posixpath.join("/", posixpath.dirname(stem), slug)
        return "/" + stem.rstrip("/")

    def aliases(self, name: str, meta: Meta) -> list[str]:
        """Other routes that lead to the page."""
        routes = [line(route) for route in items(meta.get("aliases") or meta.get("redirect_from"))]
        if id_ := line(meta.get("id")):
            routes.append(posixpath.join("/", posixpath.dirname(self.relative(name)), id_))
        return routes

    def navigation(self, pages: Mapping[str, Placement], configs: Configs) -> Iterable[str]:
        """The relative names of `pages`, in the site's order. Other names are passed over."""
        if self.menu:
            return self.menu
        return [name for name in by_weight(pages) if pages[name].weight is not None]

    def excludes(self, name: str) -> str:
        """Why the generator makes no page of a file, going by its name."""
        return ""

    def hides(self, name: str) -> str:
        """Why a file may not even be included."""
        return ""

    def skips(self, name: str, meta: Meta, lookups: Lookups) -> str:
        """Why the generator makes no page of a file, going by front matter of its own."""
        return ""

    def embargo(self, meta: Meta, lookups: Lookups) -> str:
        """Why the dates in a file's front matter keep it from readers now."""
        return ""

    def inherit(self, name: str, lookups: Lookups) -> Meta:
        """Front matter that a page gets from the folders above it."""
        return {}

    def opening(self, meta: Meta) -> str:
        """The text that the theme draws from a page's front matter."""
        return ""

    def is_snippet(self, name: str, front: FrontMatter) -> bool:
        """Whether a file that is included whole stops being a page. One with a title does not."""
        return not (front.meta.get("title") or front.body.lstrip().startswith("# "))
