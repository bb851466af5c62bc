"""An answer as plain text, for a pipe."""

from collections.abc import Iterator
from typing import Any

from docshell.terminal import inert


def as_text(reply: dict[str, Any]) -> str:
    return inert("\n".join([reply["answer"], *footer(reply)])) + "\n"


def footer(reply: dict[str, Any]) -> Iterator[str]:
    if reply["unsupported"]:
        yield "\nThe docs do not support the parts marked ⚠. Do not rely on them."
    if reply["citations"]:
        yield "\nSources:"
    for citation in reply["citations"]:
        url = "" if citation["url"].startswith("/") else f"  {citation['url']}"
        yield f"  {citation['file']}:{citation['lines']}{url}"
    if removed := reply["citations_removed"]:
        yield f"\nCitations removed because they could not be verified: {removed}"
