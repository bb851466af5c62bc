"""`docshell mount`."""

from pathlib import Path
from typing import Annotated

import typer

from docshell.cli.options import ConfigOption, GroupsOption
from store.errors import DocshellError


def mount(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    groups: GroupsOption = None,
    config_file: ConfigOption = None,
) -> None:
    """Mount the pages that the caller may see as read-only files, until Ctrl-C."""
    from docshell.config.loading import load_config
    from docshell.server.site import open_site

    try:
        from docshell.integrations.mount import DocsFiles, serve_files
    except (ImportError, OSError) as error:
        raise DocshellError(
            f"Cannot load FUSE ({error}). Install docshell[mount] and your system's fuse3 package."
        ) from error

    config, mine = load_config(config_file), set(groups or ())
    top = folder.resolve()
    # Sync would read the mount as more docs, and publish there what only `groups` may see.
    if any(one.is_folder and top.is_relative_to(one.location) for one in config.sources):
        raise DocshellError(f"{folder} is inside the docs' own folder. Mount somewhere else.")
    site = open_site(config)
    with site.following(1, None):
        site.settled.wait()
        site.current()
        make_empty(folder)
        ready = f"Mounted at {folder}. Ctrl-C unmounts."
        files = DocsFiles(lambda: site.view(mine), lambda: typer.echo(ready, err=True))
        serve_files(files, str(top))


def make_empty(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise DocshellError(f"{folder} is not empty. Name a new or empty folder.")
    except OSError as error:
        raise DocshellError(
            f"Cannot use {folder}: {error.strerror}. Name a new or empty folder;"
            f" `fusermount3 -u {folder}` clears a mount that was killed."
        ) from error
