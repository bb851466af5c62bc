"""Finding a site again after its project folder was moved or copied.

A SOURCE's part of the data folder is named after the SOURCE's full path, which a move changes.
"""

from contextlib import suppress
from pathlib import Path

from docshell.config.data_folder import DataFolder
from store.errors import DocshellError
from store.settings import StoreSettings
from store.store import open_store


def present_location(data: DataFolder, former: str, store: StoreSettings) -> str:
    """Where a SOURCE that was remembered is now."""
    if _is_left_behind(data, former):
        parts = Path(former).parts
        for start in range(1, len(parts) + 1):
            source = data.path.parent.joinpath(*parts[start:]).resolve()
            if source.is_dir() and _moved_from(data, data.site_path(former), source, store):
                return str(source)
    return former


def adopt_moved_site(data: DataFolder, source: str, store: StoreSettings) -> None:
    """Gives a SOURCE that has no site the one that it had before a move."""
    if data.site_path(source).exists() or not Path(source).is_dir():
        return
    for site in sorted(data.path.glob("source-*")):
        if former := _moved_from(data, site, Path(source), store):
            with suppress(FileNotFoundError):  # Another process was first.
                site.rename(data.site_path(source))
            if data.last_source() == former:
                data.remember(source)
            return


def _moved_from(data: DataFolder, site: Path, source: Path, settings: StoreSettings) -> str:
    """The site's former location, if it has left there and most of its pages are in `source`."""
    if not site.is_dir():
        return ""
    try:
        store = open_store(settings, site)
        for synced in store.board.read().sources[:1]:
            former = synced["location"]
            # A shared store says the same of every site, so there the site's name must bear it out.
            is_ours = store.local or site == data.site_path(former)
            # Only the project folder itself may have been renamed on the way.
            is_alike = source.name == Path(former).name or source == data.path.parent.resolve()
            if is_ours and is_alike and _is_left_behind(data, former) and (head := store.head()):
                names = [
                    path[len(synced["mount"]) :].lstrip("/") for path in store.tree(head).pages
                ]
                if 2 * sum((source / name).exists() for name in names) >= len(names):
                    return former
    except DocshellError:
        pass  # A store that cannot be read is no use to adopt.
    return ""


def _is_left_behind(data: DataFolder, location: str) -> bool:
    """Whether the folder is gone, or lies in the project of which ours is a copy."""
    folder, site = Path(location), data.site_path(location)
    if not folder.is_absolute():
        return False
    twins = (each / data.path.name / site.name for each in (folder, *folder.parents))
    return not folder.exists() or any(t.is_dir() and t != site.resolve() for t in twins)
