"""Jupyter notebooks: Markdown cells, code cells and the text of their outputs."""

import re
from typing import Any

from ingest.render import front_matter
from ingest.render.data import Unreadable, decode, items, line, parse, string, table
from ingest.render.finish import UnlinkedPage, finish
from ingest.render.markdown.convert import markdown
from ingest.render.reading import Reading

COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def read(data: bytes, reading: Reading) -> list[UnlinkedPage]:
    text = decode(data)
    notebook = table(parse(text.strip() or '{"cells": []}', "json"))
    if not isinstance(notebook.get("cells"), list):
        raise Unreadable("Not a notebook in format 4. Open it in Jupyter and save it again.")
    cells = [table(cell) for cell in notebook["cells"]]
    about = table(notebook, "metadata")
    language = line(
        table(about, "language_info").get("name") or table(about, "kernelspec").get("language")
    )
    reading.adopt(front_matter.of(".ipynb", text))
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
            if source.strip() and "remove-input" not in tags:
                parts.append(reading.hold.code(source, language))
            outputs = [] if "remove-output" in tags else items(cell.get("outputs"))
            if shown := "".join(_output(table(output)) for output in outputs).rstrip():
                parts.append(reading.hold.code(COLOUR.sub("", shown), "output"))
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
