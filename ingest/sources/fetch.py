"""One way in to every kind of source."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ingest.settings import SourceSettings
from ingest.sources.files import SourceFiles
from ingest.sources.folder import read_folder
from ingest.sources.listing import clean_root
from ingest.sources.location import kind, shown

__all__ = ["fetch", "shown"]

KEEP_SECONDS = 30 * 24 * 3600


@contextmanager
def fetch(source: SourceSettings, cache: Path, *, reuse: bool = False) -> Iterator[SourceFiles]:
    """The source's files as they are now, readable until the block ends.

    With `reuse`, a repository or website that was fetched before is not asked again.
    Raises DocshellError if the source is missing or unreachable.
    """
    root = clean_root(source.root)
    which = kind(source)
    if which == "folder":
        yield read_folder(source.location, root)
        return
    # GitPython and httpx are slow to import, and a folder needs neither.
    if which == "git":
        from ingest.sources.git import open_repository as open_remote
    else:
        from ingest.sources.web import open_website as open_remote

    # One clone serves every root, and outlasts a token. A site's copies are those that were wanted.
    narrowed = (source.location, root, source.include, source.exclude)
    key = repr((shown(source.location), source.ref) if which == "git" else narrowed)
    folder = cache / f"{which}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    _forget_unused(cache)
    # A singleton is re-entrant: a sync holds all its sources open, and two may share a folder.
    with FileLock(f"{folder}.lock", is_singleton=True), open_remote(source, folder, reuse) as files:
        yield files


def _forget_unused(cache: Path) -> None:
    """A `ref` that moves from tag to tag would otherwise leave a clone behind each time."""
    for folder in [*cache.glob("git-*/"), *cache.glob("web-*/")]:
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEEP_SECONDS:
                shutil.rmtree(folder)
                Path(f"{folder}.lock").unlink(missing_ok=True)
