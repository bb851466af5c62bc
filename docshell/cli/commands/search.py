"""`docshell search`."""

import sys
import textwrap
from typing import Annotated

import typer

from docshell.cli.options import ConfigOption, GroupsOption, JsonOption


def search(
    query: str,
    path: Annotated[str, typer.Option(help="Search only under this path.")] = "/",
    k: Annotated[int, typer.Option("-k", help="How many passages.")] = 8,
    groups: GroupsOption = None,
    as_json: JsonOption = False,
    config_file: ConfigOption = None,
) -> None:
    """Print the passages that best match a query."""
    from docshell.cli.client import check, connect
    from docshell.config.loading import load_config
    from docshell.terminal import write

    with connect(load_config(config_file), groups, chat=False) as client:
        reply = check(client.post("/search", json={"query": query, "path": path, "k": k}))
    if as_json:
        write(sys.stdout, reply.text + "\n")
        return
    receipt = reply.json()
    for hit in receipt["results"]:
        header = hit["header"]["content"] if hit["header"] else ""
        content = textwrap.indent(header + hit["content"].strip("\n"), "    ")
        trail = " > ".join(hit["trail"])
        heading = f"{hit['file']}:{hit['lines']}  {trail}  ({hit['score']:.2f})"
        write(sys.stdout, f"{heading}\n{content}\n\n")
    if receipt["notice"]:
        write(sys.stderr, receipt["notice"] + "\n")
    if not receipt["results"]:
        write(sys.stderr, "No passage matches.\n")
