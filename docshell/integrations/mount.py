"""A caller's view as a read-only FUSE file system."""

import errno
import itertools
import json
import logging
import os
import stat
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import mfusepy

from fsserver.search.search import search
from fsserver.snapshot.view import View
from store.errors import DocshellError

SEARCH = "/.search"
"""Reading a file in this folder searches for its name. The folder is not listed, because
`rg --hidden` would enter it, read ".ignore" there, and take the hits for rules."""

log = logging.getLogger(__name__)


class DocsFiles(mfusepy.Operations):
    use_ns = True

    def __init__(self, view: Callable[[], View], on_mounted: Callable[[], None]) -> None:
        """`view` gives the current view, and is called for every operation."""
        self.view = view
        self.on_mounted = on_mounted
        self.was_mounted = False
        self.opened: dict[int, bytes] = {}
        """What each open file held when it was opened, so that no reader sees two revisions."""
        self.handles = itertools.count(1)
        # The kernel asks for a receipt's size and then its text, and one search must serve both.
        self.receipt = lru_cache(maxsize=64)(receipt)
        self.seen, self.changed = view(), time.time_ns()

    def current(self) -> View:
        view = self.view()
        if view is not self.seen:
            self.seen, self.changed = view, time.time_ns()
            self.receipt.cache_clear()
        return view

    def content(self, view: View, path: str) -> bytes:
        if path in view.numbers:
            return bytes(view.read(path))
        folder, _, name = path.rpartition("/")
        if folder != SEARCH:
            raise mfusepy.FuseOSError(errno.ENOENT)
        return self.receipt(view, name.replace("%2F", "/"))

    def init(self, path: str) -> None:
        self.was_mounted = True
        self.on_mounted()

    def getattr(self, path: str, fh: Any = None) -> dict[str, int]:
        view = self.current()
        if fh is not None and fh.fh in self.opened:
            mode, size = stat.S_IFREG | 0o444, len(self.opened[fh.fh])
        elif path in view.folders or path == SEARCH:
            mode, size = stat.S_IFDIR | 0o555, 0
        else:
            mode, size = stat.S_IFREG | 0o444, len(self.content(view, path))
        return {
            "st_mode": mode,
            "st_size": size,
            "st_blocks": -(-size // 512),
            "st_nlink": 1,
            "st_uid": os.getuid(),
            "st_gid": os.getgid(),
            **dict.fromkeys(("st_atime", "st_mtime", "st_ctime"), self.changed),
        }

    def readdir(self, path: str, fh: int) -> Iterator[tuple[str, int, int]]:
        view = self.current()
        if path not in view.folders and path != SEARCH:
            raise mfusepy.FuseOSError(errno.ENOENT)
        for name in (".", "..", *view.folders.get(path, ())):
            is_page = f"{path.rstrip('/')}/{name}" in view.numbers
            yield name, stat.S_IFREG if is_page else stat.S_IFDIR, 0

    def open(self, path: str, file: Any) -> int:
        text = self.content(self.current(), path)
        file.fh = next(self.handles)
        # Bypass the kernel's cache, which would mix the revisions that two readers have open.
        file.direct_io = 1
        self.opened[file.fh] = text
        return 0

    def read(self, path: str, size: int, offset: int, file: Any) -> bytes:
        return self.opened[file.fh][offset : offset + size]

    def release(self, path: str, file: Any) -> int:
        del self.opened[file.fh]
        return 0


def receipt(view: View, query: str) -> bytes:
    try:
        found = search(view, query)
        return json.dumps(asdict(found), ensure_ascii=False, indent=2).encode() + b"\n"
    except (DocshellError, UnicodeError) as error:
        log.warning("No search for %r: %s", query, error)
        raise mfusepy.FuseOSError(errno.EINVAL) from error


def serve_files(files: DocsFiles, folder: str) -> None:
    """Blocks until the folder is unmounted, or the process is told to stop."""
    try:
        # Without cached attributes, a file's size is never that of an older revision.
        mfusepy.FUSE(
            files, folder, raw_fi=True, foreground=True, ro=True, fsname="docshell", attr_timeout=0
        )
    except RuntimeError as error:
        # Some versions of libfuse report Ctrl-C as a failure, after they have unmounted.
        if files.was_mounted:
            return
        raise DocshellError(
            f"Cannot mount at {folder}. Check that FUSE is installed and that you may use"
            " /dev/fuse; `docshell export` writes the same files without it."
        ) from error
