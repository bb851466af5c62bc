"""One way in to every kind of source."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock

from ingest.files import SourceFiles
from ingest.settings import SourceSettings
from ingest.sources import probe
from ingest.sources.folder import read_folder
from ingest.sources.listing import clean_root
from ingest.sources.location import kind, shown
from ingest.sources.visit import MANIFEST
from ingest.sources.web import open_website

__all__ = ["fetch", "shown"]

KEEP_SECONDS = 30 * 24 * 3600


@contextmanager
def fetch(
    source: SourceSettings, cache: Path, *, reuse: bool = False, stored: Collection[str] = ()
) -> Iterator[SourceFiles]:
    """The source's files as they are now, readable until the block ends.

    With `reuse`, a repository or website that was fetched before is not asked again. `stored` has
    the addresses of the pages in the store.
    Raises DocshellError if the source is missing or unreachable.
    """
    root = clean_root(source.root)
    which = kind(source)
    if which == "folder":
        yield read_folder(source.location, root)
        return
    if which == "git or web":
        which = "git" if _is_repository(source, cache) else "web"
    open_remote: Callable[..., AbstractContextManager[SourceFiles]]
    open_remote = partial(open_website, stored=stored)
    if which == "git":
        # GitPython cannot be imported without the git program, which no other source needs.
        from ingest.sources import git

        open_remote = git.open_repository

    folder = _folder(source, which, cache)
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    _forget_unused(cache)
    # A singleton is re-entrant: a sync keeps all its sources open, and two may share a folder.
    with FileLock(f"{folder}.lock", is_singleton=True), open_remote(source, folder, reuse) as files:
        yield files


def _folder(source: SourceSettings, which: str, cache: Path) -> Path:
    # A clone has the whole repository, whatever the root or the credentials. A website's folder
    # has only the pages that root, include and exclude let through.
    narrowed = (source.location, clean_root(source.root), source.include, source.exclude)
    key = repr((shown(source.location), source.ref) if which == "git" else narrowed)
    return cache / f"{which}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"


def _is_repository(source: SourceSettings, cache: Path) -> bool:
    """What has been read once stays what it was, even while its host is down."""
    if any(_folder(source, "git", cache).glob("objects/pack/*.pack")):
        return True
    if (_folder(source, "web", cache) / MANIFEST).exists():
        return False
    with tempfile.TemporaryDirectory() as scratch:
        return probe.is_repository(source.location, Path(scratch))


def _forget_unused(cache: Path) -> None:
    """A `ref` that moves from tag to tag would otherwise leave a clone behind each time."""
    for folder in [*cache.glob("git-*/"), *cache.glob("web-*/")]:
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEEP_SECONDS:
                shutil.rmtree(folder)
                Path(f"{folder}.lock").unlink(missing_ok=True)
