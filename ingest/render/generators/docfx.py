"""DocFX: the files that docfx.json builds, and where it puts them."""

import posixpath
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from ingest.access.markers import Meta
from ingest.files import join, under
from ingest.render.generators import globs
from ingest.render.generators.site import Configs, Lookups, SiteRules
from ingest.values import Unreadable, items, line, parse, table

COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
LENIENT = re.compile(rf'("(?:[^"\\\n]|\\.)*+")|{COMMENT}|,(?=(?:\s|{COMMENT})*+[]}}])')
"""A string, or else a comment or a trailing comma, which DocFX allows in its JSON."""
MODEL = re.compile(r"(?i)(?<!\btoc)\.yml$")


class FileSet(NamedTuple):
    source: str
    destination: str
    files: tuple[str, ...]
    exclude: tuple[str, ...]

    def place(self, name: str) -> str:
        """Where it puts a file, if it has it."""
        path = posixpath.relpath(name, self.source or ".")
        is_chosen = under(name, self.source) and globs.matches(path, self.files)
        is_built = is_chosen and not globs.matches(path, self.exclude)
        return join(self.destination, path) if is_built else ""


@dataclass(frozen=True)
class DocFX(SiteRules):
    content: tuple[FileSet, ...] = ()

    name = "DocFX"
    copies_files = False

    def route(self, name: str, meta: Meta) -> str:
        return f"/{posixpath.splitext(self._place(name))[0]}.html"

    def excludes(self, name: str) -> str:
        return "" if self._place(name) else "not in docfx.json"

    def skips(self, name: str, meta: Meta, lookups: Lookups) -> str:
        return "redirect" if meta.get("redirect_url") else ""

    def _place(self, name: str) -> str:
        return next(filter(None, (each.place(name) for each in self.content)), "")


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base = posixpath.dirname(name)
    try:
        config = table(parse(LENIENT.sub(r"\1", configs.text(name)) or "{}", "json"))
    except Unreadable as error:
        configs.fail(name, error, unsafe=True)
        config = {}
    build = table(config, "build")
    output = join(base, line(build.get("output") or build.get("dest")) or "_site")
    if under(configs.files.inside, output):
        return []  # the source is the built site
    content = tuple(_file_set(base, entry) for entry in items(build.get("content")))
    url = line(table(build, "sitemap").get("baseUrl"))
    unbuilt = ["the API reference of `metadata`"] * bool(config.get("metadata"))
    models = (file for file in configs.files.stamps if MODEL.search(file))
    if model := min((file for file in models if any(s.place(file) for s in content)), default=""):
        unbuilt.append(f"the pages from YAML files such as {model}")
    content = content or (FileSet(base, "", ("**",), ()),)
    return [DocFX(base, base, url=url, content=content, unbuilt=tuple(unbuilt))]


def _file_set(base: str, entry: Any) -> FileSet:
    entry = entry if isinstance(entry, dict) else {"files": entry}
    files, exclude = (tuple(map(line, items(entry.get(key)))) for key in ("files", "exclude"))
    return FileSet(join(base, line(entry.get("src"))), line(entry.get("dest")), files, exclude)
