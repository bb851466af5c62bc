"""Which part of an HTML file is its content, and whether the file is a page at all."""

import posixpath
import re

import lxml.html
from lxml.html import HtmlElement

from ingest.access.unseen import is_unseen
from ingest.values import word_set

MAIN = ("//main", "//*[@role='main']", "//article", "//*[@id='content' or @id='main']", "//body")
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
CHROME_TAGS = word_set("head select dialog nav")
CHROME_ROLES = word_set("navigation banner contentinfo search dialog tooltip")
CHROME = word_set(
    # Ways to other pages and parts
    "headerlink hash-link anchor-link header-anchor breadcrumb breadcrumbs sphinxsidebar toc "
    "navheader navfooter table-of-contents navbar pagination pagination-links skip-link "
    "theme-doc-toc-mobile VPDocAside "
    # Controls, and notes on the file
    "copybtn copy-button viewcode-link md-source-file md-content__button theme-doc-version-badge "
    # In and around code: line numbers, pop-ups, and the lines that mdBook hides
    "lineno linenos line-numbers-wrapper line-numbers-rows v-popper__popper "
    "twoslash-popup-container boring"
)
FOR_SCREEN_READERS = word_set("sr-only visually-hidden")
SERVER_SIDE = re.compile(
    r"(?si)<\?(?:php|=).*?(?:\?>|\Z)|<!\[CDATA\[(?:(?!<!\[).)*?\]\]>|<%(?:(?!<%).)*?%>"
)
"""The parser would end these at their first ">", and take the rest for text."""
REFRESH = re.compile(r"""(?i)\s*\d{1,2}(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""")
PLEASE_WAIT = re.compile(r"(?i)loading\W*$|(please|you need to) enable javascript")
NEEDS_SCRIPTS = "page that needs JavaScript (give its source instead)"


def parse(text: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    return lxml.html.document_fromstring(SERVER_SIDE.sub("", text).encode() + b"<p>", parser)


def classes(node: HtmlElement) -> set[str]:
    return set(node.get("class", "").split())


def words(node: HtmlElement) -> str:
    return " ".join(node.text_content().replace("\u200b", "").split())


def redirect(root: HtmlElement) -> str:
    """Where the page sends its visitors."""
    for meta in root.xpath("//meta[@http-equiv][not(ancestor::noscript)]"):
        found = REFRESH.match(meta.get("content", ""))
        if found and meta.get("http-equiv").lower() == "refresh":
            return found[1].strip()
    return ""


def needs_scripts(root: HtmlElement) -> bool:
    """Whether it is an empty frame that scripts would fill."""
    if root.find(".//script") is None or redirect(root):
        return False
    seen = "//body//text()[not(ancestor::script | ancestor::style | ancestor::noscript)]"
    text = " ".join(root.xpath(seen)).strip()
    return not (text or root.xpath("//img")) or (len(text) < 200 and bool(PLEASE_WAIT.match(text)))


def why_no_page(root: HtmlElement, name: str) -> str:
    """`name` is relative to the top of the site."""
    stem = posixpath.splitext(name)[0].removesuffix("/index")
    last = posixpath.basename(stem)
    if redirect(root):
        return "redirect"
    if needs_scripts(root):
        return NEEDS_SCRIPTS
    if last == "toc" and root.find(".//title") is None and not root.xpath("//h1"):
        return "menu"  # a piece that the site's scripts put into each page
    # Further down, a 404.html or a search.html may well be about errors or about searching.
    titles = " ".join(map(words, root.xpath("//title | //h1"))).lower()
    if stem == "404" or (last == "404" and "page not found" in titles):
        return "error page"
    is_form = "//*[contains(@id, 'search-results')] | //main//input | //*[@role='main']//input"
    if last == "search" and root.xpath(is_form) and len(words(main_part(root)).split()) < 100:
        return "search page"
    return ""


def drop_unseen(root: HtmlElement) -> None:
    for node in list(root.iter("script", "style", "template", "noscript")):
        node.drop_tree()
    for node in root.xpath("//body//*[@hidden or @style or @class]"):
        if is_unseen(node.attrib):
            node.drop_tree()


def main_part(root: HtmlElement) -> HtmlElement:
    for path in MAIN:
        found = root.xpath(f"{path}[not(ancestor::dialog | ancestor::*[@role='dialog'])]")
        if len(found) == 1:
            articles = found[0].findall(".//article")
            return (
                articles[0] if len(articles) == 1 and _is_all(articles[0], found[0]) else found[0]
            )
    return root


def drop_chrome(main: HtmlElement) -> None:
    is_whole_page = main.tag in ("body", "html")
    for node in list(main.iterdescendants()):
        if _is_chrome(node, main) or (is_whole_page and _is_margin(node)):
            node.drop_tree()


def title(root: HtmlElement, main: HtmlElement) -> str:
    """For content without an h1. If its first heading is the title, that becomes the h1."""
    stated = " ".join((root.findtext(".//title") or "").split())
    headings = list(main.iter(*HEADINGS))
    opening = words(headings[0]) if headings else ""
    outside = [
        words(heading)
        for heading in root.iter("h1")
        if not re.search("menu|logo|brand|site", heading.get("class", ""))
    ]
    if opening and words(main).startswith(opening):
        is_highest = all(other.tag > headings[0].tag for other in headings[1:])
        if re.match(rf"{re.escape(opening)}($| \W)", stated) or (is_highest and not outside):
            headings[0].tag = "h1"
            return ""
    return next(filter(None, outside), stated)


def _is_all(article: HtmlElement, main: HtmlElement) -> bool:
    """Whether all that the main part says is in this article."""
    if article.find(".//h1") is not None:
        return True
    text = ".//text()[normalize-space()][not(ancestor::article | ancestor::aside | ancestor::nav)]"
    return not main.xpath(text)


def _is_margin(node: HtmlElement) -> bool:
    if node.tag == "header":
        return node.find(".//h1") is None
    return node.tag == "aside" and not any("footnote" in name for name in classes(node))


def _is_chrome(node: HtmlElement, main: HtmlElement) -> bool:
    tag, names = node.tag, classes(node)
    if tag in CHROME_TAGS or node.get("role") in CHROME_ROLES or not CHROME.isdisjoint(names):
        return True
    if node.get("id") == "breadcrumbs" and tag in ("ol", "ul"):
        return True
    if not FOR_SCREEN_READERS.isdisjoint(names):
        return not node.xpath("ancestor::td")  # there it says what an icon means
    if tag == "a" and node.get("href", "").startswith("#"):
        return words(node).strip("¶#§🔗\uf0c1") == "" and node.find(".//img[@alt]") is None
    if tag == "footer":
        # That of a quotation, or of one article among several, belongs to the content.
        return next(node.iterancestors("blockquote", "figure", "article"), main) is main
    if tag == "button":
        # One that opens a tab or a fold is its label.
        is_label = node.get("role") == "tab" or node.getparent().tag in (*HEADINGS, "dt", "th")
        return not is_label and "aria-controls" not in node.attrib
    return False
