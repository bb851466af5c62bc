"""The text of a PDF, a section for each page."""

import io
import logging
from dataclasses import replace

from ingest.render.reading.finish import file_title, finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text.languages import detect
from ingest.render.text.placeholders import Anchor
from ingest.values import Unreadable, clean, line


def read(reading: Reading) -> list[UnlinkedPage]:
    try:
        import pypdf
    except ImportError:
        reading.hidden = 'PDF (pip install "docshell[pdf]" reads them)'
        reading.lookups.expires = 0
        return []
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        document = pypdf.PdfReader(io.BytesIO(reading.data))
        pages = [clean(page.extract_text()).replace("\r", "").strip() for page in document.pages]
        title = line(document.metadata.title) if document.metadata else ""
    except pypdf.errors.PyPdfError as error:
        raise Unreadable(f"Not a readable PDF: {error}.") from None
    if not any(pages):
        reading.hidden = "PDF without text"
        return []
    stash = reading.stash
    sections = (
        f"## Page {number}{stash(Anchor(f'page={number}'))}\n\n{stash(text)}"
        for number, text in enumerate(pages, 1)
        if text
    )
    draft = finish("\n\n".join(sections), reading, title or file_title(reading.name))
    return [replace(draft, language=detect("\n".join(pages[:3])))]
