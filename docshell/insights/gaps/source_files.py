"""The file that a page is made from, and what the page would be if that file were changed.

Sources are only read. A trial's text lives in memory.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ingest.access.file_paths import FilePaths
from ingest.files import SourceFiles, extension, under
from ingest.render.formats.table import kind_of
from ingest.render.reading.catalog import Catalog
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.tree import drafts
from ingest.render.tree.links import Placed
from ingest.settings import SourceSettings
from ingest.sources import probe
from ingest.sources.fetch import fetch, shown
from ingest.sources.location import kind
from store.chunk import digest
from store.errors import DocshellError
from store.page import Page

EDITABLE = ("md", "mdx", "markdown", "rst")


class NotEditable(DocshellError):
    """No change can be proposed to this page, though one might be to another."""


@dataclass(frozen=True)
class SourceFile:
    page: Page
    name: str
    catalog: Catalog
    text: str
    """With its byte order mark and its line endings."""
    repository: str
    """Where a patch is applied: a folder on the docs server, or a git URL."""
    path: str
    """From the top of the repository."""
    trials: dict[str, bytes]

    def rendered(self, text: str) -> tuple[Placed, UnlinkedPage] | None:
        """The page that `text` would give, if any."""
        self.trials[self.name] = text.encode()
        try:
            record, made = drafts.read(self.name, self.catalog, lambda path: ())
        finally:
            del self.trials[self.name]
        if not made:
            return None
        return Placed(self.name, self.catalog, record, record.entries[0], ()), made[0]

    def current(self) -> tuple[Placed, UnlinkedPage]:
        found = self.rendered(self.text)
        is_synced = digest(self.text) == self.page.origin
        if not found or not (is_synced or found[0].entry.groups == self.page.groups):
            raise NotEditable(
                f"{self.path} cannot be read, or has other readers than at the last sync. "
                "Sync, and try again."
            )
        return found


class OpenSources(ExitStack):
    """Opens each source when it is first needed. With `fresh`, repositories are fetched anew."""

    def __init__(self, sources: Sequence[SourceSettings], cache: Path, *, fresh: bool) -> None:
        super().__init__()
        self._sources, self._cache, self._fresh = sources, cache, fresh
        self._opened: dict[SourceSettings, tuple[Catalog, dict[str, str], dict[str, bytes]]] = {}

    def file_of(self, page: Page) -> SourceFile:
        mounted = [one for one in self._sources if under(page.path, one.mount.rstrip("/"))]
        why = "is in none of this server's sources. Check [[sources]], and sync"
        if not (is_editable := extension(page.path) in EDITABLE):
            why = "is not Markdown, MDX or reStructuredText, so it cannot be patched"
        for source in sorted(mounted, key=lambda one: -len(one.mount)):
            if source not in self._opened and _is_website(source):
                why = f"comes from the website {shown(source.location)}, which has no file to patch"
            elif is_editable and (found := self._file_in(source, page)):
                return found
        raise NotEditable(f"{page.path} {why}.")

    def _file_in(self, source: SourceSettings, page: Page) -> SourceFile | None:
        catalog, names, trials = self._open(source)
        if not (name := names.get(page.path)):
            return None
        # The file behind a link may have more readers than the link has.
        if target := catalog.files.links.get(name):
            raise NotEditable(f"{page.path} is a symbolic link to {target}. Choose that page.")
        try:
            text = catalog.files.read(name).decode()
        except (OSError, UnicodeDecodeError) as error:
            raise NotEditable(f"The file of {page.path} cannot be read: {error}.") from None
        return SourceFile(page, name, catalog, text, *_place(source, catalog.files, name), trials)

    def _open(self, source: SourceSettings) -> tuple[Catalog, dict[str, str], dict[str, bytes]]:
        if source not in self._opened:
            real = self.enter_context(fetch(source, self._cache, reuse=not self._fresh))
            trials: dict[str, bytes] = {}
            files = replace(real, read=lambda name: trials.get(name) or real.read(name))
            catalog = Catalog(source, FilePaths(files, source.mount, ()), kind_of)
            names = {catalog.paths.own(name): name for name in catalog.pages}
            self._opened[source] = catalog, names, trials
        return self._opened[source]


def _is_website(source: SourceSettings) -> bool:
    """Fetching it to find out could mean a crawl of the whole site."""
    if (which := kind(source)) != "git or web":
        return which == "web"
    with TemporaryDirectory() as scratch:
        return not probe.is_repository(source.location, Path(scratch))


def _place(source: SourceSettings, files: SourceFiles, name: str) -> tuple[str, str]:
    if kind(source) != "folder":
        return shown(source.location) + (f" ({source.ref})" if source.ref else ""), name
    folder = Path(source.location).resolve()
    top = folder.parents[files.inside.count("/")] if files.inside else folder
    file = top / name
    # In a checkout, `git apply` silently skips a path that does not start at the top.
    root = next((parent for parent in file.parents if (parent / ".git").exists()), folder)
    return str(root), file.relative_to(root).as_posix()
