"""Plain text, under a title made from its name."""

from dataclasses import replace

from ingest.render.formats import markdown
from ingest.render.reading.finish import file_title, finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text import front_matter
from ingest.render.text.front_matter import FrontMatter
from ingest.render.text.languages import detect
from ingest.values import decode


def metadata(text: str) -> FrontMatter:
    """Lines of dashes are common in plain text, so only a doubt about its readers is a problem."""
    front = front_matter.split(text)
    return front if front.unsafe else replace(front, problem="")


def read(reading: Reading) -> list[UnlinkedPage]:
    text = decode(reading.data)
    if text.startswith("# "):
        return markdown.read(reading)  # as in llms.txt
    body = reading.stash(text.strip("\n")) if text.strip() else ""
    return [replace(finish(body, reading, file_title(reading.name)), language=detect(text))]
