"""Tabs, admonitions, icons and formulas, rewritten as plain elements that say the same."""

import re

from lxml.html import HtmlElement, builder

from ingest.render.formats.html_page import HEADINGS, classes, words
from ingest.render.markdown import icons
from ingest.render.markdown.elements import admonition
from ingest.values import word_set

TAB_STRIPS = word_set("tablist tabbed-labels nav-tabs")
PANELS = word_set("tabpanel tab-pane")
BOX = re.compile(r"admonition|custom-block|callout|alert|aside|notice|information-macro|\bhint\b")
PLAIN_KINDS = word_set("note tip warning caution important danger")
"""These make an admonition even as an element's only class."""
KINDS = PLAIN_KINDS | word_set(
    "info hint attention error success failure bug example question abstract todo deprecated"
)
BOX_TITLE = re.compile(r"(?i)title|heading")


def label_tabs(main: HtmlElement) -> None:
    """Move each tab's label to the top of its panel."""
    panels = [node for node in main.xpath(".//*[@role or @class]") if _is_panel(node)]
    by_id = {panel.get("id"): panel for panel in panels if panel.get("id")}
    by_tab = {panel.get("aria-labelledby"): panel for panel in panels}
    by_tab.pop(None, None)
    for strip in main.xpath(".//*[@role='tablist' or @class]"):
        if not _is_strip(strip):
            continue
        tabs = strip.xpath(".//*[@role='tab']") or strip.xpath(".//label") or strip.xpath(".//li")
        in_order = _panels_after(strip)
        for number, tab in enumerate(tabs):
            target = tab.get("aria-controls") or tab.get("href", "")[1:]
            placed = in_order[number] if len(in_order) == len(tabs) else None
            # Position comes first, since themes repeat ids from one set of tabs to the next.
            found = placed, by_id.get(target), by_tab.get(tab.get("id"))
            if (panel := next((each for each in found if each is not None), None)) is not None:
                _label(panel, words(tab), "tab")
                tab.drop_tree()
    for label in main.xpath(".//input[@type='radio']/following-sibling::*[1][self::label]"):
        label.tag = "summary"  # its panel follows it


def label_admonitions(main: HtmlElement) -> None:
    for box in main.xpath("(.//div|.//aside|.//section|.//details|.//blockquote|.//p)[@class]"):
        if not (kind := _kind(box)) or box.xpath("ancestor::pre"):
            continue
        if "admonitionblock" in classes(box):  # Asciidoctor lays it out as a table
            for icon in box.xpath("(table/tr | table/tbody/tr)/td[@class='icon']"):
                icon.drop_tree()
            for part in box.xpath("table | table/tbody | table/tr | table/tbody/tr"):
                for node in (part, *part.findall("td")):
                    node.tag = "div"
        title = ""
        if len(box) and not (box.text or "").strip() and _is_title(box[0]):
            title = words(box[0])
            box[0].drop_tree()
        box.tag = "div"
        _label(box, admonition(kind, title), kind)


def spell_icons(main: HtmlElement, problems: list[str]) -> None:
    for node in main.xpath(".//svg | .//span[@class][not(node())] | .//i[not(node())]"):
        cell = next(node.iterancestors("td", "th"), None)
        attrs = {"title": node.findtext("title"), **node.attrib}
        if (use := node.find("use")) is not None:
            attrs["icon"] = (use.get("href") or use.get("xlink:href", "")).rpartition("#")[2]
        mark = icons.unnamed(node.tag, attrs)
        node.clear(keep_tail=True)
        node.tag = "span"
        is_alone = cell is not None and not words(cell)
        node.text = icons.meaning("span", attrs, is_alone)
        if is_alone and mark and not node.text:
            label = icons.meaning("span", node.getparent().attrib, True)
            node.text = label or icons.spelled(f"|{mark}", problems).lstrip("| ")


def spell_formulas(main: HtmlElement) -> None:
    """KaTeX writes each one three times: as TeX, as MathML and as placed glyphs."""
    for formula in main.xpath(".//span[@class='katex'][.//annotation]"):
        tex = formula.findtext(".//annotation")
        formula.clear(keep_tail=True)
        formula.text = f"${tex}$"


def _label(box: HtmlElement, text: str, kind: str) -> None:
    box.set("data-box", kind)
    label = builder.E.summary(text)
    label.tail, box.text = box.text, None
    box.insert(0, label)


def _is_strip(node: HtmlElement) -> bool:
    if node.get("role") == "tablist" or TAB_STRIPS & classes(node):
        return True
    return "tabs" in classes(node) and {child.tag for child in node} == {"input", "label"}


def _is_panel(node: HtmlElement) -> bool:
    return node.get("role") == "tabpanel" or bool(PANELS & classes(node))


def _panels_after(strip: HtmlElement) -> list[HtmlElement]:
    """They follow the strip or its wrapper, side by side or in a wrapper of their own."""
    following = strip.getnext()
    if following is None:
        following = strip.getparent().getnext()
    if following is None:
        return []
    panels = []
    for node in (following, *following.itersiblings()):
        if not _is_panel(node):
            break
        panels.append(node)
    # Without a role or a class to go by, only the labels of radio buttons are trusted.
    is_radio = strip.find("label") is not None
    return panels or [node for node in following if is_radio or _is_panel(node)]


def _kind(box: HtmlElement) -> str:
    names = box.get("class")
    if _is_title(box) and not PLAIN_KINDS & classes(box):
        return ""
    if BOX.search(names):
        return next((word for word in re.findall("[a-z]+", names) if word in KINDS), "")
    return min(PLAIN_KINDS & classes(box), default="")


def _is_title(node: HtmlElement) -> bool:
    """A heading stays a heading, and what has blocks in it is more than a title."""
    if next(node.iter("pre", "table", "li", *HEADINGS), None) is not None:
        return False
    return node.tag == "summary" or bool(BOX_TITLE.search(node.get("class", "")))
