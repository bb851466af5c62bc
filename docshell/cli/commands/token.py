"""`docshell token`."""

from typing import Annotated

import typer

from docshell.cli.options import ConfigOption


def token(
    groups: Annotated[
        list[str] | None, typer.Option("--group", help="A group to grant. Repeatable.")
    ] = None,
    user: Annotated[str | None, typer.Option(help="Who owns its conversations.")] = None,
    admin: Annotated[bool, typer.Option("--admin", help="Allow the admin routes.")] = False,
    days: Annotated[float, typer.Option(min=0, max=3650, help="How long it is valid.")] = 30,
    config_file: ConfigOption = None,
) -> None:
    """Print a signed bearer token."""
    from docshell.config.loading import load_config
    from fsserver.http.tokens import DAY, Tokens

    print(Tokens(load_config(config_file).secret).issue(user, groups or (), admin, days * DAY))
