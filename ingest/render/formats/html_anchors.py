"""The places on a page that a link can jump to: its headings and its API signatures."""

from urllib.parse import unquote

from lxml.html import HtmlElement, builder

from ingest.render.formats.html_page import HEADINGS, classes, words
from ingest.render.text.anchors import NO_ANCHOR

TEXT_BLOCKS = ("p", "li", "dt", "dd", "td", "th", "figcaption")


def name_headings(main: HtmlElement) -> None:
    """Give each heading the id that leads to it. Permalinks must still be in the page."""
    ids = set(main.xpath("//@id | //a/@name"))
    for heading in list(main.iter(*HEADINGS)):
        links = heading.xpath(".//a[starts-with(@href, '#')]")
        near = [
            *heading.xpath("@id"),
            *_section_id(heading),
            *heading.xpath(".//@id | .//a/@name"),
            *heading.xpath("preceding-sibling::*[1][self::a or self::span][not(node())]/@*"),
        ]
        near = [name for name in near if name in ids]
        permalinks = [link for link in links if unquote(link.get("href")[1:]) in near]
        names = [unquote(link.get("href")[1:]) for link in permalinks] + near
        heading.set("id", names[0] if names else NO_ANCHOR)
        for link in permalinks:
            if words(link) == words(heading):
                link.drop_tag()


def raise_definitions(main: HtmlElement) -> None:
    """Make a heading of each signature and each term that has an id."""
    level = 1
    for node in list(main.iter(*HEADINGS, "dt", "div")):
        if node.tag in HEADINGS:
            level = int(node.tag[1])
            continue
        if _is_signature(node):
            # As text, its asterisks and brackets would be read as Markdown.
            signature = builder.CODE(words(node))
            node.text, node[:] = None, [signature]
        if node.tag == "dt" and node.get("id") and not node.xpath("ancestor::table"):
            node.tag = f"h{min(level + len(node.xpath('ancestor::dl')), 6)}"


def free_headings(main: HtmlElement) -> None:
    """In Markdown, a heading inside a quotation or a list starts no section."""
    for heading in list(main.iter(*HEADINGS)):
        if heading.get("id") == NO_ANCHOR:
            continue
        for box in list(heading.iterancestors("blockquote", "ul", "ol")):
            for number, entry in enumerate(box.findall("li"), 1):
                entry.tag = "div"
                if box.tag == "ol":
                    first = entry[0] if len(entry) and not (entry.text or "").strip() else entry
                    first.text = f"{number}. {first.text or ''}"
            box.tag = "div"


def gather_ids(main: HtmlElement) -> None:
    """Move each id that is no heading's to the text that it leads to, with spaces between them."""
    waiting: list[str] = []
    for node in main.iter():
        if node.tag in HEADINGS:
            continue
        named = node.attrib.pop("id", None) or (node.get("name") if node.tag == "a" else None)
        waiting += [named] if named else []
        if not waiting:
            continue
        block = node if node.tag in TEXT_BLOCKS else next(node.iterancestors(*TEXT_BLOCKS), None)
        if block is not None and block.find("p") is None and words(block):
            block.set("id", " ".join([block.get("id", ""), *waiting]))
            waiting.clear()


def _section_id(heading: HtmlElement) -> list[str]:
    """The id of the section that the heading opens, perhaps from inside a wrapper."""
    node = heading
    for parent in list(heading.iterancestors())[:2]:
        if (parent.text or "").strip() or any(map(words, node.itersiblings(preceding=True))):
            break
        if parent.get("id") and parent.tag in ("section", "div", "article", "header", "a"):
            return [parent.get("id")]
        node = parent
    return []


def _is_signature(node: HtmlElement) -> bool:
    if node.tag == "dt" and node.xpath("*[contains(@class, 'descname')]"):
        return True
    return not classes(node).isdisjoint(("sig", "autodoc-signature"))
