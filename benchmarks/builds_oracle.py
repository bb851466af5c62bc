"""What a visitor sees on the pages of a built site. It shares no code with the renderer.

Unlike the renderer it knows each theme by name: where its content is, and what in there is not.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import lxml.html
from lxml.html import HtmlElement
from markdown_it import MarkdownIt

from benchmarks.render_oracle import WORD


def _classed(*names: str) -> str:
    return " or ".join(f"contains(concat(' ', @class, ' '), ' {name} ')" for name in names)


CONTENT = (
    f"//article[{_classed('md-content__inner')}]",  # Material for MkDocs
    f"//article[{_classed('doc')}]",  # Antora
    f"//div[{_classed('vp-doc')}]",  # VitePress
    f"//div[{_classed('theme-doc-markdown')}]",  # Docusaurus
    f"//h1[@id='_top'] | //div[{_classed('sl-markdown-content')}]",  # Starlight
    "//article[@data-uid]",  # DocFX
    "//*[@role='main']",  # Sphinx
    "//main",  # mdBook
    "//div[@id='VPContent']",  # VitePress, for a page with a layout of its own
)
NOT_CONTENT = (
    ".//script | .//style | .//svg | .//nav | .//template | .//button[not(@role='tab')]"
    " | .//*[@hidden][not(@role='tabpanel')] | .//*[contains(@style, 'display:none')]"
    f" | .//*[{_classed('headerlink', 'header-anchor', 'hash-link', 'sr-only', 'viewcode-link')}]"
    f" | .//*[{_classed('linenos', 'line-numbers-wrapper', 'boring', 'v-popper__popper')}]"
    f" | .//*[{_classed('breadcrumbs-container', 'md-source-file', 'md-content__button')}]"
    f" | .//span[{_classed('lang')}]"
)
NO_PAGE = re.compile(
    r"(^|/)(404|404/index|genindex|py-modindex|search|print|toc)\.html$|(^|/)_(modules|static)/"
)
INLINE = re.compile(r"a|abbr|b|cite|code|del|em|i|ins|kbd|mark|s|samp|small|span|strong|u|var|wbr")
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


@dataclass
class Content:
    words: Counter[str] = field(default_factory=Counter)
    code: Counter[str] = field(default_factory=Counter)
    anchors: set[str] = field(default_factory=set)
    """Of the headings under the title, and of API signatures."""
    ids: set[str] = field(default_factory=set)
    """All that a link can jump to."""


def read_build(folder: Path) -> dict[str, Content]:
    """The real pages, by file name."""
    pages = {}
    for file in sorted(folder.rglob("*.html")):
        name = file.relative_to(folder).as_posix()
        if not NO_PAGE.search(name) and (page := read_built(file.read_text(encoding="utf-8"))):
            pages[name] = page
    return pages


def read_built(text: str) -> Content | None:
    root = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    parts: list[HtmlElement] = next(filter(None, map(root.xpath, CONTENT)), [])
    if root.xpath("/html/head/meta[translate(@http-equiv, 'R', 'r')='refresh']"):
        return None
    page = Content(ids=set(root.xpath("//@id | //a/@name")))
    for part in parts:
        if not any(above in parts for above in part.iterancestors()):
            _add(part, page)
    return page if page.words else None


def _add(part: HtmlElement, page: Content) -> None:
    for node in part.xpath(NOT_CONTENT):
        node.drop_tree()
    for node in part.xpath(f".//pre//br | .//pre//div[{_classed('ec-line')}]"):
        node.tail = "\n" + (node.tail or "")
    for pre in part.iter("pre"):
        # Expressive Code fills an empty line with a line break, to give it a height.
        for line in pre.xpath(f".//div[{_classed('ec-line')}]//div[.='\n']"):
            line.drop_tree()
        if code := _trimmed(pre.text_content()):
            page.code[code] += 1
    title = next(part.iter(*HEADINGS), None)
    for heading in part.iter(*HEADINGS):
        own = heading.xpath("@id | parent::section/@id | parent::div[@class='section']/@id")
        if own and heading is not title and heading.text_content().strip():
            page.anchors.add(own[-1])
    page.anchors.update(part.xpath(f".//dt[{_classed('sig')}]/@id"))
    for node in part.iter("*"):
        if node.tag == "img" or (node.tag == "i" and node.get("title")):
            node.text = f" {node.get('alt') or node.get('title') or ''} "
        elif not INLINE.fullmatch(node.tag) and not node.xpath("ancestor::pre"):
            node.text, node.tail = f" {node.text or ''}", f" {node.tail or ''}"
    page.words.update(WORD.findall(part.text_content().lower()))


def read_rendered(markdown: str) -> Content:
    page = Content()
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    for block in parser.enable(["table", "strikethrough"]).parse(markdown):
        text = block.content
        if block.type in ("fence", "code_block"):
            page.code[_trimmed(text)] += 1
            text += " " + block.info.partition(" ")[2].replace("title=", "")
        elif block.type == "inline":
            text = "".join(
                f" {token.content} " if token.type.endswith(("break", "image")) else token.content
                for token in block.children or ()
            )
        page.words.update(WORD.findall(text.lower()))
    return page


def _trimmed(code: str) -> str:
    return code.lstrip("\n").rstrip()
