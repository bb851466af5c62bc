"""Markdown as Slack's mrkdwn, and a Slack message as the words that were typed.

Slack pings only for a sequence in angle brackets, as long as its text object is `verbatim`. All
text is escaped here, so the only such sequences are the links that `link` makes.
"""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

MAX_SECTION = 3000
MAX_URL, MAX_LABEL = 1500, 200
PARSER = MarkdownIt("js-default")
MARKS = {"strong": "*", "em": "_", "s": "~"}
STYLED = re.compile(r"(?<![^\W_])[*_~][^\s`]")
ATOM = re.compile(
    r"<[^>]*>|`[^`\n]{1,500}`|\*⚠[^*]{1,40}\*|[^\s<&`]{1,200}|&\w+;|.", flags=re.DOTALL
)
"""What the end of a section must not cut through."""
SEQUENCE = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def link(label: str, url: str, base: str | None) -> str:
    """Only the label, for a page of this server when its public address is not known."""
    url = base.rstrip("/") + url if base and url.startswith("/") else url
    url = escape(quote(url, safe="%/:?#@!$&+,;=()"))
    if len(url) > MAX_URL or not re.match(r"(?i)https?://|mailto:", url):
        return escape(label)
    return f"<{url}|{escape(' '.join(label.split())[:MAX_LABEL] or 'link')}>"


def sections(markdown: str, base: str | None) -> list[str]:
    """Each fits one section block."""
    blocks = _blocks(SyntaxTreeNode(PARSER.parse(markdown)), base)
    return [text.strip("\n") for text in packed(blocks, MAX_SECTION) if text.strip()]


def packed(pieces: Iterable[str], limit: int) -> list[str]:
    texts = [""]
    for piece in pieces:
        if len(texts[-1]) + len(piece) > limit:
            texts.append("")
        texts[-1] += piece
    return texts


def as_typed(text: str, bot: str) -> str:
    def plain(found: re.Match[str]) -> str:
        target, label = found.groups()
        if target == f"@{bot}":
            return ""
        if target[:1] in ("@", "#", "!"):
            return label or ""
        return f"{label} ({target})" if label and label not in target else label or target

    text = SEQUENCE.sub(plain, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _blocks(
    node: SyntaxTreeNode, base: str | None, first: str = "", rest: str = ""
) -> Iterator[str]:
    """`first` begins the node's first line, and `rest` each other one."""
    if node.type in ("fence", "code_block"):
        lines = _code(node.content).splitlines(keepends=True)
        pieces = (p for line in lines for p in (ATOM.findall(line) if line[1000:] else [line]))
        yield from (f"```\n{code.rstrip()}\n```\n" for code in packed(pieces, MAX_SECTION - 10))
    elif node.type in ("paragraph", "heading", "tr"):
        text = " | ".join(_inline(child, base) for child in node.children)
        text = f"*{text}*" if node.type == "heading" and "*" not in text else text
        end = "\n" if node.hidden or node.type == "tr" else "\n\n"
        yield from packed(ATOM.findall(first + text.replace("\n", "\n" + rest) + end), MAX_SECTION)
    else:
        if node.type == "blockquote":
            first = rest = ">"
        elif node.type == "list_item":
            first, rest = f"{rest}{node.info + '.' if node.info else '•'} ", rest + "    "
        for child in node.children:
            yield from _blocks(child, base, first, rest)
            first = rest
        if node.type in ("bullet_list", "ordered_list", "table") and not rest:
            yield "\n"


def _inline(node: SyntaxTreeNode, base: str | None) -> str:
    if node.type == "text":
        # Slack has no escape for its marks, and would drop them from __init__ or *.py.
        words = re.split(r"(\s+)", node.content)
        return "".join(_span(word) if STYLED.search(word) else escape(word) for word in words)
    if node.type == "code_inline":
        return _span(node.content)
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "link":
        label = "".join(part.content for part in node.walk() if not part.is_nested)
        return link(f"[{label}]" if label.isdecimal() else label, str(node.attrs["href"]), base)
    mark = MARKS.get(node.type, "")
    return mark + "".join(_inline(child, base) for child in node.children) + mark


def _span(code: str) -> str:
    return f"```{_code(f' {code} ')}```" if "`" in code else f"`{escape(code)}`"


def _code(code: str) -> str:
    # Three backticks would end the block. A space of no width keeps them apart.
    return re.sub("`(?=``)", "`\u200b", escape(code))
