"""The command line."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from agent.errors import ChatError
from docshell.cli.options import ConfigOption
from docshell.logs import start_logs
from docshell.process import collect_less_at_first, quick_exit
from store.errors import DocshellError

COMMANDS = (
    *("serve", "sync", "check", "ask", "search", "sh", "export", "mcp", "mount", "slack"),
    *("init", "token", "status", "doctor", "log", "rollback", "gaps", "eval"),
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("docshell"))
        raise typer.Exit


def _root(
    config: ConfigOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Cited answers and a read-only shell over your documentation."""
    if config:
        os.environ["DOCSHELL_CONFIG"] = str(Path(config).absolute())
    start_logs("text")


def command_line() -> typer.Typer:
    # Rich's help pages would double the time that --help takes.
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in COMMANDS:
        module = import_module(f"docshell.cli.commands.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


def main() -> None:
    # NumPy's threads spin when it loads, and no product here is large enough to need them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_less_at_first()
    with quick_exit():
        try:
            command_line()(prog_name="docshell")
        except (DocshellError, ChatError) as error:
            sys.exit(str(error))
        except PermissionError as error:
            fix = "Run as its owner, or from another folder."
            sys.exit(f"No permission for {error.filename}. {fix}")
