"""mdBook: book.toml, and SUMMARY.md, which alone says which files are chapters."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote

from ingest.access.markers import Meta
from ingest.files import extension, join, under
from ingest.render.generators.plugins import writing
from ingest.render.generators.site import Configs, SiteRules
from ingest.render.text import languages
from ingest.values import line, table
from store.chunk import plain

CHAPTER = re.compile(
    r"<!--(?s:.*?)(?:-->|\Z)|\[((?:[^][\\\n]|\\.|\[[^][\n]*+\])++)\]"
    r"\(\s*+(?:<([^<>\n]++)>|((?:[^()\s]|\([^()\s]*+\))++))"
)


@dataclass(frozen=True)
class MdBook(SiteRules):
    name = "mdBook"

    def route(self, name: str, meta: Meta) -> str:
        stem = self.stem(name, ("readme",))
        return f"/{stem}.html" if posixpath.basename(stem) else f"/{stem}index.html"

    def excludes(self, name: str) -> str:
        is_stray = (
            extension(name) in ("md", "txt", "html") and self.relative(name) not in self.titles
        )
        return "not in SUMMARY.md" if is_stray else ""


def chapters(summary: str) -> dict[str, str]:
    """The title of each file that a SUMMARY.md lists."""
    return {
        join(unquote(plain(bracketed or bare).partition("#")[0]).lstrip("/")): title
        for title, bracketed, bare in CHAPTER.findall(summary)
        if title
    }


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base = posixpath.dirname(name)
    config = configs.load(name, "src")
    book, unbuilt = table(config, "book"), writing(table(config, "preprocessor"))
    folder = join(base, line(book.get("src")) or "src")
    titles = chapters(configs.text(join(folder, "SUMMARY.md")))
    language = languages.tag(line(book.get("language")))
    site = MdBook(
        folder, base, default_language=language, menu=tuple(titles), titles=titles, unbuilt=unbuilt
    )
    if not titles:
        configs.problems.setdefault(name, f"{join(folder, 'SUMMARY.md')} lists no chapters.")
    # Beside the chapters lie their listings and the project's notes, which are not in the book.
    return [site, MdBook(base, base)] if under(base, configs.files.root) else [site]
