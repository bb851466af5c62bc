"""GitBook: .gitbook.yaml, and SUMMARY.md, which alone says which files are pages."""

import posixpath
from dataclasses import dataclass

from ingest.files import extension, join
from ingest.render.generators.mdbook import chapters
from ingest.render.generators.site import Configs, SiteRules
from ingest.values import line, table

CONFIGS = (".gitbook.yaml", ".gitbook.yml", "SUMMARY.md")


@dataclass(frozen=True)
class GitBook(SiteRules):
    name = "GitBook"
    copies_files = False

    def excludes(self, name: str) -> str:
        is_stray = self.menu and extension(name) == "md" and self.relative(name) not in self.titles
        return "not in SUMMARY.md" if is_stray else ""


def sites(name: str, configs: Configs) -> list[SiteRules]:
    base, file = posixpath.split(name)
    if file == "SUMMARY.md" and join(base, ".gitbook") not in configs.folders:
        return []  # Other generators have such a file too.
    config = {} if file == "SUMMARY.md" else table(configs.load(name, "root", "summary"))
    folder, structure = join(base, line(config.get("root")).strip("/")), table(config, "structure")
    summary = join(line(structure.get("summary")) or "SUMMARY.md")
    listed = chapters(configs.text(join(folder, summary)))
    titles = {join(posixpath.dirname(summary), page): title for page, title in listed.items()}
    # Without a summary, GitBook takes every file.
    home = {join(line(structure.get("readme")) or "README.md"): ""} if titles else {}
    values = {"space": {"vars": table(configs.load(join(folder, ".gitbook/vars.yaml")))}}
    return [GitBook(folder, base, variables=values, menu=tuple(titles), titles=home | titles)]
