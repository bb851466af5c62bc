"""HTML: the main content, without the site around it."""

import re
from collections.abc import Iterator

import lxml.html
from lxml.html import HtmlElement

from ingest.access import markers
from ingest.access.unseen import is_unseen
from ingest.render.markdown import html
from ingest.render.markdown.conditions import resolve_in_template
from ingest.render.markdown.convert import elements
from ingest.render.markdown.elements import VOID
from ingest.render.reading.finish import finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.render.text import front_matter
from ingest.render.text.front_matter import FrontMatter
from ingest.render.text.placeholders import Tag
from ingest.values import decode, word_set

MAIN = ("//main", "//*[@role='main']", "//article", "//*[@id='content' or @id='main']", "//body")
UNSEEN = word_set("script style template noscript nav svg head select dialog footer")
OWN_LINE = html.BLOCKS | html.HEADINGS | {"ul", "ol", "li", "table", "dt"}
SERVER_SIDE = re.compile(
    r"(?si)<\?(?:php|=).*?(?:\?>|\Z)|<!\[CDATA\[(?:(?!<!\[).)*?\]\]>|<%(?:(?!<%).)*?%>"
)
"""The parser would end these at their first ">", and take the rest for text."""
CHROME = re.compile(
    r"(?:^|\s)(?:headerlink|hash-link|anchor-link|breadcrumbs?|sphinxsidebar|toc|linenos?|sr-only"
    r"|navheader|navfooter|table-of-contents"
    r"|navbar|pagination|copybtn|copy-button|skip-link|md-source-file|md-content__button)(?:\s|$)"
)


def metadata(text: str) -> FrontMatter:
    front = front_matter.split(text)
    metas = _parse(front.body).iter("meta")
    tags = ((tag.get("name", ""), tag.get("content", "")) for tag in metas)
    return front_matter.joined(FrontMatter(front.body, markers.of_tags(tags)), front)


def read(reading: Reading) -> list[UnlinkedPage]:
    is_template = len(reading.body) < len(decode(reading.data))  # a built page has no front matter
    body = resolve_in_template(reading.body, reading, False) if is_template else reading.body
    root = _parse(body)
    for node in root.xpath("//body//*[@hidden or @style or @class]"):
        if is_unseen(node.attrib):
            node.drop_tree()
    meta = {"lang": root.get("lang")}
    main = _main(root)
    if main.find(".//h1") is None:
        meta["title"] = root.xpath("string(//h1)").strip() or root.findtext(".//title")
    reading.meta = meta | reading.meta
    text = elements("".join(_content(main, reading, main.tag == "body")), reading)
    return [finish(re.sub(r"(?m)^ (?=\S)| +$", "", text), reading)]


def _parse(text: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    return lxml.html.document_fromstring(SERVER_SIDE.sub("", text).encode() + b"<p>", parser)


def _main(root: HtmlElement) -> HtmlElement:
    for path in MAIN:
        if len(found := root.xpath(path)) == 1:
            main = found[0]
            articles = main.findall(".//article")
            is_titled = len(articles) == 1 and articles[0].find(".//h1") is not None
            return articles[0] if is_titled else main
    return root


def _content(node: HtmlElement, reading: Reading, whole_page: bool) -> Iterator[str]:
    """The children of `node` as text and stashed tags, as the scanner leaves Markdown's HTML."""
    yield _text(node.text)
    for child in node:
        name = child.tag
        outside = whole_page and (
            name == "aside" or (name == "header" and child.find(".//h1") is None)
        )
        if name in UNSEEN or outside or _is_chrome(child):
            pass
        elif name == "pre":
            yield f"\n\n{reading.stash.code(_code(child), _language(child))}\n\n"
        elif name in html.CODE:
            yield reading.stash.span(_code(child))
        elif name not in html.NAMES:
            yield from _content(child, reading, whole_page)
        else:
            attrs = dict(child.attrib)
            block = "\n" * (name in OWN_LINE)
            yield block + reading.stash(Tag(name, attrs, empty=name in VOID))
            if name not in VOID:
                yield block
                yield from _content(child, reading, whole_page)
                yield reading.stash(Tag(name, closes=True))
        yield _text(child.tail)


def _is_chrome(node: HtmlElement) -> bool:
    if node.get("role") in ("navigation", "banner", "contentinfo", "search"):
        return True
    if node.tag == "a" and node.get("href", "").startswith("#"):
        return node.text_content().strip(" \u200b¶#§🔗") == ""
    is_copy = node.tag == "button" and node.get("role") != "tab"
    return is_copy or bool(CHROME.search(node.get("class", "")))


def _text(text: str | None) -> str:
    return re.sub(r"^( ?)(?=#+ |```)", r"\1\\", re.sub(r"\s+", " ", text or ""))


def _code(node: HtmlElement) -> str:
    parts = [node.text or ""]
    for child in node:
        if child.tag == "br":
            parts.append("\n")
        elif child.tag not in UNSEEN and not _is_chrome(child):
            inner = _code(child)
            parts.append(inner + "\n" * (child.tag == "div" and not inner.endswith("\n")))
        parts.append(child.tail or "")
    return "".join(parts)


def _language(pre: HtmlElement) -> str:
    near = [pre, *pre.findall("code"), *list(pre.iterancestors())[:2]]
    found = re.search(
        r"\b(?:language|lang|highlight)-([\w+#]+)", " ".join(n.get("class", "") for n in near)
    )
    return found[1] if found and found[1] != "default" else ""
