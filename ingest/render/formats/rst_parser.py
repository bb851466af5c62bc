"""docutils' parser, with every directive and role captured as written.

docutils keeps its registered directives and roles for the whole process, where they would reach
any other program in it. So nothing is registered: this parser has states of its own instead.
"""

import re
import textwrap
from functools import cache
from types import SimpleNamespace
from typing import Any, ClassVar

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, states
from docutils.parsers.rst.directives import misc
from docutils.statemachine import string2lines

from ingest.render.formats.rst_writer import TAB, Captured, Role
from ingest.render.markdown import directives as sphinx

NATIVE = {"replace": misc.Replace, "unicode": misc.Unicode}


def parse(text: str) -> nodes.document:
    document = utils.new_document("", _settings())
    lines = string2lines(_kept_tabs(text), convert_whitespace=True)
    inliner: Any = states.Inliner()
    inliner.interpreted = _role  # A subclass would lack the patterns that it reads from its class.
    states.RSTStateMachine(STATES, "Body").run(lines, document, inliner=inliner)
    return document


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


def _directive(state: Any, found: re.Match[str], **presets: Any) -> Any:
    return state.run_directive(NATIVE.get(found[1].lower(), Capture), found, found[1], presets)


def _role(written: str, text: str, name: str, _: int) -> tuple[list[nodes.Node], list[Any]]:
    if not name:
        return [nodes.title_reference(written, text)], []
    return [Role(name=name, text=utils.unescape(text, name in ("math", "code")))], []


class Capturing:
    """What each of docutils' states does differently here."""

    directive = _directive
    explicit = SimpleNamespace(
        patterns=states.Body.explicit.patterns,
        constructs=[
            (_directive if method is states.Body.directive else method, pattern)
            for method, pattern in states.Body.explicit.constructs
        ],
    )
    nested_sm_cache: ClassVar[list[Any]] = []

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.nested_sm_kwargs = {"state_classes": STATES, "initial_state": "Body"}


STATES: list[Any] = [type(each.__name__, (Capturing, each), {}) for each in states.state_classes]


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
