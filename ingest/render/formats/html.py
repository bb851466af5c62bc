"""HTML: the main content, without the site around it."""

import re
from collections.abc import Iterator

import lxml.html
from lxml.html import HtmlElement

from ingest.render import front_matter
from ingest.render.data import decode, word_set
from ingest.render.finish import UnlinkedPage, finish
from ingest.render.front_matter import FrontMatter
from ingest.render.markdown import html
from ingest.render.markdown.convert import elements
from ingest.render.markdown.elements import VOID, Element
from ingest.render.placeholders import Tag
from ingest.render.reading import Reading

MAIN = ("//main", "//*[@role='main']", "//article", "//*[@id='content' or @id='main']", "//body")
UNSEEN = word_set("script style template noscript nav svg head select dialog footer")
CHROME = re.compile(
    r"(?:^|\s)(?:headerlink|hash-link|anchor-link|breadcrumbs?|sphinxsidebar|toc|linenos?|sr-only"
    r"|navheader|navfooter|table-of-contents"
    r"|navbar|pagination|copybtn|copy-button|skip-link|md-source-file|md-content__button)(?:\s|$)"
)


def read(data: bytes, reading: Reading) -> list[UnlinkedPage]:
    front = front_matter.of(".html", decode(data))
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = lxml.html.document_fromstring(front.body.encode() + b"<p>", parser)
    for node in root.xpath("//body//*[@hidden or @style or @class]"):
        if _unseen(node):
            node.drop_tree()
    meta = {"lang": root.get("lang")}
    main = _main(root)
    if main.find(".//h1") is None:
        meta["title"] = root.xpath("string(//h1)").strip() or root.findtext(".//title")
    reading.adopt(FrontMatter("", meta | front.meta, front.problem, front.unsafe))
    text = elements("".join(_content(main, reading, main.tag == "body")), reading)
    return [finish(re.sub(r"(?m)^ (?=\S)| +$", "", text), reading)]


def _main(root: HtmlElement) -> HtmlElement:
    for path in MAIN:
        if len(found := root.xpath(path)) == 1:
            main = found[0]
            articles = main.findall(".//article")
            return (
                articles[0]
                if len(articles) == 1 and articles[0].find(".//h1") is not None
                else main
            )
    return root


def _unseen(node: HtmlElement) -> bool:
    return html.unseen(Element(Tag(node.tag), attrs=dict(node.attrib)))


def _content(node: HtmlElement, reading: Reading, whole_page: bool) -> Iterator[str]:
    """The children of `node` as text and held tags, which is what Markdown's own HTML becomes."""
    yield _text(node.text)
    for child in node:
        name = child.tag
        outside = whole_page and (
            name == "aside" or (name == "header" and child.find(".//h1") is None)
        )
        if name in UNSEEN or outside or _is_chrome(child):
            pass
        elif name == "pre":
            yield f"\n\n{reading.hold.code(_code(child), _language(child))}\n\n"
        elif name in html.CODE:
            yield reading.hold.span(_code(child))
        elif name not in html.NAMES:
            yield from _content(child, reading, whole_page)
        else:
            attrs = dict(child.attrib)
            block = "\n" * (
                name in html.BLOCKS
                or name in html.HEADINGS
                or name in ("ul", "ol", "li", "table", "dt")
            )
            yield block + reading.hold(Tag(name, attrs, empty=name in VOID))
            if name not in VOID:
                yield block
                yield from _content(child, reading, whole_page)
                yield reading.hold(Tag(name, closes=True))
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
