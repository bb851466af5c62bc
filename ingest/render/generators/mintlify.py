"""Mintlify: docs.json (or mint.json), its navigation, and the snippets folder."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ingest.access.markers import Meta
from ingest.files import join
from ingest.render.generators.navigation import Placement
from ingest.render.generators.site import Configs, Lookups, SiteRules
from ingest.render.text import languages
from ingest.render.text.front_matter import FrontMatter
from ingest.values import falsy, items, line, table, truthy

IGNORED_FOLDERS = frozenset({"node_modules", "build", "dist", "coverage", "tmp", "temp"})
IGNORED_FILES = frozenset({"README.md", "LICENSE.md", "CHANGELOG.md", "CONTRIBUTING.md"})
MAX_REFERENCES = 200


@dataclass(frozen=True)
class Mintlify(SiteRules):
    anchors: str = "mintlify"
    listed: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    """Pages that only a hidden tab or group lists."""

    name = "Mintlify"
    copies_files = False
    mdx = True
    shows_title = True

    def route(self, name: str, meta: Meta) -> str:
        return "/" + self.stem(name, ("index",)).rstrip("/")

    def navigation(self, pages: Mapping[str, Placement], configs: Configs) -> Iterable[str]:
        names = {_named(name): name for name in pages}
        return [names.get(page) or names.get(f"{page}/index", "") for page in self.menu]

    def excludes(self, name: str) -> str:
        *folders, file = self.relative(name).split("/")
        if folders[:1] in (["snippets"], ["_snippets"]):
            return "snippet"
        if file in IGNORED_FILES or not IGNORED_FOLDERS.isdisjoint(folders):
            return "" if _named(self.relative(name)) in self.listed else "ignored by Mintlify"
        return ""

    def hides(self, name: str) -> str:
        return "hidden" if _named(self.relative(name)) in self.hidden else ""

    def skips(self, name: str, meta: Meta, lookups: Lookups) -> str:
        return "noindex" if falsy(meta.get("searchable")) else ""

    def is_snippet(self, name: str, front: FrontMatter) -> bool:
        return _named(self.relative(name)) not in self.listed


def _named(page: str) -> str:
    """A page or an API specification, as the navigation names it."""
    return posixpath.normpath(page).strip("/").removesuffix(".mdx").removesuffix(".md")


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base = posixpath.dirname(name)
    if name.endswith(".mintignore"):
        configured = any(
            join(base, file) in configs.files.stamps for file in ("docs.json", "mint.json")
        )
        return [] if configured else [Mintlify(base, base)]
    config = _load(name, configs, [])
    if not isinstance(config, dict) or "children" in config:
        return []  # TypeDoc also writes a docs.json
    pages = list(_pages(config.get("navigation"), False))
    listed = {page for page, hidden in pages if not hidden}
    seo = table(config, "seo")
    hidden = set() if seo.get("indexing") == "all" else {page for page, _ in pages} - listed
    first_edition = next(iter(items(table(config, "navigation").get("languages"))), None)
    redirects = map(table, items(config.get("redirects")))
    site = Mintlify(
        base,
        base,
        url=line(table(seo, "metatags").get("canonical")),
        default_language=languages.tag(line(table(first_edition).get("language"))),
        variables=table(config, "variables"),
        redirects={line(each.get("source")): line(each.get("destination")) for each in redirects},
        menu=tuple(page for page, _ in pages),
        listed=tuple(sorted(listed)),
        hidden=tuple(sorted(hidden)),
    )
    return [site]


def _load(name: str, configs: Configs, loaded: list[str]) -> Any:
    def resolved(value: Any) -> Any:
        if isinstance(value, list):
            return [resolved(item) for item in value]
        if not isinstance(value, dict):
            return value
        own = {key: resolved(item) for key, item in value.items() if key != "$ref"}
        if not (target := line(value.get("$ref"))) or len(loaded) > MAX_REFERENCES:
            return own
        other = _load(join(posixpath.dirname(name), target), configs, loaded)
        return other | own if isinstance(other, dict) else other

    loaded.append(name)
    try:
        return resolved(configs.load(name, '"hidden"', syntax="json"))
    except RecursionError as error:
        configs.fail(name, error, unsafe='"hidden"' in configs.text(name))
        return {}


def _pages(node: Any, hidden: bool) -> Iterator[tuple[str, bool]]:
    if isinstance(node, str):
        yield _named(node), hidden
    elif isinstance(node, list):
        for child in node:
            yield from _pages(child, hidden)
    elif isinstance(node, dict):
        if truthy(node.get("searchable")):
            hidden = False
        elif truthy(node.get("hidden")):
            hidden = True
        for key, child in node.items():
            if key in ("root", "openapi", "source") or isinstance(child, list | dict):
                yield from _pages(child, hidden)
