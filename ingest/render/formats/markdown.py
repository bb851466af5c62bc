"""Markdown and MDX."""

from ingest.render.formats import openapi
from ingest.render.markdown.convert import markdown
from ingest.render.reading.finish import finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.values import line


def read(reading: Reading) -> list[UnlinkedPage]:
    text = markdown(reading.body, reading)
    if "openapi" in reading.meta:
        text += "\n\n" + openapi.embedded(line(reading.meta["openapi"]), reading)
    return [finish(text, reading)]
