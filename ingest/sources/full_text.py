"""Splits an llms-full.txt into the pages that it was made from."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

FRONT_MATTER = r"---\n(?=[\w-]+:)(?:(?!---\n).+\n){1,100}+---\n"
START = re.compile(rf"(?m)^(?:{FRONT_MATTER}\s*+(?:# .*\n)?|# .*\n)")
ADDRESS = r"""(?:https?://|/)[^\s'"<>)]*"""
IN_FRONT_MATTER = re.compile(rf"""(?mi)^(?:url|source(?:_url)?): *['"]?({ADDRESS})""")
IN_TITLE = re.compile(rf"(?m)^# .*?( \(({ADDRESS})\))$")
UNDER_TITLE = re.compile(rf"(?i)\s*+(?:source|url): *<?({ADDRESS})>? *\n")


class ListedPage(NamedTuple):
    title: str
    address: str
    """Empty if the file does not say where the page is."""
    text: str


def split(text: str) -> list[ListedPage]:
    text = text.replace("\r\n", "\n").replace("\r", "\n") + "\n"
    lines = text.split("\n")
    for token in MarkdownIt().disable(["inline", "html_block"]).parse(text):
        if token.type == "fence" and token.map:
            for number in range(*token.map):
                lines[number] = " " * len(lines[number])
    starts = [found.start() for found in START.finditer("\n".join(lines))]
    cuts = zip([0, *starts], [*starts, len(text)], strict=True)
    parts = [_part(text[start:end]) for start, end in cuts if text[start:end].strip()]
    if not any(part.address for part in parts):
        return parts
    # Where pages state their addresses, a heading without one is part of the page before it.
    pages: list[list[ListedPage]] = []
    for part in parts:
        if part.address or not pages:
            pages.append([])
        pages[-1].append(part)
    return [page[0]._replace(text="".join(part.text for part in page)) for page in pages]


def _part(text: str) -> ListedPage:
    if not (start := START.match(text)):
        return ListedPage("", "", text)
    head, body, address = start[0], text[start.end() :], ""
    if found := IN_FRONT_MATTER.search(head):
        address = found[1]
    elif found := UNDER_TITLE.match(body):
        address, body = found[1], body[found.end() :]
    elif found := IN_TITLE.search(head):
        address, head = found[2], head.replace(found[1], "")
    title = re.search(r"(?m)^(?:#|title:) (.*)", head)
    return ListedPage(title[1] if title else "", address, head + body)
