"""`docshell rollback`."""

import logging
from typing import Annotated

import typer

from docshell.cli.commands.sync import notify
from docshell.cli.options import ConfigOption

log = logging.getLogger(__name__)


def rollback(
    revision: Annotated[
        str | None, typer.Argument(help="A retained revision. Default: the one before the head.")
    ] = None,
    config_file: ConfigOption = None,
) -> None:
    """Serve an earlier revision until the source changes. Access is never widened."""
    from docshell.config.loading import load_config
    from ingest.rollback import roll_back
    from store.store import open_store
    from store.writer import Writer

    config = load_config(config_file)
    writer = Writer(open_store(config.store, config.data), config.sync.keep, log.info)
    with writer.locked():
        changes = roll_back(writer, config.fresh(), revision)
    notify(config)
    typer.echo(f"Rolled back to revision {writer.store.head()}: {changes}.")
