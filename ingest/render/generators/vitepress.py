"""VitePress: the literal settings in .vitepress/config, with `srcExclude` and `rewrites`."""

import posixpath
import re
from dataclasses import dataclass, field
from itertools import pairwise

from ingest.access.markers import Meta
from ingest.files import join, under
from ingest.render.generators import globs
from ingest.render.generators.javascript import Script
from ingest.render.generators.site import Configs, SiteRules
from ingest.render.text import languages
from ingest.values import Unreadable, items, line, table

EXTENSIONS = ("js", "ts", "mjs", "mts")
CONFIGS = tuple(
    f".vitepress/{stem}.{extension}"
    for stem in ("config", "config/index")
    for extension in EXTENSIONS
)
IMPORT = re.compile(r"""\bfrom\s*["'](\.[^"'\n]+?)(?:\.m?[jt]s)?["']""")
PARAMETER = re.compile(r":(\w+)(\*|\+|\(\.[*+]\))?")


@dataclass(frozen=True)
class VitePress(SiteRules):
    anchors: str = "vitepress"
    clean_urls: bool = False
    exclude: tuple[str, ...] = ()
    rewrites: dict[str, str] = field(default_factory=dict)

    name = "VitePress"
    copies_files = False

    def route(self, name: str, meta: Meta) -> str:
        path = self.relative(name)
        moved = (_rewritten(path, *rule) for rule in self.rewrites.items())
        stem = "/" + posixpath.splitext(next(filter(None, moved), path))[0]
        if stem.endswith("/index"):
            return stem.removesuffix("index")
        return stem if self.clean_urls else f"{stem}.html"

    def excludes(self, name: str) -> str:
        path = self.relative(name)
        if globs.matches(path, self.exclude):
            return "srcExclude"
        is_template = re.search(r"\[\w+\]", path)
        return "not a VitePress page" if is_template or under(path, "public") else ""

    def opening(self, meta: Meta) -> str:
        hero = table(meta, "hero")
        parts = [line(hero.get(key)) for key in ("name", "text", "tagline")]
        for feature in map(table, items(meta.get("features"))):
            parts += [f"**{line(feature.get('title'))}**", line(feature.get("details"))]
        return "\n\n".join(filter(None, parts))


def _rewritten(path: str, source: str, target: str) -> str:
    """Empty if the rule is not about the path. `:name` is one folder, and `:name*` several."""
    pattern, names, at = "", [], 0
    for found in PARAMETER.finditer(source):
        pattern += re.escape(source[at : found.start()]) + ("(.*)" if found[2] else "([^/]+)")
        names.append(found[1])
        at = found.end()
    if not (match := re.fullmatch(pattern + re.escape(source[at:]), path)):
        return ""
    values = dict(zip(names, match.groups(), strict=True))
    return PARAMETER.sub(lambda found: values.get(found[1], ""), target)


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base = name.rpartition(".vitepress/")[0].rstrip("/")
    if under(configs.files.root, join(base, ".vitepress")):
        return []  # the source is the built site
    text = configs.text(name)
    # A config is often split into several files.
    parts = (
        f"{join(posixpath.dirname(name), stem)}.{extension}"
        for stem in IMPORT.findall(text)
        for extension in EXTENSIONS
    )
    config = Script(";\n".join([text, *map(configs.text, parts)]))
    exclude = config.texts("**", "srcExclude")
    if exclude is None or (".", "srcExclude") in pairwise(config.tokens):
        configs.fail(name, Unreadable("Write its `srcExclude` as a list of strings"), unsafe=True)
    rewrites = config.children("rewrites")
    if config.starts("rewrites") and not (rewrites and all(rewrites.values())):
        problem = "Only a build can follow its `rewrites`, so addresses may be wrong"
        configs.fail(name, Unreadable(f"{problem}. Serve the built site instead"), unsafe=False)
    host, path = config.text("sitemap", "hostname").rstrip("/"), config.text("base").rstrip("/")
    links = (config.literal(at) for at in config.starts("**", "items", "*", "link"))
    site = VitePress(
        join(base, config.text("srcDir")),
        base,
        url=host and host.removesuffix(path) + path,
        default_language=languages.tag(config.text("lang")),
        menu=tuple(
            re.sub(r"/$", "/index", link).lstrip("/").removesuffix(".md") + ".md" for link in links
        ),
        clean_urls=config.text("cleanUrls") == "true",
        exclude=tuple(exclude or ()),
        rewrites=rewrites,
    )
    return [site]
