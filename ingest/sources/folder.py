"""A folder on this machine."""

import os
import time
from difflib import get_close_matches
from pathlib import Path

from ingest.files import SourceFiles, under
from ingest.sources.above import with_configs
from ingest.sources.gitignore import Ignore
from ingest.sources.limits import check_size
from ingest.sources.listing import VAULT, Listing, is_skipped
from store.errors import DocshellError

_SECOND = 1_000_000_000


def read_folder(location: str, root: str) -> SourceFiles:
    check_folder(location)
    top = Path(location).resolve()
    listing = Listing(_typed(top), is_vault=any(os.path.isdir(up / VAULT) for up in top.parents))
    try:
        pending = _list(top, "", root, Ignore.above(top), listing)
    except OSError as error:
        raise DocshellError(
            f"Cannot read {error.filename}: {error.strerror}. Check its permissions."
        ) from error
    while pending:
        folder, ignore = pending.pop()
        try:
            pending += _list(top, f"{folder}/", root, ignore, listing)
        except FileNotFoundError:
            pass  # removed since its parent was listed
        except OSError as error:
            listing.unreadable[folder] = error.strerror or str(error)
    files = listing.files(lambda name: _read(f"{top}/{name}"), root)
    try:
        return with_configs(files, top, lambda path: stamp(path.stat(), time.time_ns()), _read)
    except OSError as error:
        raise DocshellError(f"Cannot read {error.filename}: {error.strerror}.") from error


def check_folder(location: str) -> None:
    """Raise the error for a location that is no folder."""
    path = Path(os.path.abspath(location))
    if os.path.isdir(path):
        return
    if os.path.exists(path):
        raise DocshellError(f"{_typed(path)} is a file. Give its folder: {_typed(path.parent)}")
    fix = "Give a folder, a git URL, or the URL of a website."
    if near := _nearest(path):
        fix = f"Did you mean {_typed(near)}?"
    raise DocshellError(f"No docs at {_typed(path)}. {fix}")


def _list(
    top: Path, prefix: str, root: str, ignore: Ignore, listing: Listing
) -> list[tuple[str, Ignore]]:
    """Add one folder's files to the listing, and return the folders in it."""
    with os.scandir(top / prefix) as scan:
        entries = list(scan)
    if any(entry.name == ".gitignore" and entry.is_file() for entry in entries):
        ignore = ignore.entering(top / prefix)
    folders, files = [], []
    for entry in entries:
        name = prefix + entry.name
        if entry.is_dir(follow_symlinks=False):
            listing.notice_vault(name, root)
            ignored = ignore.ignores(f"{entry.path}/")
            if under(root, name):
                # Like the top, the root was asked for by name, even if git ignores it.
                folders.append((name, Ignore() if ignored else ignore))
            elif not (ignored or is_skipped(name, root)) and listing.accepts(name):
                folders.append((name, ignore))
        elif ignore.ignores(entry.path) or not listing.accepts(name):
            continue
        elif entry.is_symlink():
            if not is_skipped(name, root):
                listing.links[name] = os.path.relpath(os.path.realpath(entry.path), top)
        elif entry.is_file():
            files.append(entry.name)
    _add_files(top, prefix, files, listing)
    return folders


def _add_files(top: Path, prefix: str, files: list[str], listing: Listing) -> None:
    """Through the open folder, so that the system need not walk each file's whole path."""
    now, folder = time.time_ns(), os.open(top / prefix, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for file in files:
            try:
                listing.add(prefix + file, stamp(os.stat(file, dir_fd=folder), now))
            except FileNotFoundError:
                continue
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(top / prefix / file)) from None
    finally:
        os.close(folder)


def stamp(stat: os.stat_result, now: int) -> str:
    """Tells an edit even if it restores size and mtime: no program can set the ctime."""
    plain = f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
    # A second write within one tick of the file system's clock leaves the times as they are,
    # so a file this young gets a stamp that no later listing repeats.
    tick = _SECOND // 50 if stat.st_ctime_ns % _SECOND else 2 * _SECOND
    return f"{plain}:{now}" if abs(now - stat.st_ctime_ns) < tick else plain


def _read(path: str) -> bytes:
    if os.path.realpath(path) != path:
        raise OSError("became a link after the folder was listed")
    with open(path, "rb") as file:
        check_size(os.fstat(file.fileno()).st_size)
        return file.read()


def _nearest(path: Path) -> Path | None:
    """The existing folder that `path` is likely a typo for."""
    if os.path.isdir(path):
        return path
    parent = _nearest(path.parent)
    if parent is None:
        return None
    try:
        names = {entry.name.lower(): entry for entry in parent.iterdir() if os.path.isdir(entry)}
    except OSError:
        return None
    near = get_close_matches(path.name.lower(), names, n=1)
    return names[near[0]] if near else None


def _typed(path: Path) -> str:
    """A path as the user would type it here."""
    if not path.is_relative_to(Path.cwd()):
        return str(path)
    return f"./{path.relative_to(Path.cwd())}".removesuffix("/.")
