"""Code as it was written, out of the markup that highlighters wrap around it."""

import re

from lxml.html import HtmlElement

from ingest.render.formats.html_page import classes
from ingest.render.text.placeholders import changed_lines
from ingest.values import word_set

LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode |(?=mermaid\b))"
    r"([\w+#-]+)"
)
GUTTERS = word_set("gutter rouge-gutter ln lnt line-number linenumber")
LINES = word_set("line code-line token-line")


def unwrap(main: HtmlElement) -> None:
    """Remove the tables that put line numbers beside code, and the badges that name a language."""
    for table in main.xpath(".//table[count(.//tr) = 1][.//pre]"):
        *gutters, _ = table.xpath(".//td") or [None]
        if all(_counts_lines(cell) for cell in gutters):
            for cell in gutters:
                cell.drop_tree()
            for part in list(table.iter("table", "tbody", "tr", "td", "th")):
                part.tag = "div"
    for badge in main.xpath(".//span[@class='lang'][following-sibling::pre]"):
        badge.drop_tree()


def text(node: HtmlElement) -> str:
    """A style sheet may be all that puts each line's element on a line of its own."""
    code = _text(node, False)
    if node.tag == "pre" and "\n" not in code.strip("\n"):
        lines = [span for span in node.iter("span") if LINES & classes(span)]
        return "\n".join(_text(span, True) for span in lines) if len(lines) > 1 else code
    return code


def info(pre: HtmlElement) -> str:
    """What follows the opening fence. A title that the page shows stays above the block."""
    near = [*pre.findall("code"), pre]
    for above in list(pre.iterancestors())[:6]:
        if above.tag not in ("div", "figure") or len(above) > 5 or above.xpath("count(.//pre)") > 1:
            break
        near.append(above)
    language = next(filter(None, map(_language, near)), "")
    title = pre.get("data-title") or pre.get("data-filename") or pre.get("title")
    lines = (classes(span) for span in pre.iter("span") if LINES & classes(span))
    signs = ["--" if "remove" in each else "++" if "add" in each else None for each in lines]
    more = (f' title="{title}"' if title else "") + changed_lines(signs)
    return (language or "text") + more if more else language


def _language(node: HtmlElement) -> str:
    found = LANGUAGE.search(
        f"{node.get('class', '')} {node.get('data-syntaxhighlighter-params', '')}"
    )
    language = node.get("data-language") or node.get("data-lang") or (found[1] if found else "")
    return "" if language in ("default", "none") else language


def _counts_lines(cell: HtmlElement) -> bool:
    numbers = cell.text_content().split()
    is_gutter = cell.find(".//pre") is not None or GUTTERS & classes(cell)
    return bool(is_gutter) and all(map(str.isdecimal, numbers))


def _text(node: HtmlElement, in_line: bool) -> str:
    parts = [node.text or ""]
    for child in node:
        if child.tag == "br":
            parts.append("\n")
        elif child.tag != "svg" and GUTTERS.isdisjoint(classes(child)):
            # A div inside a span is the frame of a pop-up, not a line.
            inner = _text(child, in_line or child.tag == "span")
            ends_line = child.tag == "div" and not in_line and not inner.endswith("\n")
            parts.append(inner + "\n" * ends_line)
        parts.append(child.tail or "")
    return "".join(parts)
