"""reStructuredText, parsed by docutils.

Every directive and role is captured as written and handed to the code that MyST also uses, so
docutils itself never opens a file or a URL.
"""

import re
import textwrap

from ingest.access import markers
from ingest.render.formats.rst_parser import parse
from ingest.render.formats.rst_writer import MarkdownWriter
from ingest.render.markdown import directives as sphinx
from ingest.render.markdown.conditions import resolve_in_template
from ingest.render.markdown.excerpts import excerpt
from ingest.render.reading.finish import finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text import front_matter
from ingest.render.text.front_matter import FrontMatter

INCLUDE = re.compile(r"^\.\. include:: *(\S.*)\n((?:[ \t]+:.*\n)*)", re.MULTILINE)
TITLE = re.compile(r"(?m)^.*\w.*\n([=#*~^-])\1*+ *\n")
FIELDS = re.compile(
    r"((?:\s*+\.\.(?: (?![\w:-]+::).*+)?\n(?:\n*+ .*+\n)*+)*+)"  # comments and labels above them
    r"((?:\s*+:[\w -]+:(?: .*)?(?:\n|\Z)(?: .*\n)*+)++)"
)


def metadata(text: str) -> FrontMatter:
    """The field list that opens a file, and any front matter above it."""
    front = front_matter.split(text)
    body, meta = front.body, {}
    if found := FIELDS.match(body):
        body, meta = f"{found[1]}\n{body[found.end() :]}", _fields(found[2])
    # Docutils and Pelican have them under the title. Those are shown, so only markers are taken.
    if (title := TITLE.search(body, 0, 2000)) and (found := FIELDS.match(body, title.end())):
        stated = markers.of_tags(_fields(found[2]).items())
        meta = (stated if markers.restricts(stated) else {}) | meta
    return front_matter.joined(FrontMatter(body, meta), front)


def _fields(text: str) -> dict[str, str]:
    pairs = re.findall(r"(?m)^ *:([\w -]+):(.*(?:\n +[^ :].*)*)", text)
    meta = {key.lower(): value.strip() for key, value in pairs}
    return meta | {key: "true" for key in markers.WHEN_TRUE if meta.get(key) == ""}  # `:nosearch:`


def read(reading: Reading) -> list[UnlinkedPage]:
    return [finish(restructured(reading.body, reading), reading)]


def restructured(text: str, reading: Reading) -> str:
    writer = MarkdownWriter(reading, parse)
    if reading.site.prolog.strip():
        writer.learn(parse(reading.site.prolog))
    return writer.document(resolve_in_template(_inlined(text + "\n", reading), reading, True))


def _inlined(text: str, reading: Reading) -> str:
    """Plain includes go in before parsing, since they share heading levels and link targets."""

    def replace(found: re.Match[str]) -> str:
        options = sphinx.parse("include", found[1], textwrap.dedent(found[2])).options
        if options.keys() & {"literal", "code", "parser"} or found[1].strip().endswith(".md"):
            return found[0]
        if not (file := excerpt(found[1].strip(), options, reading, snippet=True)):
            return ""
        with reading.inside(file.name):
            return _inlined(file.text + "\n\n", reading)

    return INCLUDE.sub(replace, text)
