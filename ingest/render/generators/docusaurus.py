"""Docusaurus: the docs plugin's folders, versions, translations and routes.

Its config is JavaScript, so only settings written as plain strings are read.
"""

import posixpath
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from ingest.access.markers import Meta
from ingest.files import join, under
from ingest.render.generators import globs
from ingest.render.generators.docusaurus_imports import PATTERNS, PRESET, may_hide
from ingest.render.generators.javascript import Script
from ingest.render.generators.navigation import Placement, by_weight, number
from ingest.render.generators.site import Configs, SiteRules
from ingest.render.text import languages
from ingest.values import Unreadable, line, table

# A date or a version, such as 2021-11-notes or 1.2-guide, is not a number prefix.
NUMBER_PREFIX = re.compile(r"^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")
CATEGORIES = ("_category_.json", "_category_.yml", "_category_.yaml")
SIDEBAR_TEXT = re.compile(
    r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|(?:["']?\b(\w++)["']?\s*+:\s*+)?(["'])((?:(?!\2).)*+)\2(\s*+:)?"""
)
"""A comment, or a string with the key before it and the colon after it, if it has those."""
PLUGIN = r"(?:@docusaurus/|docusaurus-)?(?:plugin-)?content-"
FOLDERS = {"docs": "docs", "blog": "blog", "pages": "src/pages"}
"""Each content plugin's, unless it has a `path`."""
DATED = re.compile(r"(.*?)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)")
CONFIGS = tuple(f"docusaurus.config.{extension}" for extension in ("js", "ts", "mjs", "cjs", "mts"))


@dataclass(frozen=True)
class Docusaurus(SiteRules):
    trailing_slash: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    name = "Docusaurus"
    copies_files = False
    mdx = True

    def route(self, name: str, meta: Meta) -> str:
        parts = posixpath.splitext(self.relative(name))[0].split("/")
        is_index = parts[-1].lower() in (
            "index",
            "readme",
            *(part.lower() for part in parts[-2:-1]),
        )
        if line(meta.get("parse_number_prefixes")) != "false":
            parts = [NUMBER_PREFIX.sub("", part) for part in parts]
        last = line(meta.get("slug")) or ("" if is_index else line(meta.get("id")) or parts[-1])
        route = posixpath.normpath(posixpath.join("/", *parts[:-1], last))
        return route.rstrip("/") + "/" if self.trailing_slash or not last else route

    def navigation(self, pages: Mapping[str, Placement], configs: Configs) -> Iterable[str]:
        @cache
        def stated(name: str) -> float | None:
            files = [join(self.folder, name, file) for file in CATEGORIES]
            found = next(filter(configs.files.stamps.__contains__, files), "")
            position = number(table(configs.load(found)).get("position")) if found else None
            prefix = NUMBER_PREFIX.match(posixpath.basename(name))
            return number(prefix[0].rstrip("-_. ")) if prefix and position is None else position

        ids = {_id(name, page): name for name, page in pages.items()}
        generated = by_weight(pages, stated)
        for entry in self.menu or ("/",):
            if entry.startswith("/"):
                yield from (name for name in generated if under(name, join(entry[1:])))
            else:
                yield ids.get(entry, "")

    def excludes(self, name: str) -> str:
        relative = self.relative(name)
        is_unasked = self.include and not globs.matches(relative, self.include)
        if globs.matches(relative, self.exclude) or (is_unasked and name.endswith(("md", "mdx"))):
            return "Docusaurus's exclude"
        return "snippet" if "/_" in "/" + relative else ""


@dataclass(frozen=True)
class DocusaurusBlog(Docusaurus):
    def route(self, name: str, meta: Meta) -> str:
        stem = DATED.sub(r"\2/\3/\4/\1\5", self.stem(name, ("index",)))
        return "/" + (line(meta.get("slug")) or stem).strip("/") + "/" * self.trailing_slash


def _id(name: str, page: Placement) -> str:
    *folders, file = (
        NUMBER_PREFIX.sub("", part) for part in posixpath.splitext(name)[0].split("/")
    )
    return "/".join([*folders, page.id or file])


def _sidebars(names: list[str], configs: Configs) -> tuple[str, ...]:
    """The ids in the first of these files. A folder whose sidebar is generated starts with "/"."""
    text = next(filter(None, (configs.text(name, may_hide=False) for name in names)), "")
    return tuple(
        "/" * (key == "dirName") + re.sub(r"^version-[^/]+/", "", value)
        for key, _, value, colon in SIDEBAR_TEXT.findall(text)
        if value and key in ("", "id", "dirName") and not colon and value[0] != "/"
    )


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base, file = posixpath.split(name)
    own = [join(base, config) for config in CONFIGS if join(base, config) in configs.files.stamps]
    if file == "versions.json" and (own or join(base, "versioned_docs") not in configs.folders):
        return []
    text = re.sub(r"(?m)^\s*//.*", "", configs.text(own[0])) if own else ""
    script, url = Script(text), _setting(text, "url")
    site = Docusaurus(
        base,
        base,
        url=url.rstrip("/") + _setting(text, "baseUrl") if url else "",
        default_language=languages.tag(_setting(text, "defaultLocale")),
        trailing_slash=bool(re.search(r"trailingSlash\s*:\s*true", text)),
    )
    # The theme's settings have a `docs` too, with other keys.
    preset = dict(ChainMap(*map(script.members, script.starts("**", "docs"))))
    folders = [join(base, path) for path in (_path(script, preset, "path") or "docs", "../docs")]
    main = next((folder for folder in folders if folder in configs.folders), folders[0])
    starts = {kind: _starts(script, kind) for kind in FOLDERS}
    if own and may_hide(own[0], script, [*chain(*starts.values())], configs):
        fix = "Write the options of its docs, blog and pages in this file, as plain objects"
        configs.fail(own[0], Unreadable(fix), unsafe=True)
    entries = [script.members(start) for start in script.options(re.compile(f"{PLUGIN}docs"))]
    # The first to claim a folder has it, and without options the preset may well be switched off.
    has_options = not preset.keys().isdisjoint(("path", "routeBasePath", "sidebarPath", "exclude"))
    found: list[SiteRules] = []
    for options in [preset, *entries] if has_options else [*entries, preset]:
        path = _path(script, options, "path") if "path" in options else "docs"
        folder = main if options is preset else join(base, path)
        docs = replace(site, folder=folder, instance="" if folder == main else folder)
        docs = _with_patterns(docs, script, options, own, configs)
        if path or options is preset:
            found += _editions(docs, script, options, configs)
    for kind in "blog", "pages":
        for options in map(script.members, starts[kind]):
            if not options.keys().isdisjoint(PATTERNS):
                other = _with_patterns(site, script, options, own, configs)
                found += _beside_docs(other, kind, script, options, configs)
    return found


def _starts(script: Script, kind: str) -> list[int]:
    """Where the options of a content plugin start, in the preset and in `plugins`."""
    presets = map(script.members, script.options(PRESET))
    return [each[kind] for each in presets if kind in each] + script.options(
        re.compile(PLUGIN + kind)
    )


def _with_patterns(
    site: Docusaurus, script: Script, options: Mapping[str, int], own: list[str], configs: Configs
) -> Docusaurus:
    include, exclude = (script.strings(options[k]) if k in options else [] for k in PATTERNS)
    is_unplaced = "path" in options and not _path(script, options, "path")
    if include is None or exclude is None or (is_unplaced and (include or exclude)):
        fix = "Write its `exclude` and `include` as lists of strings, and `path` as one"
        configs.fail(own[0], Unreadable(fix), unsafe=True)
    return replace(
        site,
        include=tuple(line for line in include or () if line[0] != "!"),
        exclude=(*(exclude or ()), *(line[1:] for line in include or () if line[0] == "!")),
    )


def _beside_docs(
    site: Docusaurus, kind: str, script: Script, options: Mapping[str, int], configs: Configs
) -> Iterator[SiteRules]:
    """A blog or the standalone pages, and their translations."""
    said = {key: script.literal(at) for key, at in options.items()}
    folder = join(site.base, _path(script, options, "path") or FOLDERS[kind])
    prefix = f"/{said.get('routeBasePath', 'blog' * (kind == 'blog')).strip('/')}".rstrip("/")
    site = replace(site, folder=folder, instance=folder, prefix=prefix)
    yield (site := DocusaurusBlog(**vars(site)) if kind == "blog" else site)
    id_ = f"-{said.get('id') or 'default'}".removesuffix("-default")
    for locale in configs.children(join(site.base, "i18n")):
        code = posixpath.basename(locale)
        translated = join(locale, f"docusaurus-plugin-content-{kind}{id_}")
        language = languages.tag(code) or code.lower()
        yield replace(site, folder=translated, prefix=f"/{code}{prefix}", language=language)


def _path(script: Script, options: Mapping[str, int], key: str) -> str:
    return script.path(options[key]) if key in options else ""


def _editions(
    site: Docusaurus, script: Script, options: Mapping[str, int], configs: Configs
) -> list[SiteRules]:
    """The versions and translations of one instance of the docs plugin."""
    base, said = site.base, {key: script.literal(at) for key, at in options.items()}
    id_ = "" if said.get("id") == "default" else said.get("id", "")
    own = f"{id_}_" if id_ else ""
    route = "/" + (said.get("routeBasePath") or "docs").strip("/")
    versions = re.findall(r'"([^"]+)"', configs.text(join(base, f"{own}versions.json")))
    latest = said.get("lastVersion") or (versions[0] if versions else "current")
    editions = {"current": site.folder}
    for child in configs.children(join(base, f"{own}versioned_docs")):
        editions[posixpath.basename(child).removeprefix("version-")] = child
    named = _path(script, options, "sidebarPath")
    sidebars = [named] if named else []
    sidebars += [] if id_ else ["sidebars.js", "sidebars.ts", "sidebars.json"]
    found_sites: list[SiteRules] = []
    for version, where in editions.items():
        segment = "" if version == latest else "/next" if version == "current" else f"/{version}"
        prefix = route.rstrip("/") + segment
        is_old = version != "current"
        files = [f"{own}versioned_sidebars/version-{version}-sidebars.json"] if is_old else sidebars
        menu = _sidebars([join(base, file) for file in files], configs)
        edition = replace(site, folder=where, prefix=prefix, archived=is_old, menu=menu)
        found_sites.append(edition)
        for locale in configs.children(join(base, "i18n")):
            code = posixpath.basename(locale)
            inner = "current" if version == "current" else f"version-{version}"
            translated = join(locale, f"docusaurus-plugin-content-docs{id_ and f'-{id_}'}", inner)
            language = languages.tag(code) or code.lower()
            found_sites.append(
                replace(
                    edition,
                    folder=translated,
                    prefix=f"/{code}{prefix}",
                    language=language,
                    fallback=where,
                )
            )
    return found_sites


def _setting(text: str, key: str) -> str:
    found = re.search(rf"""\b{key}["']?\s*:\s*["'`]([^"'`$\n]*)["'`]""", text)
    return found[1] if found else ""
