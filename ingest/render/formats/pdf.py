"""The text and tables of a PDF, a section for each page."""

import io
import logging
import re
from dataclasses import replace
from itertools import groupby
from typing import Any

from ingest.render.formats.pdf_lines import mark_struck
from ingest.render.formats.pdf_tables import TableFinder
from ingest.render.markdown.elements import pipe_table
from ingest.render.reading.finish import file_title, finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text.languages import detect
from ingest.render.text.placeholders import Anchor
from ingest.values import Unreadable, clean, line

NO_EXTRA = 'PDF (pip install "docshell[pdf]" reads them)'
NO_TITLE = re.compile(r"(?i)\(?(?:anonymous|untitled|unspecified)\)?|Microsoft \w+ - .*\.\w{3,4}")
"""What programs write where the author gave none."""
NO_TEXT = "PDF without text"


def read(reading: Reading) -> list[UnlinkedPage]:
    try:
        import pdfplumber
        import pypdf
        from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException
    except ImportError:
        reading.hidden = NO_EXTRA
        reading.lookups.expires = 0
        return []
    for library in "pypdf", "pdfminer":
        logging.getLogger(library).setLevel(logging.ERROR)
    try:
        document = pypdf.PdfReader(io.BytesIO(reading.data))
        title = line(document.metadata.title) if document.metadata else ""
        title = "" if NO_TITLE.fullmatch(title) else title
        pages = [clean(page.extract_text()).replace("\r", "").strip() for page in document.pages]
    except pypdf.errors.PyPdfError as error:
        raise Unreadable(f"Not a readable PDF: {error}.") from None
    if not any(pages):
        reading.hidden = NO_TEXT
        return []
    # pypdf reads running text better, in any direction. Only pdfplumber knows where it stands.
    try:
        with pdfplumber.open(io.BytesIO(reading.data)) as drawn:
            finder, pairs = TableFinder(), zip(drawn.pages, pages, strict=True)
            pages = [_laid_out(page, finder) or text for page, text in pairs]
    except (ValueError, PdfminerException, MalformedPDFException):
        reading.problems.append("Its tables could not be laid out. Export the PDF anew.")
    stash = reading.stash
    sections = (
        f"## Page {number}{stash(Anchor(f'page={number}'))}\n\n{stash(text)}"
        for number, text in enumerate(pages, 1)
        if text
    )
    draft = finish("\n\n".join(sections), reading, title or file_title(reading.name))
    return [replace(draft, language=detect("\n".join(pages[:3])))]


def _laid_out(page: Any, finder: TableFinder) -> str:
    """The text of a page that has a table or struck words, and nothing for any other."""
    is_struck = mark_struck(page)
    blocks = finder.blocks(page)
    page.close()  # It would keep every character of every page.
    if not is_struck and all(isinstance(block, str) for block in blocks):
        return ""
    texts: list[str] = []
    for kind, run in groupby(blocks, type):
        group: list[Any] = list(run)
        texts += ["\n".join(group)] if kind is str else map(pipe_table, group)
    return clean("\n\n".join(texts))
