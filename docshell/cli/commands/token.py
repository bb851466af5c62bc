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
    revoke: Annotated[
        str | None, typer.Option(metavar="TOKEN", help="End this token, and make none.")
    ] = None,
    config_file: ConfigOption = None,
) -> None:
    """Print a signed bearer token, or revoke one."""
    from docshell.config.loading import load_config
    from docshell.server.discovery import open_tokens
    from fsserver.http.tokens import DAY

    config = load_config(config_file)
    if revoke is None:
        print(open_tokens(config).issue(user, groups or (), admin, days * DAY))
        return

    import asyncio

    from docshell.server.revocation_list import open_revocation_list
    from fsserver.http.addresses import Addresses
    from fsserver.http.revocations import Revocations
    from fsserver.http.tokens import BadToken
    from store.errors import DocshellError

    revoke = revoke.strip().removeprefix("Bearer ")
    resources = Addresses(config.server).resources(config.server.port)
    try:
        caller = open_tokens(config).verify(revoke, resources)
    except BadToken:
        raise DocshellError(
            "Nothing was revoked: the token has expired, is cut short, or is for another site."
        ) from None
    asyncio.run(Revocations(open_revocation_list(config)).revoke(revoke))
    typer.echo(f"Revoked this token of {caller.id}.", err=True)
