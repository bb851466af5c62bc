"""Find the sites in a source by their generators' config files."""

from collections.abc import Callable
from dataclasses import replace

from ingest.files import SourceFiles, dotted, under
from ingest.render.generators import (
    docfx,
    docusaurus,
    gitbook,
    hugo,
    jekyll,
    mdbook,
    mintlify,
    mkdocs,
    sphinx,
    starlight,
    vitepress,
)
from ingest.render.generators.site import Configs, SiteRules

READERS: dict[str, Callable[[str, Configs], list[SiteRules]]] = {
    **dict.fromkeys(("docs.json", "mint.json", ".mintignore"), mintlify.sites),
    **dict.fromkeys((*docusaurus.CONFIGS, "versions.json"), docusaurus.sites),
    **dict.fromkeys(("mkdocs.yml", "mkdocs.yaml"), mkdocs.sites),
    **{
        f"{stem}.{syntax}": hugo.sites
        for stem in ("hugo", "config")
        for syntax in ("toml", "yaml", "yml", "json")
    },
    "conf.py": sphinx.sites,
    **dict.fromkeys(vitepress.CONFIGS, vitepress.sites),
    **dict.fromkeys(starlight.CONFIGS, starlight.sites),
    "book.toml": mdbook.sites,
    "docfx.json": docfx.sites,
    **dict.fromkeys(("_config.yml", "_config.yaml"), jekyll.sites),
    **dict.fromkeys(gitbook.CONFIGS, gitbook.sites),
}
ELSEWHERE = tuple(
    name for name in READERS if name.startswith(("mkdocs.", "docusaurus.", "hugo.", "versions."))
)
"""The configs that may name a folder outside their own."""
SAMPLES = frozenset({"test", "tests", "example", "examples", "fixtures", "templates", "vendor"})
# Both are fixed on purpose: a new format or generator must not move the root, under which access
# rules name paths.
ROOT_MARKS = (".md", ".mdx", ".rst")
ROOT_GENERATORS = ("mintlify", "docusaurus", "mkdocs", "hugo", "sphinx")


def find_sites(configs: Configs) -> list[SiteRules]:
    """Those with the shallowest config first."""
    files = configs.files
    names = [name for name in (*files.stamps, *files.unreadable) if _config_name(name) in READERS]
    names += [name for name in files.stamps if name.endswith("/index.rst")]
    # A config among the snippets is an example.
    names = [n for n in names if not dotted(n.removesuffix(_config_name(n))) - dotted(files.root)]
    roots = {name for name in names if name.endswith("/index.rst")}
    found: dict[str, SiteRules] = {}
    for name in sorted(set(names) - roots, key=_precedence):
        for site in sites_of(name, configs):
            if site.folder in configs.folders:
                found.setdefault(site.folder, site)
    for name in sorted(sorted(roots), key=len):
        folder = name.rpartition("/")[0]  # Sphinx's root document, whose conf.py may be elsewhere
        owners = (other for other, site in found.items() if site.generator in ROOT_GENERATORS)
        if "index.rst" not in files.stamps and not any(under(folder, other) for other in owners):
            found[folder] = sphinx.Sphinx(folder, folder)
    return list(found.values())


def _config_name(name: str) -> str:
    _, folder, rest = name.rpartition(".vitepress/")
    return folder + rest if folder else name.rpartition("/")[2]


def _precedence(name: str) -> tuple[bool, int, str]:
    """GitHub Pages and GitBook leave a config in many a folder that another generator builds."""
    return READERS[_config_name(name)] in (jekyll.sites, gitbook.sites), name.count("/"), name


def sites_of(name: str, configs: Configs) -> list[SiteRules]:
    failures = len(configs.unsafe)
    sites = READERS[_config_name(name)](name, configs)
    if len(configs.unsafe) > failures:  # the file that failed may lie anywhere
        configs.unsafe += [folder for site in sites for folder in (site.base, site.folder)]
    return sites


def unconfigured(configs: Configs) -> SiteRules:
    """The site of files that no config claims. Some names give the generator away."""
    root, names = configs.files.root, configs.files.stamps
    top = f"{root}/" if root else ""
    if f"{top}_index.md" in names:
        return hugo.Hugo(root, root)
    if f"{top}index.rst" in names:
        return sphinx.Sphinx(root, root)
    if any(
        name.endswith(("/_category_.json", "/_category_.yml")) and under(name, root)
        for name in names
    ):
        return docusaurus.Docusaurus(root, root.rpartition("/")[0])
    return SiteRules(root)


def find_root(files: SourceFiles) -> str:
    """The folder of a repository's docs."""
    configs = Configs(replace(files, root=""))
    for site in find_sites(configs):
        is_main = site.generator in ROOT_GENERATORS and not site.instance
        if is_main and SAMPLES.isdisjoint(site.base.split("/")):
            return site.folder
    prose = [name for name in files.stamps if name.lower().endswith(ROOT_MARKS)]
    for folder in ("docs", "doc", "documentation"):
        if any(under(name, folder) for name in prose):
            return folder
    return ""
