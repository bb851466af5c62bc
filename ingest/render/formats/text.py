"""Plain text, under a title made from its name."""

from dataclasses import replace

from ingest.render import front_matter
from ingest.render.data import decode
from ingest.render.finish import UnlinkedPage, file_title, finish
from ingest.render.front_matter import FrontMatter
from ingest.render.languages import detect
from ingest.render.markdown import convert
from ingest.render.reading import Reading


def read(data: bytes, reading: Reading) -> list[UnlinkedPage]:
    text = decode(data)
    if text.startswith("# "):
        return convert.read(data, reading)  # as in llms.txt
    front = front_matter.split(text)
    reading.adopt(front if front.unsafe else FrontMatter(text, front.meta))
    return [verbatim(text, file_title(reading.name), reading)]


def verbatim(text: str, title: str, reading: Reading) -> UnlinkedPage:
    body = reading.hold(text.strip("\n")) if text.strip() else ""
    return replace(finish(body, reading, title), language=detect(text))
