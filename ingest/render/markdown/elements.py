"""Pair the tags that the scanner stashed, and replace each element by its Markdown."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ingest.render.markdown.comments import IN_SENTENCE
from ingest.render.reading.reading import Reading
from ingest.render.text import landmarks
from ingest.render.text.placeholders import PREFIX, Tag, continued, indented
from ingest.values import line

TAG = re.compile(r"\0t(\d+);")
LEAD = re.compile(PREFIX)
MAX_DEPTH = 100
"""Deeper elements lose their tags and keep their text, unless they hide it."""
VOID = frozenset({"br", "hr", "img", "wbr", "input", "meta", "link", "source", "col", "embed"})
IMPLIED_END = {"li": {"li"}, "p": {"p"}, "tr": {"tr", "td", "th"}}
IMPLIED_END |= {key: {"thead", "tbody", "tr", "td", "th"} for key in ("tbody", "tfoot")}
IMPLIED_END |= {key: {"td", "th"} for key in ("td", "th")} | {
    key: {"dt", "dd"} for key in ("dt", "dd")
}


class Block(str):
    """Markdown that needs lines of its own."""


@dataclass
class Element:
    tag: Tag
    parent: "Element | None" = None
    lead: str = ""
    """What stands before it on its line."""
    parts: list[str] = field(default_factory=list)
    attrs: dict[str, Any] = field(default_factory=dict)
    body: str = ""
    count: int = 0
    """How many numbered children it has had."""
    in_cell: bool = field(init=False)
    """Of a Markdown table or an HTML one."""

    def __post_init__(self) -> None:
        is_cell = self.tag.name.lower() in ("td", "th") or "|" in self.lead
        self.in_cell = is_cell or bool(self.parent and self.parent.in_cell)

    def get(self, *keys: str) -> str:
        """The first of these attributes that has text."""
        for key in keys:
            if (value := self.attrs.get(key, True)) is not True and (text := line(value)):
                return text
        return ""

    def number(self) -> int:
        if not self.parent:
            return 1
        self.parent.count += 1
        return self.parent.count

    @property
    def in_table(self) -> bool:
        return self.lead.lstrip().startswith("|")


def assemble(
    text: str,
    reading: Reading,
    render: Callable[[Element, bool], str | None],
    hides: Callable[[Tag], bool],
) -> str:
    """`render` is told whether the element was closed, and returns None for what is only prose."""
    stack = [Element(Tag(""))]
    open_names: Counter[str] = Counter()
    found = [(mark, reading.stash.pieces[int(mark[1])]) for mark in TAG.finditer(text)]
    paired = _paired([tag for _, tag in found])

    def close(closing: str = "") -> None:
        element = stack.pop()
        open_names[element.tag.name] -= 1
        if len(stack) < MAX_DEPTH:
            emit(element, True, closing)

    def emit(element: Element, closed: bool, closing: str = "") -> None:
        raw = "".join(element.parts)
        element.body = _dedented(raw, element.lead.count(">") * _starts_line(element.lead))
        result = render(element, closed)
        if result is None:
            result = element.tag.written + raw + closing
        elif isinstance(result, Block) or "\n\n" in result:
            result = _placed(result, element)
        elif raw.strip():
            result = (
                " " * (raw[0] == " ") + indented(result, _margin(element)) + " " * (raw[-1] == " ")
            )
        elif raw and not result and "\n" not in raw:
            result = " "  # highlighters wrap even the space between two words
        stack[-1].parts.append(result)

    at, lead = 0, ""
    for index, (mark, tag) in enumerate(found):
        between = text[at : mark.start()]
        stack[-1].parts.append(between)
        lead = (between.rpartition("\n")[2] if "\n" in between else lead + between)[:200]
        at = mark.end()
        if tag.closes and open_names[tag.name]:
            while stack[-1].tag.name != tag.name:
                close()
            close(tag.written)
            continue
        while not tag.closes and stack[-1].tag.name in IMPLIED_END.get(tag.name, ()):
            close()
        element = Element(tag, stack[-1], lead, attrs=tag.attrs)
        is_unclosed = not (index in paired or tag.closes or tag.empty or tag.name in VOID)
        # A browser lets an element that is never closed run on, and so hides what follows it.
        is_named = tag.name != "div" and IN_SENTENCE.search(lead) and text[at : at + 1] in " ,."
        runs_on = tag.name in IMPLIED_END or (is_unclosed and not is_named and hides(tag))
        if index in paired or (is_unclosed and runs_on):
            if len(stack) >= MAX_DEPTH and not hides(tag):
                element.parts = stack[-1].parts
            stack.append(element)
            open_names[tag.name] += 1
        else:
            emit(element, tag.empty)
    stack[-1].parts.append(text[at:])
    while len(stack) > 1:
        if hides(stack[-1].tag):
            reading.never_closed(f"A hidden `{stack[-1].tag.name}` tag")
        close()
    return "".join(stack[0].parts)


def _paired(tags: list[Tag]) -> set[int]:
    """The opening tags that have a closing one."""
    waiting: dict[str, list[int]] = {}
    paired = set()
    for index, tag in enumerate(tags):
        if tag.closes and waiting.get(tag.name):
            paired.add(waiting[tag.name].pop())
        elif not (tag.closes or tag.empty or tag.name in VOID):
            waiting.setdefault(tag.name, []).append(index)
    return paired


def _starts_line(lead: str) -> bool:
    return bool(LEAD.fullmatch(lead))


def _margin(element: Element) -> str:
    return continued(LEAD.match(element.lead)[0])  # type: ignore[index]


def _dedented(raw: str, quotes: int) -> str:
    first, _, rest = raw.partition("\n")
    if not rest:
        return first.strip()
    if quotes:
        rest = re.sub(rf"(?m)^(?:[ \t]*>){{{quotes}}}", "", rest)
    if found := re.search(r"(?m)^([ \t]*+)\S", rest):
        rest = re.sub(rf"\n[ \t]{{1,{len(found[1])}}}", "\n", "\n" + rest)[1:] if found[1] else rest
    return f"{first.strip()}\n{rest}".strip()


def _placed(text: str, element: Element) -> str:
    if element.in_table:
        return f" {' '.join(text.split())} "
    opens_item = _starts_line(element.lead) and element.lead != continued(element.lead)
    margin = _margin(element)
    return indented(("" if opens_item else "\n\n") + text + "\n", margin) + "\n" + margin


def labelled(label: str, body: str = "") -> Block:
    """How every titled box reads: the label in bold, then the body."""
    label = label.strip()
    label = label if not label or "**" in label else f"**{label}**"
    return Block(f"{label}\n\n{body}".strip("\n"))


def framed(kind: str, text: str) -> Block:
    """A box that starts with its label, and whose end the reader shows."""
    if not text.startswith("**"):
        return Block(text)
    return Block(f"{landmarks.opening(kind)}{text}\n\n{landmarks.CLOSES}")


def admonition(kind: str, title: str = "") -> str:
    kind = kind.replace("-", " ").capitalize()
    return title if title.lower() == kind.lower() else f"{kind}: {title}".strip()


def link(label: str, target: str) -> str:
    if not target or not label or target.startswith(("javascript:", "data:")):
        return label
    return f"[{label}]({destination(target)})"


def destination(target: str) -> str:
    awkward = re.search(r"\s", target) or target.count("(") != target.count(")")
    return f"<{target}>" if awkward else target


def item(marker: str, body: str) -> Block:
    return Block(marker + indented(body, " " * len(marker)))


def tight(body: str) -> Block:
    """A list without blank lines between its items."""
    return Block(re.sub(r"\n\s*\n(?= *(?:-|\d+\.) )", "\n", body))


def pipe_table(rows: list[list[str]]) -> str:
    """Cells with code blocks cannot stand in a row; the blocks follow the table."""
    if not (rows := [row for row in rows if row]):
        return ""
    blocks = [code for row in rows for cell in row for code in re.findall(r"\0c\d+;", cell)]
    width = max(map(len, rows))
    rows = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width, *rows[1:]]
    lines = ["| " + " | ".join(map(_cell, row)) + " |" for row in rows]
    return "\n\n".join(["\n".join(lines), *dict.fromkeys(blocks)])


def _cell(text: str) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", " ".join(re.sub(r"\0c\d+;", "", text).split()))
