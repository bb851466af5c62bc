"""PowerPoint: a section for each slide that an audience sees. Notes and comments are not read."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ingest.render.formats.office.package import local_name, opened
from ingest.render.formats.office.writing import (
    Part,
    Tables,
    Title,
    linked,
    literal,
    page,
    paragraph,
)
from ingest.render.reading.finish import file_title
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.values import falsy, truthy

RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MARGINS = ("dt", "ftr", "hdr", "sldNum")
"""The placeholders that repeat on every slide."""
LISTS = ("body", "obj")


def read(reading: Reading) -> list[UnlinkedPage]:
    import pptx

    parts: list[Part] = []
    tables = Tables()
    with opened(reading.data, "PowerPoint") as file:
        deck = pptx.Presentation(file)
        for number, slide in enumerate(deck.slides, 1):
            if not falsy(slide.element.get("show")):
                shapes = [shape for shape in slide.shapes if not _is_off_slide(shape, deck)]
                parts += _slide(number, list(_visible(shapes)), tables)
    return page(parts, reading, file_title(reading.name))


def _slide(number: int, shapes: list[Any], tables: Tables) -> list[Part]:
    title, body = "", []
    for shape in shapes:
        role = _role(shape)
        if role in ("title", "ctrTitle") and not title:
            title = _words(shape.element, shape.part)
        elif getattr(shape, "has_table", False):
            body.append(_table(shape, tables))
        elif (diagram := shape.element.find(".//{*}relIds")) is not None:
            body.append(_diagram(shape.part.related_part(diagram.get(f"{RELATION}dm"))))
        elif role not in MARGINS:
            lines = (_line(each, shape.part, role) for each in shape.element.iterfind(".//{*}p"))
            body.append("\n".join(filter(None, lines)))
    return [Title(1, title or f"Slide {number}"), *body] if title or any(body) else []


def _is_off_slide(shape: Any, deck: Any) -> bool:
    left, top, width, height = shape.left, shape.top, shape.width, shape.height
    if None in (left, top, width, height, deck.slide_width, deck.slide_height):
        return False
    is_beyond = left >= deck.slide_width or top >= deck.slide_height
    return is_beyond or left + width < 0 or top + height < 0


def _visible(shapes: Any) -> Iterator[Any]:
    for shape in shapes:
        properties = shape.element.find("*/{*}cNvPr")
        if properties is None or not truthy(properties.get("hidden")):
            yield from _visible(shape.shapes) if hasattr(shape, "shapes") else [shape]


def _role(shape: Any) -> str:
    placeholder = shape.element.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else placeholder.get("type", "obj")


def _line(node: Any, part: Any, role: str) -> str:
    if not (text := paragraph(_runs(node, part)).strip()):
        return ""
    has_bullet = any(node.find(f"*/{{*}}{name}") is not None for name in ("buChar", "buAutoNum"))
    if has_bullet or (role in LISTS and node.find("*/{*}buNone") is None):
        depth = min(int(node.xpath("string(*/@lvl)") or 0), 8)
        return "  " * depth + "- " + " ".join(text.split())
    return text


def _runs(node: Any, part: Any) -> str:
    def look(run: Any) -> tuple[str | None, bool]:
        link = run.find("*/{*}hlinkClick")
        relation = None if link is None else part.rels.get(link.get(f"{RELATION}id"))
        is_struck = run.xpath("string(*/@strike)") in ("sngStrike", "dblStrike")
        return relation and relation.target_ref, is_struck

    texts = []
    for (address, is_struck), runs in groupby(node, look):
        words = ("\n" if local_name(run) == "br" else run.findtext("{*}t", "") for run in runs)
        text = literal("".join(words))
        texts.append(linked(f"~~{text}~~" if is_struck and text.strip() else text, address))
    return "".join(texts)


def _words(node: Any, part: Any) -> str:
    return " ".join(" ".join(_runs(each, part) for each in node.iterfind(".//{*}p")).split())


def _table(shape: Any, tables: Tables) -> str:
    """A merged cell's text stands in each of its places. Those that it covers keep old text."""
    rows: list[list[str]] = []
    for row in shape.element.iterfind(".//{*}tr"):
        cells: list[str] = []
        for cell in row.iterfind("{*}tc"):
            if truthy(cell.get("hMerge")):
                cells.append(cells[-1])
            elif truthy(cell.get("vMerge")):
                cells.append(rows[-1][len(cells)])
            else:
                cells.append(_words(cell, shape.part))
        rows.append(cells)
    return tables.table(rows)


def _diagram(part: Any) -> str:
    """The labels of a SmartArt graphic."""
    from pptx.oxml import parse_xml

    labels = (_words(point, part) for point in parse_xml(part.blob).iterfind(".//{*}pt"))
    return "\n".join(f"- {label}" for label in labels if label)
