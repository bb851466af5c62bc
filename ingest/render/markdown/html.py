"""HTML elements as Markdown."""

import html
import re
from collections.abc import Mapping
from typing import Any

from ingest.render.markdown import icons, tables, variables
from ingest.render.markdown.elements import (
    Block,
    Element,
    destination,
    framed,
    item,
    labelled,
    link,
    tight,
)
from ingest.render.reading.reading import Reading
from ingest.render.text import landmarks
from ingest.render.text.anchors import NO_ANCHOR
from ingest.render.text.placeholders import PREFIX, Anchor
from ingest.values import word_set

BLOCKS = word_set(
    "address article aside body center dd details dialog div dl fieldset figcaption figure footer "
    "form header hgroup html main nav p section"
)
INLINE = word_set(
    "a abbr acronym bdi bdo big button cite col colgroup dfn font ins label mark meta nobr "
    "noscript option output picture q rp rt ruby select small span sub sup time u var wbr input "
    "link source textarea track center embed object"
)
WRAPPED = {"b": "**", "strong": "**", "i": "*", "em": "*"}
STRUCK = frozenset({"del", "s", "strike"})
CODE = frozenset({"code", "kbd", "samp", "tt"})
LABELS = frozenset({"summary", "dt", "legend", "caption"})
MEDIA = frozenset({"iframe", "video", "audio"})
HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
TABLE = frozenset({"table", "thead", "tbody", "tfoot", "tr", "td", "th"})
NAMES = BLOCKS | INLINE | CODE | LABELS | MEDIA | HEADINGS | TABLE | WRAPPED.keys()
NAMES |= STRUCK | {"br", "hr", "img", "ul", "ol", "li", "blockquote"}
NAME_ONLY_MARKDOWN = word_set("docusaurus hugo jekyll mkdocs sphinx vitepress")
"""The generators that give no id to a heading that is written in HTML."""
PLAIN_LINE = re.compile(r"\A(?![#|{]|-{3}|--8|.*(?:\]:|\0[ac])).*[^\s\\}]")
"""A first line after which a mark changes nothing: no heading, row, include, definition or code."""
LINE_OF_TEXT = re.compile(rf"(?m)^({PREFIX}(?:#+ )?)(\S.*)")


def render(element: Element, reading: Reading) -> str:
    name = element.tag.name.lower()
    if name in STRUCK or is_struck(element.attrs):
        element.body = _struck(element.body)
    if name not in HEADINGS and (ids := element.get("id") or element.get("name") * (name == "a")):
        element.body = PLAIN_LINE.sub(lambda line: line[0] + landmarks.point(ids), element.body)
    body = element.body
    if name in ("i", "span", "input") and not body and (icon := _icon(name, element)):
        return icon
    if name in BLOCKS:
        if element.get("id") and re.match(r"#{1,6} ", body):
            first, newline, rest = body.partition("\n")
            body = first + reading.stash(Anchor(element.get("id"))) + newline + rest
        kind = element.get("data-box") or name * (name == "details")
        return framed(kind, body) if kind else Block(body)
    if name in WRAPPED:
        plain = not body or "\n\n" in body or "\0c" in body or body.startswith(WRAPPED[name])
        return body if plain else f"{WRAPPED[name]}{body}{WRAPPED[name]}"
    if name in CODE:
        text = html.unescape(reading.stash.words(body))
        if element.get("class") == "expression" and reading.site.generator == "gitbook":
            return variables.in_gitbook(text, reading)
        if text.startswith("~~") and text.endswith("~~") and text.count("~") == 4 < len(text):
            return f"~~{reading.stash.span(text[2:-2])}~~"
        return body if "](" in body or "\0c" in body else reading.stash.span(text.strip("`"))
    if name in LABELS:
        return labelled(flat(body)) if "\0c" not in body and body[:1] != "#" else Block(body)
    if name in HEADINGS:
        own = element.get("id") or NO_ANCHOR * (reading.site.generator in NAME_ONLY_MARKDOWN)
        anchor = reading.stash(Anchor(own)) if own else ""
        return Block(f"{'#' * int(name[1])} {flat(body)}{anchor}" if body else "")
    if name in TABLE:
        return tables.render(name, element, reading)
    if name in MEDIA:
        source = element.get("src")
        return Block(
            link(element.get("title", "alt") or name.capitalize(), source) if source else body
        )
    return _other(name, element, reading)


def is_struck(attrs: Mapping[str, Any]) -> bool:
    """Whether its style strikes an element out."""
    return any("line-through" in str(attrs.get(key)) for key in ("style", "class", "classname"))


def flat(text: str) -> str:
    return " ".join(text.split())


def image(alt: str, source: str) -> str:
    return f"![{alt}]({destination(source)})" if alt and source and source[:5] != "data:" else alt


def linked(body: str, target: str) -> str:
    """A link cannot span blocks, so of several only the first line gets it."""
    if "\n\n" not in body and body[:1] != "#" and "\0c" not in body:
        return link(flat(body), target)
    first, _, rest = body.partition("\n")
    marks, words = re.findall(r"^(#+ )?(.*)", first)[0]
    return Block(f"{marks}{words if chr(0) + 'c' in words else link(words, target)}\n{rest}")


def _other(name: str, element: Element, reading: Reading) -> str:
    body = element.body
    match name:
        case "a" if target := element.get("href"):
            return linked(body, target)
        case "a" | "span" if not body and element.get("id", "name"):
            return reading.stash(Anchor(element.get("id", "name")))
        case "abbr" | "dfn" | "acronym" if element.get("title") and body:
            return f"{body} ({element.get('title')})"
        case "img":
            return image(element.get("alt"), element.get("src")) or _icon(name, element)
        case "br":
            return " " if element.in_cell or element.lead.startswith("#") else "\0n"
        case "hr":
            return Block("---")
        case "ul" | "ol":
            return tight(body)
        case "li":
            ordered = element.parent and element.parent.tag.name == "ol"
            start = element.parent.get("start") if element.parent else ""
            skipped = int(start) - 1 if start.isdecimal() and len(start) < 9 else 0
            marker = f"{skipped + element.number()}. " if ordered else "- "
            return item(marker, body) if body else ""
        case "blockquote":
            return Block("> " + body.replace("\n", "\n> "))
        case "sup" if body:
            return f"^{body}" if re.fullmatch(r"[-+−]?[\d.]+|[a-z]", body) else body
        case "button" | "option" | "label":
            return f"{body} " if body else ""
    return body


def _icon(name: str, element: Element) -> str:
    meaning = icons.meaning(name, element.attrs, element.in_cell)
    around = element.parent.tag.name.lower() if element.parent else ""
    if meaning or not element.in_cell or around not in {"", "td", "th", "span", *BLOCKS}:
        return meaning
    return icons.unnamed(name, element.attrs)


def _struck(body: str) -> str:
    """Markdown's marks end with the paragraph, and cannot reach into a code block."""

    def strike(line: re.Match[str]) -> str:
        lead, words = line.groups()
        if "\0c" in words:
            return f"{lead}(struck out) {words}"
        # The cells of a table keep their marks and pipes outside the strokes.
        parts = re.split(r"(\0[GR]|\0D\d+x\d+:|(?:^| )\|(?: |$))", words.replace("~~", ""))
        parts[::2] = [f"~~{part.strip()}~~" if part.strip(" -") else part for part in parts[::2]]
        return lead + "".join(parts)

    return LINE_OF_TEXT.sub(strike, body)


def settle(text: str) -> str:
    """Spell out line breaks, and the marks of cells that stood in no table."""
    if "\0n" in text:
        text = re.sub(r"\0n(?:[ \t]*+\0n)*+([ \t]*+\n)?", lambda run: run[1] or run[0], text)
        text = re.sub(r"(?m)^([ \t>]*+(?:[-*+] |\d+\. )?)(.*\0n.*)", _broken, text)
    return tables.without_marks(text)


def _broken(found: re.Match[str]) -> str:
    margin = re.sub(r"[^>\t]", " ", found[1])
    return found[1] + re.sub(r"\0n[ \t]*", "\n" + margin, found[2])
