"""The formats. A new one is a file in this folder and a row here."""

from ingest.files import extension
from ingest.render.formats import code, html, markdown, notebook, openapi, pdf, rst, text
from ingest.render.formats.office import csv, excel, powerpoint, word
from ingest.render.reading.catalog import Kind
from ingest.render.reading.reading import Format

CODE = Format(code.EXTENSIONS, Kind.CODE, code.read, None)
FORMATS = (
    Format("md mdx markdown", Kind.MARKUP, markdown.read, to_markdown=markdown.markdown),
    Format("rst", Kind.MARKUP, rst.read, rst.metadata, to_markdown=rst.restructured),
    Format("ipynb", Kind.MARKUP, notebook.read, notebook.metadata),
    Format("html htm", Kind.HTML, html.read, html.metadata),
    Format("txt", Kind.TEXT, text.read, text.metadata),
    Format("pdf", Kind.BINARY, pdf.read, None),
    Format("json yaml yml", Kind.DATA, openapi.read, None, to_markdown=openapi.embedded),
    CODE,
)
OFFICE = (
    # The old formats are listed so that a sync can name them. `office.choice` leaves them out.
    Format("docx doc", Kind.BINARY, word.read, None),
    Format("pptx ppt", Kind.BINARY, powerpoint.read, None),
    Format("xlsx xlsm xls", Kind.BINARY, excel.read, None),
    Format("csv", Kind.BINARY, csv.read, None),
)
BY_EXTENSION = {name: each for each in FORMATS + OFFICE for name in each.extensions.split()}


def format_of(name: str) -> Format:
    """A file of no known format is only read where `include` names it, and then as code."""
    return BY_EXTENSION.get(extension(name), CODE)


def kind_of(name: str) -> Kind | None:
    return found.kind if (found := BY_EXTENSION.get(extension(name))) else None


def suffixes(*kinds: Kind) -> tuple[str, ...]:
    """Of the pages that a site may have. Its office files are downloads."""
    formats = (each for each in FORMATS if each.kind in kinds)
    return tuple(f".{name}" for each in formats for name in each.extensions.split())
