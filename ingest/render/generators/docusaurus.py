"""Docusaurus: the docs plugin's folders, versions, translations and routes.

Its config is JavaScript, so only settings written as plain strings are read.
"""

import posixpath
import re
from dataclasses import dataclass, replace

from ingest.access.markers import Meta
from ingest.files import join
from ingest.render.generators.site import Configs, SiteRules
from ingest.render.text import languages
from ingest.values import line

# A date or a version, such as 2021-11-notes or 1.2-guide, is not a number prefix.
NUMBER_PREFIX = re.compile(r"^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")
CONFIGS = tuple(f"docusaurus.config.{extension}" for extension in ("js", "ts", "mjs", "cjs", "mts"))


@dataclass(frozen=True)
class Docusaurus(SiteRules):
    trailing_slash: bool = False

    generator = "docusaurus"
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

    def excludes(self, name: str) -> str:
        return "snippet" if "/_" in "/" + self.relative(name) else ""


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base, file = posixpath.split(name)
    own = [join(base, config) for config in CONFIGS if join(base, config) in configs.files.stamps]
    if file == "versions.json" and (own or join(base, "versioned_docs") not in configs.folders):
        return []
    text = re.sub(r"(?m)^\s*//.*", "", configs.text(own[0])) if own else ""
    plugin = text[found.start() :] if (found := re.search(r"\bdocs\s*:\s*\{", text)) else ""
    plugin = re.split(r"\b(?:blog|theme|pages|versions)\s*:", plugin)[0]
    folders = [join(base, path) for path in (_setting(plugin, "path") or "docs", "../docs")]
    folder = next((folder for folder in folders if folder in configs.folders), folders[0])
    route = "/" + (_setting(plugin, "routeBasePath") or "docs").strip("/")
    url = _setting(text, "url")
    versions = re.findall(r'"([^"]+)"', configs.text(join(base, "versions.json")))
    latest = _setting(text, "lastVersion") or (versions[0] if versions else "current")
    site = Docusaurus(
        folder,
        base,
        url=url.rstrip("/") + _setting(text, "baseUrl") if url else "",
        default_language=languages.tag(_setting(text, "defaultLocale")),
        trailing_slash=bool(re.search(r"trailingSlash\s*:\s*true", text)),
    )
    editions = {"current": folder}
    for child in configs.children(join(base, "versioned_docs")):
        editions[posixpath.basename(child).removeprefix("version-")] = child
    found_sites: list[SiteRules] = []
    for version, where in editions.items():
        segment = "" if version == latest else "/next" if version == "current" else f"/{version}"
        prefix = route.rstrip("/") + segment
        edition = replace(site, folder=where, prefix=prefix, archived=version != "current")
        found_sites.append(edition)
        for locale in configs.children(join(base, "i18n")):
            code = posixpath.basename(locale)
            inner = "current" if version == "current" else f"version-{version}"
            translated = join(locale, "docusaurus-plugin-content-docs", inner)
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
