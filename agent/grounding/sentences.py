"""Cuts an answer's Markdown into the parts that are checked one by one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from agent.grounding.links import BLOCKS, LINK
from agent.grounding.names import CODE_SPAN

LINE_START = re.compile(r"(?:[ \t>]|[-*+][ \t]|\d{1,3}[.)][ \t]|#{1,6}[ \t])*+")
RULE = re.compile(r"[\s|:=*_-]*")
ABBREVIATION = re.compile(
    r"(?i)(?:\b(?:e\.g|i\.e|vs|etc|cf|approx|no|mr|ms|dr|st|inc)|\b[A-Z])\.\Z"
)
MASK = "\ue000"
SENTENCE_END = re.compile(
    rf"""(?:[.!?]+["'”)*_]*+(?=\s|{MASK})|[。！？]+[」）*]*+)
         (?:\ ?\(?{MASK}++\)?[.,]?(?=\s+[^a-z\s]|\s*$|(?<=[^ ])\s*{MASK}))*+""",
    re.VERBOSE,
)
"""Citations that follow the full stop belong to the sentence before them."""


@dataclass(frozen=True)
class Part:
    kind: Literal["layout", "sentence", "heading", "code"]
    text: str
    language: str = ""
    """Of code."""


def parts_of(markdown: str) -> list[Part]:
    """Their texts, joined, are the Markdown."""
    lines, at = re.findall(r"[^\n]*\n|[^\n]+", markdown), 0
    parts: list[Part] = []
    for token in BLOCKS.parse(markdown):
        if token.type in ("fence", "code_block") and token.map:
            first, after = token.map
            parts += _prose(lines[at:first])
            code = "".join(lines[first:after])
            parts += [
                Part("code", code.rstrip(), token.info),
                Part("layout", code[len(code.rstrip()) :]),
            ]
            at = after
    return [part for part in [*parts, *_prose(lines[at:])] if part.text]


def finished(markdown: str) -> str:
    """The text without its last part, which may still grow or be followed by its citation."""
    parts = parts_of(markdown)
    said = [n for n, part in enumerate(parts) if part.kind != "layout"]
    # A "[" or "(" after a full stop may be the start of that sentence's citation.
    if said and re.match(r"[\[(【/]", parts[said[-1]].text):
        del said[-1]
    return "".join(part.text for part in parts[: said[-2] + 1]) if said[1:] else ""


def _prose(lines: list[str]) -> Iterator[Part]:
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        start = LINE_START.match(line).end()  # type: ignore[union-attr]
        text = line[start:].rstrip()
        if RULE.fullmatch(text):
            yield Part("layout", line)
            continue
        yield Part("layout", line[:start])
        if "#" in line[:start] or ("|" in following and RULE.fullmatch(following)):
            yield Part("heading", text)
        elif text.startswith("|"):
            # The closing bar stays outside, so that a citation or a mark lands in the last cell.
            text = text.rstrip("| ")
            yield Part("sentence", text)
        else:
            yield from _sentences(text)
        yield Part("layout", line[start + len(text) :])


def _sentences(text: str) -> Iterator[Part]:
    masked = CODE_SPAN.sub(lambda span: "x" * len(span[0]), text)
    masked = LINK.sub(lambda link: MASK * len(link[0]), masked)
    start = 0
    for stop in SENTENCE_END.finditer(masked):
        rest = masked[stop.end() : stop.end() + 100].lstrip()
        abbreviated = ABBREVIATION.search(masked[max(stop.start() - 8, 0) : stop.end()])
        if rest and not (abbreviated and start < stop.start() - 3):
            after = len(masked) - len(masked[stop.end() :].lstrip())
            yield Part("sentence", text[start : stop.end()])
            yield Part("layout", text[stop.end() : after])
            start = after
    yield Part("sentence", text[start:])
