"""Hugo: content folders, languages, permalinks, the cascade and build options."""

import posixpath
import re
import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any

from ingest.render import anchors, front_matter, languages, markers
from ingest.render.data import Unreadable, decode, falsy, items, line, lowered, parse, table, truthy
from ingest.render.generators.site import Configs, Site, join
from ingest.render.markers import Meta

if TYPE_CHECKING:
    from ingest.render.reading import Reading

CASCADED = (*markers.MARKERS, "groups", "build", "_build", "headless", "robots")


@dataclass(frozen=True)
class Hugo(Site):
    permalinks: dict[str, str] = field(default_factory=dict)
    codes: tuple[str, ...] = ()
    """The languages that may stand in a file's name, as in about.fr.md, other than the default."""
    cascade: tuple[Any, ...] = ()
    ugly_urls: bool = False
    keep_case: bool = False

    generator = "hugo"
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

    def inherit(self, reading: "Reading", name: str) -> Meta:
        blocks = list(self.cascade)
        parts = self.relative(name).split("/")
        code = posixpath.splitext(posixpath.splitext(name)[0])[1]
        codes = ("", code if languages.tag(code[1:]) else f".{self.default_language or 'en'}")
        for depth, suffix in product(range(len(parts)), codes):
            index = join(self.folder, *parts[:depth], f"_index{suffix}.md")
            if reading.exists(index):
                blocks += _cascade(reading.catalog.files.read(index))
        path = "/" + self.stem(name, ("index", "_index")).rstrip("/").lower()
        meta: Meta = {}
        for block in map(lowered, blocks):
            glob = line(table(block.get("target") or block.get("_target")).get("path")) or "*"
            if any(fnmatchcase(path, each) for each in glob.strip("{}").split(",")):
                block = lowered(block.get("params")) | block
                meta |= {key: block[key] for key in CASCADED if key in block}
        return meta

    def withholds(self, reading: "Reading") -> str:
        meta = reading.meta
        render = table(meta.get("build") or meta.get("_build")).get("render")
        if truthy(meta.get("headless")) or render in ("never", "link") or falsy(render):
            return "headless"
        folder, file = posixpath.split(reading.name)
        while not file.startswith(("index.", "_index.")) and len(folder) > len(self.folder):
            if reading.exists(join(folder, "index.md")):
                return "page resource"
            folder = posixpath.dirname(folder)
        return ""

    def embargo(self, reading: "Reading", meta: Meta) -> str:
        now = time.time()
        start = _date(meta.get("publishdate") or meta.get("date"))
        end = _date(meta.get("expirydate"))
        reading.expires = min(
            [reading.expires, *(d.timestamp() for d in (start, end) if d and d.timestamp() > now)]
        )
        if start and start.timestamp() > now:
            return "not yet published"
        return "expired" if end and end.timestamp() <= now else ""


def sites(name: str, configs: Configs) -> list[Site]:
    base, file = posixpath.split(name)
    base = base.removesuffix("config/_default").rstrip("/")
    if file.startswith("config.") and join(base, "content") not in configs.folders:
        return []
    config = _load(name, configs)
    if file.startswith("config.") and not config.keys() & {"baseurl", "theme", "languagecode"}:
        return []
    for part in ("languages", "params", "permalinks", "module"):
        for syntax in ("toml", "yaml"):
            config[part] = config.get(part) or _load(
                join(base, "config/_default", f"{part}.{syntax}"), configs
            )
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


def _load(name: str, configs: Configs) -> dict[str, Any]:
    if not (text := configs.text(name)):
        return {}
    try:
        return lowered(parse(text, name.rpartition(".")[2]))
    except Unreadable as error:
        configs.fail(name, error, unsafe="cascade" in text)
        return {}


@lru_cache(maxsize=256)
def _cascade(data: bytes) -> list[Any]:
    front = front_matter.split(decode(data.decode(errors="ignore").encode()))
    if front.problem and b"cascade" in data:
        return [{"hidden": front.unsafe}]
    return items(front.meta.get("cascade"))


def _date(value: Any) -> datetime | None:
    try:
        date = datetime.fromisoformat(line(value))
    except ValueError:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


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
    if date := _date(meta.get("date")):
        tokens |= {"year": f"{date:%Y}", "month": f"{date:%m}", "day": f"{date:%d}"}
    return re.sub(r":(\w+)", lambda found: tokens.get(found[1], ""), pattern)
