"""`docshell ask`."""

import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from docshell.cli.options import ConfigOption, GroupsOption, JsonOption
from store.errors import DocshellError

if TYPE_CHECKING:
    import httpx


def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", show_default=False)],
    path: Annotated[str, typer.Option(help="Answer only from this folder.")] = "/",
    groups: GroupsOption = None,
    as_json: JsonOption = False,
    config_file: ConfigOption = None,
) -> None:
    """Answer one question, with citations."""
    from docshell.cli.client import check, connect
    from docshell.cli.plain_answer import as_text
    from docshell.config.loading import load_config
    from docshell.terminal import write

    # Bytes that are not UTF-8 reach `argv` as lone surrogates, which JSON cannot carry.
    body = {"message": " ".join(question).encode(errors="replace").decode(), "path": path}
    # Whoever can run this owns the site, and so is told why a model failed.
    with connect(load_config(config_file), groups, admin=True) as client:
        if sys.stdout.isatty() and not as_json:
            from docshell.cli.live_answer import show_live

            headers = {"Accept": "text/event-stream"}
            with client.stream("POST", "/query", json=body, headers=headers) as response:
                show_live(_events(check(response)))
            return
        # A pipe cannot take text back, as a fallback model's restart would need.
        reply = check(client.post("/query", json=body)).json()
    write(sys.stdout, json.dumps(reply, indent=2) + "\n" if as_json else as_text(reply))


def _events(response: "httpx.Response") -> Iterator[tuple[str, dict[str, Any]]]:
    """Our server writes an event as one `event:` line and one `data:` line of ASCII."""
    name = ""
    for line in response.iter_lines():
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
        elif field == "data" and name == "error":
            raise DocshellError(json.loads(value)["detail"])
        elif field == "data":
            yield name, json.loads(value)
    if name != "done":
        raise DocshellError("The server closed the connection in mid-answer. Ask again.")
