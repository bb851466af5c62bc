"""`docshell sh`."""

import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

import typer

from docshell.cli.options import ConfigOption, GroupsOption


def sh(
    command: Annotated[str | None, typer.Option("-c", help="Run this and exit.")] = None,
    groups: GroupsOption = None,
    config_file: ConfigOption = None,
) -> None:
    """The read-only shell over the docs, once or interactive."""
    from docshell.cli.client import check, connect
    from docshell.config.loading import load_config

    with connect(load_config(config_file), groups, chat=False) as client:

        def run(line: str) -> dict[str, Any]:
            return check(client.post("/exec", json={"command": line})).json()

        if command is None and sys.stdin.isatty():
            status = _converse(run)
        else:
            status = _show(run(sys.stdin.read() if command is None else command))
    raise typer.Exit(status)


def _show(result: dict[str, Any]) -> int:
    from docshell.terminal import write

    write(sys.stdout, result["stdout"])
    write(sys.stderr, result["stderr"])
    return result["exit_code"]


def _converse(run: Callable[[str], dict[str, Any]]) -> int:
    """Each call starts afresh on the server, so the folder is kept here."""
    from docshell.terminal import inert

    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` editing and history)
    folder, status = "/", 0
    while True:
        try:
            line = input(f"docs:{inert(folder)}$ ").strip()
            if line == "exit":
                return status
            result = run(
                f"cd {shlex.quote(folder)}\n{line}\n_s=$?; printf '\\1%s' \"$PWD\"; exit $_s"
            )
        except EOFError:
            print()
            return status
        except KeyboardInterrupt:
            print()
            continue
        output, mark, after = result["stdout"].rpartition("\1")
        if mark and after.startswith("/"):
            result["stdout"], folder = output, after
        status = _show(result)
