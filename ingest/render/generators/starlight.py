"""Starlight: the docs collection of an Astro project, by the literal settings in its config."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ingest.access.markers import Meta
from ingest.files import join
from ingest.render.generators.javascript import CLOSING, OPENING, Script
from ingest.render.generators.plugins import writing
from ingest.render.generators.site import Configs, SiteRules
from ingest.render.text import anchors, languages
from ingest.values import line, table

CONFIGS = tuple(f"astro.config.{extension}" for extension in ("mjs", "js", "ts", "mts"))


@dataclass(frozen=True)
class Starlight(SiteRules):
    ending: str = "/"

    name = "Starlight"
    copies_files = False
    shows_title = True

    def route(self, name: str, meta: Meta) -> str:
        slug = "/".join(map(anchors.github, self.stem(name, ("index",)).split("/")))
        slug = (line(meta.get("slug")) or slug).strip("/")
        return f"/{slug}{self.ending}" if slug not in ("", "index") else "/"

    def excludes(self, name: str) -> str:
        return "snippet" if "/_" in "/" + self.relative(name) else ""

    def opening(self, meta: Meta) -> str:
        hero = table(meta, "hero")
        parts = table(meta, "banner").get("content"), hero.get("title"), hero.get("tagline")
        return "\n\n".join(filter(None, map(line, parts)))


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base = posixpath.dirname(name)
    config = Script(configs.text(name, may_hide=False))
    host, path = config.text("site").rstrip("/"), config.text("base").strip("/")
    language = config.text("**", "root", "lang") or config.text("**", "defaultLocale")
    ending = "" if config.text("trailingSlash") == "never" else "/"
    source = join(base, config.text("srcDir") or "src")
    pages = join(source, "pages")
    site = Starlight(
        join(source, "content/docs"),
        base,
        url=host and f"{host.removesuffix(f'/{path}')}/{path}",
        default_language=languages.tag(language),
        unbuilt=writing(_plugins(config)) + (f"the pages in {pages}",) * (pages in configs.folders),
        ending=".html" if config.text("build", "format") == "file" else ending,
    )
    return [site]


def _plugins(config: Script) -> Iterator[str]:
    """The functions that are called in Starlight's list of plugins."""
    for start in config.starts("integrations", "*", "plugins"):
        depth = 0
        for before, token in pairwise(config.tokens[start - 1 :]):
            if token == "(" and before.isidentifier():
                yield before
            depth += (token in OPENING) - (token in CLOSING)
            if depth <= 0:
                break
