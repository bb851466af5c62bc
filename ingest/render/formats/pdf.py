"""The text of a PDF, a section for each page."""

import io
import logging
from dataclasses import replace

from ingest.render.data import Unreadable, line
from ingest.render.finish import UnlinkedPage, file_title, finish
from ingest.render.languages import detect
from ingest.render.placeholders import Anchor, clean
from ingest.render.reading import Reading


def read(data: bytes, reading: Reading) -> list[UnlinkedPage]:
    try:
        import pypdf
    except ImportError:
        reading.hidden = 'PDF (pip install "docshell[pdf]" reads them)'
        reading.expires = 0
        return []
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        document = pypdf.PdfReader(io.BytesIO(data))
        pages = [clean(page.extract_text()).replace("\r", "").strip() for page in document.pages]
        title = line(document.metadata.title) if document.metadata else ""
    except pypdf.errors.PyPdfError as error:
        raise Unreadable(f"Not a readable PDF: {error}.") from None
    if not any(pages):
        reading.hidden = "PDF without text"
        return []
    hold = reading.hold
    sections = (
        f"## Page {number}{hold(Anchor(f'page={number}'))}\n\n{hold(text)}"
        for number, text in enumerate(pages, 1)
        if text
    )
    draft = finish("\n\n".join(sections), reading, title or file_title(reading.name))
    return [replace(draft, language=detect("\n".join(pages[:3])))]
