"""Markdown of any dialect to plain Markdown.

The dialects' syntaxes do not collide, so all are read in every file, and a docs folder without its
generator's config reads as well as one with it.
"""

import re
from functools import partial

from ingest.access.unseen import is_unseen
from ingest.files import join, upwards
from ingest.render.markdown import (
    components,
    conditions,
    containers,
    crossrefs,
    hidden,
    html,
    icons,
    includes,
    mdx,
    mkdocs,
    prose,
    references,
    shortcodes,
    tables,
    variables,
)
from ingest.render.markdown.elements import VOID, Block, Element, assemble
from ingest.render.markdown.scan import Scanner
from ingest.render.markdown.scope import Scope
from ingest.render.markdown.tags import SHORTCODE, shortcode
from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import BRACE, Badge, Tag

PERCENT_LINE = re.compile(r"(?m)^[ \t>]*+%")
MYST = re.compile(r"```\{|:::\{\w|\)=\n|\{[a-z]+\}`")
MYST_CONFIGS = ("myst.yml", "_toc.yml")


def markdown(text: str, reading: Reading) -> str:
    is_mdx = reading.site.mdx or reading.name.lower().endswith(".mdx")
    scope = Scope(is_mdx, _convert, _is_myst(text, reading))
    text = references.lent(_convert(text, reading, scope), reading)
    text = tables.mended(text.replace(BRACE, "{"), reading)
    return crossrefs.convert(prose.tidy(f"\n\n{text}\n", reading, scope.mdx), reading, scope.mdx)


def elements(text: str, reading: Reading, scope: Scope | None = None) -> str:
    within = scope or Scope(False, _convert)
    render = partial(_render, reading=reading, scope=within)
    text = assemble(text, reading, render, partial(_hides, reading, within))
    return html.settle(icons.spelled(text, reading.problems))


def _is_myst(text: str, reading: Reading) -> bool:
    """It only matters for a line that starts with %, which is a comment there."""
    if reading.site.generator == "sphinx" or not PERCENT_LINE.search(text):
        return reading.site.generator == "sphinx"
    folders = *upwards(reading.name.rpartition("/")[0]), ""
    configs = (join(folder, name) for folder in folders for name in MYST_CONFIGS)
    is_notebook = "jupytext" in reading.meta
    return is_notebook or bool(MYST.search(text)) or any(map(reading.lookups.exists, configs))


def _convert(text: str, reading: Reading, scope: Scope) -> str:
    def expand(part: str) -> str:
        part = includes.expand(containers.convert(part, reading), reading, scope)
        part = mkdocs.expand(part, reading, scope)
        return elements(part, reading, scope) if "\0t" in part else part

    text = variables.in_liquid(text, reading, scope.names)
    # Hidden parts are expanded too and thrown away, or their snippets would be taken for pages.
    text = conditions.resolve(Scanner(text, reading, scope).scan(), reading, discard=expand)
    return expand(hidden.drop(text, reading, discard=expand)).strip("\n")


def _hides(reading: Reading, scope: Scope, tag: Tag) -> bool:
    """Whether it is an element whose content is never shown."""
    if tag.name == "Visibility":
        return tag.attrs.get("for") == "agents"
    is_element = tag.name.lower() in html.NAMES or (scope.mdx and tag.name[0].isupper())
    return is_element and is_unseen(_attributes(Element(tag), reading, scope))


def _render(element: Element, closed: bool, reading: Reading, scope: Scope) -> str | None:
    tag = element.tag
    if tag.name == "{":
        return mdx.expression(element, reading, scope)
    if tag.name[0] == "%":
        return shortcodes.render(element, closed, reading, scope)
    while (parent := element.parent) and parent.attrs is parent.tag.attrs and parent.attrs:
        parent.attrs = _attributes(parent, reading, scope)
    element.attrs = _attributes(element, reading, scope)
    is_html = tag.name in html.NAMES or (
        not scope.mdx and tag.name.isupper() and tag.name.lower() in html.NAMES
    )
    is_html &= tag.name not in scope.imports
    if not closed and not _is_markup(element, is_html, scope):
        return None
    if tag.closes or is_unseen(element.attrs):
        return ""
    if is_html:
        return html.render(element, reading)
    if (text := mdx.snippet(element, reading, scope)) is not None:
        return text
    if not (scope.mdx or tag.name[0].isupper() or "-" in tag.name or tag.name == "center"):
        return None  # XML in prose
    if not element.body and element.in_cell and icons.is_icon(tag.name):
        meaning = icons.meaning(tag.name, element.attrs, True) or element.get("icon", "name")
        return meaning or icons.mark(tag.name)
    result = components.COMPONENTS.get(tag.name, components.unknown)(element, reading)
    if tag.empty and element.lead.startswith("#") and result:
        return reading.stash(Badge(" ".join(reading.stash.words(result).split())))
    return Block(result) if not result.strip() and "\n" in tag.written else result


def _attributes(element: Element, reading: Reading, scope: Scope) -> dict[str, object]:
    attrs = {key: mdx.value(value, reading, scope) for key, value in element.tag.attrs.items()}
    for key in ("href", "src"):
        if isinstance(target := attrs.get(key), str) and "{{" in target:
            attrs[key] = SHORTCODE.sub(_argument, target)
    return attrs


def _argument(found: re.Match[str]) -> str:
    tag = shortcode(found[0], 0)
    return str(tag.attrs.get("0", "")) if tag else ""


def _is_markup(element: Element, is_html: bool, scope: Scope) -> bool:
    """Whether a tag without its partner is a tag at all, and not a <placeholder> in prose."""
    tag = element.tag
    if any(value is not True for value in tag.attrs.values()):
        return is_html or (scope.mdx and tag.name[0].isupper())
    if is_html:
        name = tag.name.lower()
        return (
            tag.closes
            or name in ("br", "hr", "wbr", "div", "details")
            or (
                name not in VOID
                and not element.lead.strip()
                and name in html.BLOCKS - {"address", "header"}
            )
        )
    return scope.mdx and tag.name in components.COMPONENTS and not element.lead.strip()
