"""The generator's config of a folder source, where it lies outside that folder.

`mkdocs.yml` beside `docs/` says which pages are hidden, whichever of the two the user names.
"""

import os
import stat
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ingest.files import SourceFiles, dotted, under
from ingest.render.generators.detect import ELSEWHERE, READERS, sites_of
from ingest.render.generators.site import Configs, SiteRules
from ingest.sources.listing import is_skipped

_SECTIONS = ("_index.md", "index.md")
"""Hugo's, which may hide the pages below them."""


def configs_near(folder: Path) -> list[Path]:
    """The config files above and beside a folder, whether or not they are about it."""
    parents = list(_parents(folder))
    in_checkout = bool(parents) and os.path.exists(parents[-1] / ".git")
    names = [f"{parent}/{name}" for parent in parents for name in READERS]
    for parent in parents:
        names += [f"{parent}/config/_default/{name}" for name in READERS]
    for parent in parents if in_checkout else parents[:1]:
        for sibling in os.listdir(parent) if os.access(parent, os.R_OK) else ():
            if not is_skipped(sibling) and not folder.is_relative_to(parent / sibling):
                names += [f"{parent}/{sibling}/{name}" for name in ELSEWHERE]
    return [Path(name) for name in names if os.path.isfile(name)]


def with_configs(
    files: SourceFiles, folder: Path, stamp: Callable[[Path], str], read: Callable[[str], bytes]
) -> SourceFiles:
    """`files`, with the configs outside `folder` that govern it and the files that those need."""

    def lifted(top: Path, paths: set[Path]) -> SourceFiles:
        """The files named from `top`, with `paths` among them."""
        inside = folder.relative_to(top).as_posix()
        outer = {path.relative_to(top).as_posix(): path for path in sorted(paths)}

        def moved(table: Mapping[str, str]) -> dict[str, str]:
            return {f"{inside}/{name}": value for name, value in table.items()}

        return replace(
            files,
            stamps=moved(files.stamps) | {name: stamp(path) for name, path in outer.items()},
            read=lambda name: (
                read(os.path.realpath(outer[name]))
                if name in outer
                else files.read(name.removeprefix(f"{inside}/"))
            ),
            root=f"{inside}/{files.root}".rstrip("/"),
            inside=inside,
            unreadable=moved(files.unreadable),
            links=moved({link: f"{inside}/{name}" for link, name in files.links.items()}),
        )

    if not (near := configs_near(folder)):
        return files
    *_, top = _parents(folder)

    def usable(path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return os.path.isfile(real) and real.is_relative_to(top) and not path.is_relative_to(folder)

    known, needed = set(filter(usable, near)), set[Path]()
    while True:  # until the configs ask for no further file, as `INHERIT` and `$ref` do
        asked = _asked(lifted(top, known), top, [path for path in near if path in known])
        needed = set(filter(usable, asked))
        if needed <= known:
            break
        known |= needed
    if not needed:
        return files
    top = Path(os.path.commonpath([folder, *needed]))
    sections = (parent / name for parent in folder.parents for name in _SECTIONS)
    return lifted(top, needed | set(filter(usable, sections)))


def _asked(files: SourceFiles, top: Path, near: list[Path]) -> Iterator[Path]:
    """Each config that is about the source, and every file that was looked for to read it."""
    # Without the folders that lie beside the source, Docusaurus would take it for its own.
    beside = {path.parent / "docs" for path in near if os.path.isdir(path.parent / "docs")}
    folders = Configs(files).folders | {path.relative_to(top).as_posix() for path in beside}
    for path in near:
        configs = Configs(files)
        configs.folders = folders
        name = path.relative_to(top).as_posix()
        sites = [site for site in sites_of(name, configs) if not _is_output(files.inside, site)]
        governed = [site.folder for site in sites] + configs.unsafe
        asked = [Path(os.path.normpath(top / other)) for other in configs.asked]
        if name.endswith(".mintignore") or any(
            under(files.inside, each) or under(each, files.inside) for each in governed
        ):
            yield from (path, *asked)


def _is_output(folder: str, site: SiteRules) -> bool:
    """Whoever names docs/_build/html means the built site, from which hidden pages are gone."""
    is_built = site.generator == "sphinx" and under(folder, site.folder)
    return is_built and site.relative(folder).partition("/")[0] in ("_build", "build")


def _parents(folder: Path) -> Iterator[Path]:
    """Up to the top of the checkout. Anyone may write in a sticky folder, such as /tmp."""
    for parent in folder.parents:
        if os.path.exists(folder / ".git") or is_skipped(folder.name) or dotted(folder.name):
            return
        if parent.stat().st_mode & stat.S_ISVTX:
            return
        yield (folder := parent)
