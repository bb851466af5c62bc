"""MkDocs: mkdocs.yml, with `INHERIT`, `exclude_docs` and one project for each language."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ingest.access.markers import Meta
from ingest.access.patterns import ignoring
from ingest.files import join, under
from ingest.render.generators.navigation import strings
from ingest.render.generators.plugins import writing
from ingest.render.generators.site import Configs, SiteRules
from ingest.render.text import languages
from ingest.values import falsy, items, line, string, table

SLUGIFIERS = {"pymdownx.slugs": "pymdownx", "slugify_unicode": "mkdocs-unicode"}
"""Looked for in the config's text: a YAML tag names the function, and the parser drops tags."""


@dataclass(frozen=True)
class MkDocs(SiteRules):
    directory_urls: bool = True
    exclude_docs: str = ""
    draft_docs: str = ""
    theme_folder: str = ""

    name = "MkDocs"

    def route(self, name: str, meta: Meta) -> str:
        if not name.lower().endswith((".md", ".markdown", ".ipynb")):
            return "/" + self.relative(name)
        stem = self.stem(name)
        is_index = not stem or stem.endswith("/")
        if self.directory_urls:
            return f"/{stem}" if is_index else f"/{stem}/"
        return f"/{stem}index.html" if is_index else f"/{stem}.html"

    def excludes(self, name: str) -> str:
        if self.theme_folder and under(name, self.theme_folder):
            return "theme template"
        return "exclude_docs" if self._excluded(self.relative(name)) else ""

    def hides(self, name: str) -> str:
        return "draft" if self._drafts(self.relative(name)) else ""

    @cached_property
    def _excluded(self) -> Callable[[str], bool]:
        return ignoring(["/templates/", *_lines(self.exclude_docs)])

    @cached_property
    def _drafts(self) -> Callable[[str], bool]:
        return ignoring(_lines(self.draft_docs))


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base = posixpath.dirname(name)
    config = _load(name, configs, 0)
    extensions = _named(config.get("markdown_extensions"))
    docs = line(config.get("docs_dir")) or "docs"
    text = configs.text(name)
    theme = join(base, line(table(config, "theme").get("custom_dir")))
    plugins = _named(config.get("plugins"))
    handler = table(plugins, "mkdocstrings", "handlers", "python")
    site = MkDocs(
        join(base, docs),
        base,
        url=line(config.get("site_url")),
        default_language=languages.tag(line(table(config, "theme").get("language"))),
        anchors=next((style for name, style in SLUGIFIERS.items() if name in text), "mkdocs"),
        variables=table(config, "extra"),
        include_folders=tuple(
            join(base, line(folder))
            for options in extensions.values()
            for folder in items(table(options).get("base_path"))
        ),
        menu=tuple(join(entry.lstrip("/")) for entry in strings(config.get("nav"))),
        titles=dict(_titles(config.get("nav"))),
        api_options=table(handler, "rendering")
        | table(handler, "options")
        | {"is_installed": "mkdocstrings" in plugins}
        | {"paths": [join(base, line(each)) for each in items(handler.get("paths"))]},
        labels_headings=not plugins.keys().isdisjoint(("autorefs", "mkdocstrings")),
        unbuilt=writing([*plugins, *map(line, items(config.get("hooks")))]),
        theme_folder="" if under(join(base, docs), theme) else theme,
        directory_urls=not falsy(config.get("use_directory_urls")),
        exclude_docs="\n".join(map(string, items(config.get("exclude_docs")))),
        draft_docs="\n".join(map(string, items(config.get("draft_docs")))),
    )
    code = posixpath.basename(base)
    if not (own := languages.tag(code)):
        return [site]
    if own != (site.default_language or "en") or "INHERIT" in config:
        prefix = "" if "site_url" in text or own == "en" else f"/{code}"
        fallback = join(base, "../en", docs) if own != "en" else None
        return [replace(site, language=own, prefix=prefix, fallback=fallback)]
    # docs/en/mkdocs.yml also builds docs/ja/docs and its other siblings.
    translations = (
        replace(
            site,
            folder=join(other, docs),
            base=other,
            prefix=f"/{code}",
            language=language,
            fallback=site.folder,
        )
        for other in configs.children(posixpath.dirname(base))
        if (language := languages.tag(code := posixpath.basename(other)))
        and join(other, posixpath.basename(name)) not in configs.files.stamps
    )
    return [site, *translations]


def _named(entries: Any) -> dict[str, Any]:
    """Plugins and extensions are a mapping, or a list of names and one-key mappings."""
    tables = (entry if isinstance(entry, dict) else {line(entry): {}} for entry in items(entries))
    return {name: options for each in tables for name, options in each.items()}


def _titles(nav: Any) -> Iterator[tuple[str, str]]:
    for entry in items(nav):
        for title, target in table(entry).items():
            if isinstance(target, str):
                yield join(target.lstrip("/")), line(title)
            else:
                yield from _titles(target)


def _load(name: str, configs: Configs, depth: int) -> dict[str, Any]:
    config = table(configs.load(name, "exclude_docs", "draft_docs", syntax="yaml"))
    if (parent := line(config.get("INHERIT"))) and depth < 10:
        return _load(join(posixpath.dirname(name), parent), configs, depth + 1) | config
    return config


def _lines(text: str) -> list[str]:
    return [pattern.partition(" #")[0].strip() for pattern in text.split("\n")]
