"""`docshell export`."""

from pathlib import Path
from typing import Annotated

import typer

from docshell.cli.options import ConfigOption, GroupsOption
from store.errors import DocshellError


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    groups: GroupsOption = None,
    config_file: ConfigOption = None,
) -> None:
    """Write the pages that the caller may see as files."""
    from docshell.cli.client import check, connect
    from docshell.config.loading import load_config
    from docshell.server.site import open_site
    from fsserver.snapshot.view import View

    # Files already there might be the source itself, or pages exported for a wider group.
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DocshellError(f"{folder} is not an empty folder. Name a new one.")
    config = load_config(config_file)
    snapshot = open_site(config).reload()
    if snapshot:
        view = View(snapshot, set(groups or ()))
        texts = {path: bytes(view.read(path)) for path in view.numbers}
    else:
        # During the first sync only the running server has the pages.
        with connect(config, groups, chat=False) as client:
            paths = [page["file"] for page in check(client.get("/pages")).json()["pages"]]
            pages = (check(client.get("/page", params={"path": path})).json() for path in paths)
            texts = {page["file"]: page["text"].encode() for page in pages}
    folder.mkdir(parents=True, exist_ok=True)
    top = folder.resolve()
    for path, text in texts.items():
        file = (top / path.lstrip("/")).resolve()
        if not file.is_relative_to(top):
            raise DocshellError(f"The page {path!r} has no place under {folder}. Rename it.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text)
    typer.echo(f"Wrote {len(texts):,} pages to {folder}", err=True)
