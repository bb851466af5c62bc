"""Jekyll: _config.yml, with its exclusions, collections, defaults and permalinks."""

import posixpath
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from ingest.access.markers import Meta
from ingest.files import join, under, upwards
from ingest.render.generators import dates
from ingest.render.generators.plugins import writing
from ingest.render.generators.site import Configs, Lookups, SiteRules
from ingest.render.text import languages
from ingest.values import items, line, lowered, table, truthy

ALWAYS_EXCLUDED = ("node_modules", "gemfiles", "vendor/bundle", "vendor/cache", "vendor/gems")
POST = re.compile(r"(\d{4}-\d\d?-\d\d?)-(.+)")
STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
DATE_TOKENS = {"year": "%Y", "short_year": "%y", "month": "%m", "day": "%d", "y_day": "%j"}


@dataclass(frozen=True)
class Jekyll(SiteRules):
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    collections_folder: str = ""
    collections: dict[str, str] = field(default_factory=dict)
    """The permalink of each collection that is published."""
    ending: str = ".html"
    defaults: tuple[Any, ...] = ()
    shows_future: bool = False

    name = "Jekyll"

    def route(self, name: str, meta: Meta) -> str:
        collection, above, path = self._split(name)
        folder, file = posixpath.split(posixpath.splitext(path)[0])
        is_index = not collection and file.lower() in ("index", "readme")
        usual = "/:path/" if is_index else f"/:path/:basename{self.ending}"
        pattern = line(meta.get("permalink")) or self.collections.get(collection, usual)
        title = post[2] if (post := POST.fullmatch(file)) else file
        stated = " ".join(map(line, items(meta.get("categories") or meta.get("category"))))
        tokens = {
            "collection": collection,
            "path": posixpath.join(folder, file) if collection else folder,
            "basename": file,
            "name": _slug(file),
            "title": re.sub(r"\s+", "-", line(meta.get("slug")) or title),
            "slug": _slug(line(meta.get("slug")) or title),
            "categories": "/".join([above, *stated.split()]).lower(),
            "output_ext": ".html",
        }
        if date := dates.parse(meta.get("date")):
            tokens |= {token: date.strftime(form) for token, form in DATE_TOKENS.items()}
            tokens |= {"i_month": str(date.month), "i_day": str(date.day)}
        route = re.sub(r":([a-z_]*[a-z])", lambda found: tokens.get(found[1], ""), pattern)
        return re.sub("//+", "/", f"/{route}")

    def excludes(self, name: str) -> str:
        path = self.relative(name)
        is_included = any(_names(pattern, path) for pattern in self.include)
        if any(_names(pattern, path) for pattern in self.exclude) and path not in self.include:
            return "Jekyll's exclude"
        collection, _, inner = self._split(name)
        if collection == "posts" and not POST.match(posixpath.basename(inner)):
            return "draft"  # a post without a date in its name is not built
        is_special = re.search(r"(?:^|/)[_#~]", inner)
        return "not a Jekyll page" if is_special and not is_included else ""

    def skips(self, name: str, meta: Meta, lookups: Lookups) -> str:
        return "redirect" if meta.get("redirect_to") else ""

    def hides(self, name: str) -> str:
        return "draft" if "/_drafts/" in "/" + self.relative(name) else ""

    def embargo(self, meta: Meta, lookups: Lookups) -> str:
        is_dated = meta.get("collection") and not self.shows_future
        return dates.embargo(meta.get("date"), None, lookups) if is_dated else ""

    def inherit(self, name: str, lookups: Lookups) -> Meta:
        collection, path = self._split(name)[0], self.relative(name)
        meta: Meta = {"collection": collection}
        if collection and (post := POST.match(posixpath.basename(name))):
            meta["date"] = "-".join(part.zfill(2) for part in post[1].split("-"))
        for default in self.defaults:
            scope = table(default, "scope")
            where = line(scope.get("path")).strip("/")
            inside = path.removeprefix(f"{self.collections_folder}/")
            is_here = where in ("", ".") or _names(where, path) or _names(where, inside)
            if is_here and line(scope.get("type")) in ("", collection or "pages"):
                meta |= lowered(table(default, "values"))
        return meta

    def _split(self, name: str) -> tuple[str, str, str]:
        """A file's collection, the folders above that, and its name inside."""
        path = self.relative(name)
        inside = path.removeprefix(f"{self.collections_folder}/")
        above, found, rest = f"/{inside}".partition("/_posts/")
        if found and "/_" not in above:
            return "posts", above, rest
        first, _, rest = inside.partition("/")
        is_collection = first.startswith("_") and first[1:] in self.collections
        return (first[1:], "", rest) if is_collection else ("", "", path)


def _names(pattern: str, path: str) -> bool:
    """Jekyll takes a pattern both as a glob, whose * crosses slashes, and as a path's start."""
    pattern = pattern.removeprefix("./").lstrip("/")
    is_match = any(fnmatchcase(at, pattern.rstrip("/")) for at in upwards(path))
    return bool(pattern) and (is_match or path.startswith(pattern))


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base = posixpath.dirname(name)
    if (
        join(base, "_toc.yml") in configs.files.stamps
        or "hexo" in configs.text(name).lower().split()
    ):
        return []  # Jupyter Book and Hexo name their configs so too
    config = table(configs.load(name, "exclude", "defaults", "collections"))
    output = line(config.get("destination")) or "_site"
    if under(configs.files.inside, join(base, output)):
        return []  # the source is the built site
    style = line(config.get("permalink")) or "date"
    style = STYLES.get(style, style)
    ending = "/" if style.endswith("/") else ".html" * style.endswith((":output_ext", ".html"))
    collections = {"posts": style}
    for label, options in table(config, "collections").items():
        if label == "posts" or truthy(table(options).get("output")):
            usual = collections.get(label, f"/:collection/:path{ending}")
            permalink = line(table(options).get("permalink"))
            collections[label] = STYLES.get(permalink, permalink) or usual
    host, path = line(config.get("url")).rstrip("/"), line(config.get("baseurl")).strip("/")
    own = ["_plugins"] if join(base, "_plugins") in configs.folders else []
    site = Jekyll(
        join(base, line(config.get("source"))),
        base,
        url=host and f"{host}/{path}",
        default_language=languages.tag(line(config.get("lang"))),
        variables=config,
        unbuilt=writing([*map(line, items(config.get("plugins") or config.get("gems"))), *own]),
        include_folders=(join(base, line(config.get("includes_dir")) or "_includes"),),
        exclude=(*ALWAYS_EXCLUDED, f"{output}/", *map(line, items(config.get("exclude")))),
        include=tuple(map(line, items(config.get("include")))),
        collections_folder=line(config.get("collections_dir")).strip("/"),
        collections=collections,
        ending=ending,
        # The default with the longest path wins.
        defaults=tuple(sorted(items(config.get("defaults")), key=_precedence)),
        shows_future=truthy(config.get("future")),
    )
    return [site]


def _precedence(default: Any) -> tuple[int, bool]:
    scope = table(default, "scope")
    return len(line(scope.get("path"))), "type" in scope
