"""HTML: the main content, without the site around it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from lxml.html import HtmlElement

from ingest.access import markers
from ingest.render.formats import html_anchors, html_code, html_page, html_widgets
from ingest.render.markdown import html
from ingest.render.markdown.conditions import MAYBE_BUILT, TEMPLATE, resolve_in_template
from ingest.render.markdown.convert import elements
from ingest.render.markdown.elements import VOID
from ingest.render.reading.finish import finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text import front_matter
from ingest.render.text.front_matter import FrontMatter
from ingest.render.text.placeholders import Tag
from ingest.values import decode

OWN_LINE = html.BLOCKS | html.HEADINGS | {"ul", "ol", "li", "table", "dt"}
AS_MARKDOWN = re.compile(r"^ ?(?=#+ )|(?=`)|(?<=\])(?=\()|(?=\*\S)|(?<=\S)(?=\*)|(?=~~)")
"""Before the characters of a text that would be read as markup."""
THEME_TEMPLATE = re.compile(
    r"(?s)\s*(?:\{#.*?#\}\s*)?\{%-?\s*(?:extends|import|from|macro|block)\s"
)


def metadata(text: str) -> FrontMatter:
    front = front_matter.split(text)
    metas = html_page.parse(front.body).iter("meta")
    meta = markers.of_elements(tag.attrib for tag in metas)
    meta.pop("description", None)  # no visitor sees it, and often it is the site's slogan
    return front_matter.joined(FrontMatter(front.body, meta), front)


def read(reading: Reading) -> list[UnlinkedPage]:
    is_template = len(reading.body) < len(decode(reading.data))  # a built page has no front matter
    body = reading.body
    if is_template or not reading.catalog.files.urls:
        body = resolve_in_template(body, reading, False, TEMPLATE if is_template else MAYBE_BUILT)
    root = html_page.parse(body)
    reason = html_page.why_no_page(root, reading.site.relative(reading.name))
    if not is_template and THEME_TEMPLATE.match(reading.body):
        reason = "template"
    if reason:
        reading.hidden = reading.hidden or reason
        return []
    main = _simplified(root, reading)
    if url := reading.catalog.files.urls.get(reading.name):
        _make_links_whole(main, urljoin(url, root.xpath("string(//base/@href)")))
    meta = {"lang": root.get("lang")}
    if main.find(".//h1") is None:
        meta["title"] = html_page.title(root, main)
    reading.meta = meta | reading.meta
    text = elements("".join(_content(main, reading)), reading)
    page = finish(re.sub(r"(?m)^ (?=\S)| +$", "", text), reading)
    real = set(main.xpath("|".join(f".//{tag}/@id" for tag in html.HEADINGS)))
    headings = (each if each.anchor in real else each._replace(anchor="") for each in page.headings)
    return [replace(page, headings=tuple(headings))]


def _simplified(root: HtmlElement, reading: Reading) -> HtmlElement:
    """The page's content, in elements that Markdown has."""
    # What is hidden goes first, so that no later step can take a label or a title from it.
    html_page.drop_unseen(root)
    main = html_page.main_part(root)
    html_anchors.name_headings(main)
    html_widgets.label_tabs(main)
    html_page.drop_chrome(main)
    html_code.unwrap(main)
    html_widgets.spell_formulas(main)
    html_widgets.spell_icons(main, reading.problems)
    html_widgets.label_admonitions(main)
    html_anchors.raise_definitions(main)
    html_anchors.free_headings(main)
    html_anchors.gather_ids(main)
    return main


def _make_links_whole(main: HtmlElement, base: str) -> None:
    """A link to a page that the source does not have still works on the site."""
    for link in main.xpath(".//a[@href][not(starts-with(@href, '#'))]"):
        with suppress(ValueError):
            link.set("href", urljoin(base, link.get("href").strip()))


def _content(node: HtmlElement, reading: Reading) -> Iterator[str]:
    """The children of `node` as text and stashed tags, as the scanner leaves Markdown's HTML."""
    yield _text(node.text)
    for child in node:
        name = child.tag
        if name == "pre":
            if (code := html_code.text(child)).strip():
                yield f"\n\n{reading.stash.code(code, html_code.info(child))}\n\n"
        elif name in html.CODE and child.find(".//pre") is None:
            yield from _span(child, reading)
        elif _is_transparent(child):
            yield from _content(child, reading)
        else:
            block = "\n" * (name in OWN_LINE)
            yield block + reading.stash(Tag(name, dict(child.attrib), empty=name in VOID))
            if name not in VOID:
                yield block
                yield from _content(child, reading)
                yield reading.stash(Tag(name, closes=True))
        yield _text(child.tail) or " " * _touches_another_link(child)


def _touches_another_link(node: HtmlElement) -> bool:
    """Styles set such links apart, as they do a row of buttons."""
    after = node.getnext() if node.tag == "a" else None
    return after is not None and after.tag == "a" and after.get("href") != node.get("href")


def _is_transparent(node: HtmlElement) -> bool:
    """Whether the element adds nothing to what is in it."""
    if node.tag == "span":
        return not html.is_struck(node.attrib)
    is_target = node.tag == "a" and not node.get("href")
    return is_target or node.tag not in html.NAMES or node.tag in html.CODE


def _span(code: HtmlElement, reading: Reading) -> Iterator[str]:
    if any(node.tag in html.STRUCK or html.is_struck(node.attrib) for node in code.iter()):
        yield reading.stash(Tag("code", dict(code.attrib)))
        yield from _content(code, reading)
        yield reading.stash(Tag("code", closes=True))
    else:
        text = html_code.text(code)
        yield " " * text[:1].isspace() + reading.stash.span(text) + " " * text[-1:].isspace()


def _text(text: str | None) -> str:
    return AS_MARKDOWN.sub(r"\g<0>\\", re.sub(r"\s+", " ", text)) if text else ""
