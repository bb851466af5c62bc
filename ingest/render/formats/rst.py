"""reStructuredText, parsed by docutils.

Every directive and role is captured as written and handed to the code that MyST also uses, so
docutils itself never opens a file or a URL.
"""

import re
import textwrap
from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives, roles, states
from docutils.statemachine import string2lines

from ingest.access import markers
from ingest.render.formats.rst_writer import TAB, Captured, MarkdownWriter, Role
from ingest.render.markdown import directives as sphinx
from ingest.render.markdown.conditions import resolve_in_template
from ingest.render.markdown.excerpts import excerpt
from ingest.render.reading.finish import finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text import front_matter
from ingest.render.text.front_matter import FrontMatter

DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::(?=\s|$)")
ROLE = re.compile(r":([\w.+-]+(?::[\w.+-]+){0,3}):`|`:([\w:.+-]+):")
INCLUDE = re.compile(r"^\.\. include:: *(\S.*)\n((?:[ \t]+:.*\n)*)", re.MULTILINE)
FIELDS = re.compile(
    r"((?:\s*+\.\.(?: (?![\w:-]+::).*+)?\n(?:\n*+ .*+\n)*+)*+)"  # comments and labels above them
    r"((?:\s*+:[\w -]+:(?: .*)?(?:\n|\Z)(?: .*\n)*+)++)"
)
NATIVE = frozenset({"replace", "unicode"})


class Capture(Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        first, _, rest = self.block_text.partition("\n")
        argument = first.partition("::")[2]
        content = textwrap.dedent(rest).replace(TAB, "\t") + "\n"
        # An argument may go on over the next lines, up to the options or a blank line.
        more = re.match(r"(?:(?!:[\w-]+:(?:\s|$))[^\n]+\n)*", content)[0]  # type: ignore[index]
        if argument.strip() and self.name.lower() not in sphinx.CODE | sphinx.VERSIONS.keys():
            argument, content = f"{argument}\n{more}", content[len(more) :]
        directive = sphinx.parse(self.name, argument, content)
        if isinstance(self.state, states.SubstitutionDef):
            return [nodes.Text(directive.options.get("alt", ""))]
        return [Captured(directive=directive)]


def metadata(text: str) -> FrontMatter:
    """The field list that opens a file, and any front matter above it."""
    front = front_matter.split(text)
    if not (found := FIELDS.match(front.body)):
        return front
    pairs = re.findall(r"(?m)^ *:([\w -]+):(.*(?:\n +[^ :].*)*)", found[2])
    meta = {key.lower(): value.strip() for key, value in pairs}
    meta |= {key: "true" for key in markers.WHEN_TRUE if meta.get(key) == ""}  # as in `:nosearch:`
    return front_matter.joined(FrontMatter(f"{found[1]}\n{front.body[found.end() :]}", meta), front)


def read(reading: Reading) -> list[UnlinkedPage]:
    return [finish(restructured(reading.body, reading), reading)]


def restructured(text: str, reading: Reading) -> str:
    writer = MarkdownWriter(reading, _parse)
    if reading.site.prolog.strip():
        writer.learn(_parse(reading.site.prolog))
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


def _parse(text: str) -> nodes.document:
    for name in set(DIRECTIVE.findall(text)):
        if name.lower() not in NATIVE:
            directives.register_directive(name.lower(), Capture)
    for before, after in set(ROLE.findall(text)):
        roles.register_local_role(before or after, _role)  # type: ignore[arg-type]
    document = utils.new_document("", _settings())
    lines = string2lines(_kept_tabs(text), convert_whitespace=True)
    states.RSTStateMachine(states.state_classes, "Body").run(lines, document)
    return document


def _role(name: str, written: str, text: str, *_: Any, **__: Any) -> tuple[list[Role], list[Any]]:
    return [Role(name=name, text=utils.unescape(text, name in ("math", "code")))], []


def _kept_tabs(text: str) -> str:
    """docutils turns tabs into spaces. Past a line's indentation they may be code, so hide them."""
    return re.sub(r"(?m)^( +|\t)(.*)", lambda line: line[1] + line[2].replace("\t", TAB), text)


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = 10**9
    return settings
