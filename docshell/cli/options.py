"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[
    Path | None, typer.Option("--config", help="The config file. Default: ./docshell.toml")
]
SourceArgument = Annotated[str | None, typer.Argument(help="A folder, a git URL, or a website.")]
GroupsOption = Annotated[
    list[str] | None,
    typer.Option("--as", metavar="GROUP", help="Act as a member of this group. Repeatable."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
