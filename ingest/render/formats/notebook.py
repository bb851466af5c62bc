"""Jupyter notebooks: Markdown cells, code cells and the text of their outputs."""

import re
from typing import Any

from ingest.access import markers
from ingest.access.unseen import hidden_in_cell
from ingest.render.markdown.convert import markdown
from ingest.render.reading.finish import finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text import front_matter
from ingest.render.text.front_matter import FrontMatter
from ingest.values import Unreadable, items, line, lowered, parse, string, table

COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def metadata(text: str) -> FrontMatter:
    """The notebook's own, and the front matter in its first cell. The body is still its JSON."""
    notebook = table(parse(text.strip() or "{}", "json"))
    sources = [
        "" if cell.get("cell_type") == "code" else _text(cell.get("source"))
        for cell in map(table, items(notebook.get("cells")))
    ]
    first = front_matter.split(sources[0] if sources else "")
    # Front matter that slipped down, as under a cell of imports, still restricts the page.
    later = (front_matter.split(each) for each in sources[1:] if each.startswith(("---", "+++")))
    front = next((each for each in later if each.unsafe or markers.restricts(each.meta)), first)
    front = FrontMatter("", first.meta | front.meta, front.problem, first.unsafe or front.unsafe)
    return front_matter.joined(FrontMatter(text, lowered(notebook.get("metadata"))), front)


def read(reading: Reading) -> list[UnlinkedPage]:
    notebook = table(parse(reading.body.strip() or '{"cells": []}', "json"))
    if not isinstance(notebook.get("cells"), list):
        raise Unreadable("Not a notebook in format 4. Open it in Jupyter and save it again.")
    cells = [table(cell) for cell in notebook["cells"]]
    about = table(notebook, "metadata")
    language = line(
        table(about, "language_info").get("name") or table(about, "kernelspec").get("language")
    )
    if cells and cells[0].get("cell_type") != "code":
        cells[0] = cells[0] | {"source": front_matter.split(_text(cells[0].get("source"))).body}
    parts = []
    for cell in cells:
        tags = {line(tag).replace("_", "-") for tag in items(table(cell, "metadata").get("tags"))}
        source = _text(cell.get("source"))
        if "remove-cell" in tags or table(cell, "metadata").get("nbsphinx") == "hidden":
            continue
        if cell.get("cell_type") == "markdown":
            parts.append(markdown(source, reading))
        elif cell.get("cell_type") == "code":
            no_code, no_output = hidden_in_cell(source, "", table(reading.meta, "execute"))
            if source.strip() and not (no_code or "remove-input" in tags):
                parts.append(reading.stash.code(source, language))
            outputs = [] if no_output or "remove-output" in tags else items(cell.get("outputs"))
            if shown := "".join(_output(table(output)) for output in outputs).rstrip():
                parts.append(reading.stash.code(COLOUR.sub("", shown), "output"))
    return [finish("\n\n".join(parts), reading)]


def _text(value: Any) -> str:
    return "".join(map(string, items(value))).replace("\r\n", "\n")


def _output(output: dict[str, Any]) -> str:
    if output.get("output_type") == "error":
        return f"{string(output.get('ename'))}: {string(output.get('evalue'))}\n"
    data = table(output, "data")
    if any(kind.startswith("image/") for kind in data):
        return ""  # its text is only "<Figure size 640x480>"
    text = _text(output.get("text") or data.get("text/plain"))
    return text if text.endswith("\n") or not text else text + "\n"
