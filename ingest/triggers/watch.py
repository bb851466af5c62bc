"""Notices saved files."""

import logging
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import watchfiles

from ingest.sources.listing import UNPRINTABLE, is_skipped

logger = logging.getLogger(__name__)

_TICK_MS = 100
_MAX_PAUSE = 600
# Linux needs a watch for each folder, so we list them, and skip node_modules and links.
# Other systems watch a whole tree at no cost.
_BY_FOLDER = sys.platform == "linux"
# Editors' scratch files, and logs: a server that logs into its docs folder would sync forever.
_NOISE = re.compile(r"(~|\.sw[a-px]|\.log|\.pyc|/nohup\.out|/\.DS_Store|/4913)$|/\.#[^/]*$")


def watch(
    paths: Sequence[Path],
    changed: Callable[[], None],
    stop: threading.Event,
    ignore: Sequence[Path] = (),
) -> None:
    """Call `changed` when a folder's files or a single file change, until `stop` is set.

    It is also called once the watch is in place, for whatever was saved just before.
    A path may be missing, be removed or be replaced. `ignore` is for the data folder.
    """
    pause = 0.25
    while not stop.is_set():
        try:
            _watch_until_replaced(paths, changed, stop, [path.resolve() for path in ignore])
            pause = 0.25
        except FileNotFoundError:
            stop.wait(_TICK_MS / 1000)  # a folder went away while the watch was set up
        except (OSError, RuntimeError) as error:
            # A file name that is not UTF-8 ends one watch. A lack of watches ends them all.
            logger.warning("Cannot watch for edits (%s). Trying again in %g s.", error, pause)
            stop.wait(pause)
            pause = min(2 * pause, _MAX_PAUSE)


def _watch_until_replaced(
    paths: Sequence[Path],
    changed: Callable[[], None],
    stop: threading.Event,
    ignore: Sequence[Path],
) -> None:
    # The system watches inodes, and editors save by renaming a new file over the old one.
    # So single files, and which folder a path names, are polled.
    before = [_identity(path) for path in paths]
    folders = [path.resolve() for path in paths if os.path.isdir(path)]
    watched = _watched(folders, ignore)
    for tick, names in enumerate(_ticks(watched, stop)):
        now = [_identity(path) for path in paths]
        moved = [path for path, old, new in zip(paths, before, now, strict=True) if old != new]
        if any(os.path.isdir(path) or path.resolve() in folders for path in moved):
            return
        if not watched.isdisjoint(names):
            return  # a folder made anew may have its old name and inode number
        if (tick == 0 or any(map(os.path.isdir, names))) and watched != _watched(folders, ignore):
            return
        if tick == 0 or moved or any(_matters(Path(name), folders, ignore) for name in names):
            changed()
        before = now


def _watched(folders: Sequence[Path], ignore: Sequence[Path]) -> set[str]:
    found = set(map(str, folders))
    for top in folders if _BY_FOLDER else ():
        for folder, below, _ in os.walk(top):
            paths = (Path(folder, name) for name in below)
            below[:] = [path.name for path in paths if path not in ignore and _is_read(path, top)]
            if not UNPRINTABLE.search(folder):
                found.add(folder)
    return found


def _ticks(folders: set[str], stop: threading.Event) -> Iterator[set[str]]:
    """The paths that changed in each short while, often none."""
    if not folders:
        while not stop.wait(_TICK_MS / 1000):
            yield set()
        return
    for changes in watchfiles.watch(
        *folders,
        recursive=not _BY_FOLDER,
        watch_filter=None,
        step=25,
        debounce=_TICK_MS,
        rust_timeout=_TICK_MS,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    ):
        yield {name for _, name in changes}


def _matters(path: Path, folders: Sequence[Path], ignore: Sequence[Path]) -> bool:
    if _NOISE.search(path.as_posix()) or any(map(path.is_relative_to, ignore)):
        return False
    return any(
        path == top or _is_read(path if path.is_dir() else path.parent, top)
        for top in folders
        if path.is_relative_to(top)
    )


def _is_read(folder: Path, top: Path) -> bool:
    return not is_skipped("/".join(folder.relative_to(top).parts))


def _identity(path: Path) -> tuple[object, ...]:
    try:
        stat = path.stat()
    except OSError:
        return ()
    if os.path.isdir(path):
        return stat.st_dev, stat.st_ino
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
