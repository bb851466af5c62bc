"""A folder of pages and the rules that a generator applies to it. This one is plain Markdown."""

import posixpath
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import urlsplit

from ingest.render.data import Unreadable, decode, items, line
from ingest.render.front_matter import FrontMatter
from ingest.render.markers import Meta
from ingest.sources.files import SourceFiles

if TYPE_CHECKING:
    from ingest.render.reading import Reading


class Configs:
    """Reads config files, and notes which, so that a change to one is seen."""

    def __init__(self, files: SourceFiles) -> None:
        self.files = files
        self.stamps: dict[str, str] = {}
        self.problems: dict[str, str] = {}
        self.unsafe: list[str] = []
        """Folders whose config cannot be read and may have been hiding pages."""

    def text(self, name: str) -> str:
        self.stamps[name] = self.files.stamps.get(name, "")
        if name not in self.files.stamps and name not in self.files.unreadable:
            return ""
        try:
            if name in self.files.unreadable:
                raise Unreadable(self.files.unreadable[name])
            return decode(self.files.read(name))
        except (OSError, Unreadable) as error:
            self.fail(name, error, unsafe=True)
            return ""

    def fail(self, name: str, error: Exception, unsafe: bool) -> None:
        self.problems[name] = str(error).rstrip(".") + "."
        if unsafe:
            self.unsafe.append(posixpath.dirname(name))
            self.problems[name] += " It may hide pages, so those beside it wait until it is fixed."

    @cached_property
    def folders(self) -> frozenset[str]:
        found = {name.rpartition("/")[0] for name in self.files.stamps}
        for folder in list(found):
            while folder:
                found.add(folder := folder.rpartition("/")[0])
        return frozenset(found)

    def children(self, folder: str) -> list[str]:
        return sorted(name for name in self.folders if name and posixpath.dirname(name) == folder)


def join(*parts: str) -> str:
    """A name in the source; its top is ""."""
    name = posixpath.normpath(posixpath.join(*parts))
    return "" if name == "." else name


def under(name: str, folder: str) -> bool:
    return not folder or name == folder or name.startswith(folder + "/")


@dataclass(frozen=True)
class Site:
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

    generator: ClassVar[str] = ""
    mdx: ClassVar[bool] = False
    shows_title: ClassVar[bool] = False
    """Whether the front matter's title is shown even above a heading of the page's own."""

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
        if name.lower().endswith((".html", ".htm", ".pdf", ".txt")):
            return "/" + self.relative(name)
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

    def excludes(self, name: str) -> str:
        """Why the generator makes no page of a file, going by its name."""
        return ""

    def secret(self, name: str) -> str:
        """Why a file may not even be included."""
        return ""

    def withholds(self, reading: "Reading") -> str:
        """Why the generator makes no page of a file, going by front matter of its own."""
        return ""

    def embargo(self, reading: "Reading", meta: Meta) -> str:
        """Why the dates in a file's front matter keep it from readers now."""
        return ""

    def inherit(self, reading: "Reading", name: str) -> Meta:
        """Front matter that a page gets from the folders above it."""
        return {}

    def is_snippet(self, name: str, front: FrontMatter) -> bool:
        """Whether a file that is included whole stops being a page. One with a title does not."""
        return not (front.meta.get("title") or front.body.lstrip().startswith("# "))
