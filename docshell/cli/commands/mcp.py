"""`docshell mcp`."""

from typing import Annotated

import typer

from docshell.cli.options import ConfigOption, GroupsOption, SourceArgument
from store.errors import DocshellError


def mcp(
    source: SourceArgument = None,
    groups: GroupsOption = None,
    no_sync: Annotated[bool, typer.Option("--no-sync", help="Serve what is stored.")] = False,
    config_file: ConfigOption = None,
) -> None:
    """Sync the docs and serve them over MCP on stdio."""
    from docshell.config.loading import load_config
    from docshell.server.worker import SyncWorker

    config = load_config(config_file, source)
    worker = None if no_sync else SyncWorker.of(config)
    if worker:
        worker.spawn()

    from docshell.server.site import open_site
    from docshell.server.worker import kept_current
    from fsserver.http.mcp import build_server
    from fsserver.reads import Reads

    site = open_site(config)
    with kept_current(config, site, worker):
        # Long enough to report most wrong sources, and too short for a client to give up.
        site.settled.wait(15)
        if site.failure:
            raise DocshellError(site.failure)
        if site.snapshot:
            config.remember()
        build_server(Reads(site), lambda _: frozenset(groups or ()), config.ui.name).run("stdio")
