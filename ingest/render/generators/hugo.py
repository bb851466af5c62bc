"""Hugo: content folders, languages, permalinks, the cascade and build options."""

import posixpath
import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import product
from typing import Any

import bracex

from ingest.access import markers
from ingest.access.markers import Meta
from ingest.files import join
from ingest.render.generators import dates
from ingest.render.generators.site import Configs, Lookups, SiteRules
from ingest.render.text import anchors, front_matter, languages
from ingest.values import decode, falsy, items, line, lowered, table, truthy

CASCADED = (*markers.ALL_KEYS, "build", "_build", "headless")


@dataclass(frozen=True)
class Hugo(SiteRules):
    permalinks: dict[str, str] = field(default_factory=dict)
    codes: tuple[str, ...] = ()
    """The languages that may stand in a file's name, as in about.fr.md, other than the default."""
    cascade: tuple[Any, ...] = ()
    ugly_urls: bool = False
    keep_case: bool = False

    name = "Hugo"
    shows_title = True

    def route(self, name: str, meta: Meta) -> str:
        if url := line(meta.get("url")):
            return "/" + url.lstrip("/") + "/" * ("." not in url and not url.endswith("/"))
        stem, code = posixpath.splitext(posixpath.splitext(self.relative(name))[0])
        stem += "" if languages.tag(code[1:]) else code
        *folders, file = stem.split("/")
        is_section = file == "_index"
        if file in ("index", "_index"):
            file = folders.pop() if folders else ""
        slug = "" if is_section else line(meta.get("slug"))
        route = "/".join([*folders, slug or file])
        if not is_section and folders and (pattern := self.permalinks.get(folders[0])):
            route = _expand(pattern, folders, file, meta)
        route = f"{code[1:]}/{route}" if code[1:] in self.codes else route
        route = route.strip("/").replace(" ", "-")
        route = route if self.keep_case else route.lower()
        return (
            f"/{route}.html"
            if self.ugly_urls and not is_section
            else f"/{route}/".replace("//", "/")
        )

    def inherit(self, name: str, lookups: Lookups) -> Meta:
        blocks = list(self.cascade)
        parts = self.relative(name).split("/")
        code = posixpath.splitext(posixpath.splitext(name)[0])[1]
        codes = ("", code if languages.tag(code[1:]) else f".{self.default_language or 'en'}")
        for depth, suffix in product(range(len(parts)), codes):
            index = join(self.folder, *parts[:depth], f"_index{suffix}.md")
            if lookups.exists(index):
                blocks += _cascade(lookups.files.read(index))
        path = "/" + self.stem(name, ("index", "_index")).rstrip("/").lower()
        meta: Meta = {}
        for block in map(lowered, blocks):
            glob = line(table(block.get("target") or block.get("_target")).get("path")) or "*"
            if any(fnmatchcase(path, each) for each in bracex.expand(glob.lower())):
                block = lowered(block.get("params")) | block
                meta |= {key: block[key] for key in CASCADED if key in block}
        return meta

    def skips(self, name: str, meta: Meta, lookups: Lookups) -> str:
        render = table(meta.get("build") or meta.get("_build")).get("render")
        if truthy(meta.get("headless")) or render in ("never", "link") or falsy(render):
            return "headless"
        folder, file = posixpath.split(name)
        while not file.startswith(("index.", "_index.")) and len(folder) > len(self.folder):
            if lookups.exists(join(folder, "index.md")):
                return "page resource"
            folder = posixpath.dirname(folder)
        return ""

    def embargo(self, meta: Meta, lookups: Lookups) -> str:
        published = meta.get("publishdate") or meta.get("date")
        return dates.embargo(published, meta.get("expirydate"), lookups)


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base, file = posixpath.split(name)
    base = base.removesuffix("config/_default").rstrip("/")
    if file.startswith("config.") and join(base, "content") not in configs.folders:
        return []
    config = lowered(configs.load(name, "cascade"))
    if file.startswith("config.") and not config.keys() & {"baseurl", "theme", "languagecode"}:
        return []
    for part in ("languages", "params", "permalinks", "module"):
        for syntax in ("toml", "yaml"):
            apart = join(base, "config/_default", f"{part}.{syntax}")
            config[part] = config.get(part) or lowered(configs.load(apart, "cascade"))
    default = line(config.get("defaultcontentlanguage")).lower() or "en"
    in_subdir = truthy(config.get("defaultcontentlanguageinsubdir"))
    editions = {code: lowered(each) for code, each in lowered(config["languages"]).items()}
    permalinks = table(config, "permalinks", "page") or table(config, "permalinks")
    url = line(config.get("baseurl"))
    site = Hugo(
        join(base, line(config.get("contentdir")) or "content"),
        base,
        url=url if "://" in url else "",
        default_language=languages.tag(default),
        variables=lowered(config["params"]),
        permalinks={section: line(pattern) for section, pattern in permalinks.items()},
        codes=tuple(code for code in editions if code != default),
        cascade=tuple(items(config.get("cascade"))),
        ugly_urls=truthy(config.get("uglyurls")),
        keep_case=truthy(config.get("disablepathtolower")),
    )
    folders = {
        line(each["contentdir"]): code for code, each in editions.items() if "contentdir" in each
    }
    for mount in map(table, items(table(config, "module").get("mounts"))):
        if mount.get("target") == "content":
            codes = items(mount.get("lang") or table(mount, "sites", "matrix").get("languages"))
            folders[line(mount.get("source"))] = line(codes[0]) if codes else default
    return [
        replace(
            site,
            folder=join(base, folder),
            language=languages.tag(code) if len(folders) > 1 else "",
            prefix=f"/{code}" * (in_subdir or code != default),
        )
        for folder, code in folders.items()
    ] or [replace(site, prefix=f"/{default}" * in_subdir)]


@lru_cache(maxsize=256)
def _cascade(data: bytes) -> list[Any]:
    front = front_matter.split(decode(data.decode(errors="ignore").encode()))
    if front.problem and b"cascade" in data:
        return [{"hidden": front.unsafe}]
    return items(front.meta.get("cascade"))


def _expand(pattern: str, folders: list[str], file: str, meta: Meta) -> str:
    title = anchors.github(line(meta.get("title"))) or file
    slug = line(meta.get("slug"))
    tokens = {
        "section": folders[0],
        "sections": "/".join(folders),
        "title": title,
        "slug": slug or title,
    }
    tokens |= dict.fromkeys(("filename", "contentbasename"), file)
    tokens |= dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or file)
    if date := dates.parse(meta.get("date")):
        tokens |= {"year": f"{date:%Y}", "month": f"{date:%m}", "day": f"{date:%d}"}
    return re.sub(r":(\w+)", lambda found: tokens.get(found[1], ""), pattern)
