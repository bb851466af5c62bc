"""Word: the text as it prints with every change accepted. Comments and margins are not read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from ingest.render.formats.office.package import local_name, opened
from ingest.render.formats.office.word_styles import W, WordNumbering, WordStyles, value
from ingest.render.formats.office.writing import (
    Part,
    Tables,
    Title,
    linked,
    literal,
    page,
    paragraph,
)
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.values import falsy, truthy, word_set

RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
UNSEEN = word_set("del moveFrom Fallback pPr rPr sdtPr rt")
"""Tracked deletions, the twin of a drawing that is kept for old programs, and properties."""
CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
WINGDINGS = {"F0FC": "✓", "F0FB": "✗", "F0FE": "☑", "F0FD": "☒", "F0A8": "☐", "F06F": "☐"}
MATH = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}
NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}


class Span(NamedTuple):
    text: str
    look: str = "{}"
    """The Markdown around it."""
    address: str | None = None


def read(reading: Reading) -> list[UnlinkedPage]:
    import docx

    with opened(reading.data, "Word") as file:
        document = docx.Document(file)
        if document.element.find(f".//{W}altChunk") is not None:
            reading.problems.append("A part of it is not yet converted. Save it anew in Word.")
        styles = WordStyles(document.styles.element)
        numbering = WordNumbering(_related(document.part, "numbering"))
        text = WordText(document.part, styles, numbering)
        parts = [*text.blocks(document.element.body), *text.notes()]
    return page(parts, reading)


@dataclass
class WordText:
    part: Any
    styles: WordStyles
    numbering: WordNumbering
    tables: Tables = field(default_factory=Tables)
    cited: dict[tuple[str, str], int] = field(default_factory=dict)
    """The number of each note that visible text refers to."""
    fields: list[bool] = field(default_factory=list)
    """For each field that is open, whether its code is being read, and not yet its result."""

    def blocks(self, node: Any) -> Iterator[Part]:
        for child in _within(node, "p", "tbl"):
            if local_name(child) == "tbl":
                yield self.tables.table(self._rows(child))
            elif not self.styles.name(child).startswith("toc "):
                boxes: list[Any] = []
                yield self._paragraph(child, boxes)
                for box in boxes:
                    yield from self.blocks(box)

    def notes(self) -> Iterator[str]:
        bodies = {
            (kind, note.get(f"{W}id")): note
            for kind in NOTES.values()
            if (root := _related(self.part, kind)) is not None
            for note in root
        }
        for key, number in list(self.cited.items()):
            yield f"[^{number}]: {self._flat(bodies[key])}"

    def _paragraph(self, node: Any, boxes: list[Any]) -> Part:
        spans = groupby(self._spans(node, node, boxes), lambda span: span[1:])
        text = "".join(_written("".join(span.text for span in run), *how) for how, run in spans)
        if not (text := paragraph(text).strip()):
            return ""
        depth = int(self.styles.of_paragraph(node, "numPr", "ilvl") or 0)
        label = literal(
            self.numbering.next(self.styles.of_paragraph(node, "numPr", "numId"), depth)
        )
        if (level := self.styles.heading_level(node)) is not None:
            return Title(level, f"{label.strip('-')} {text}")
        # Markdown takes a line that is indented further for code.
        return f"{' ' * min(2 * depth, 3)}{label} {' '.join(text.split())}" if label else text

    def _spans(self, node: Any, within: Any, boxes: list[Any]) -> Iterator[Span]:
        for child in node:
            name = local_name(child)
            if name == "r":
                yield from self._run(child, within, boxes)
            elif name not in UNSEEN:
                spans = list(self._spans(child, within, boxes))
                # A note's links are listed in another part, under ids that mean others here.
                is_link = (
                    name == "hyperlink" and within.getroottree().getroot() is self.part.element
                )
                if is_link and (relation := self.part.rels.get(child.get(RELATION_ID))):
                    spans = [span._replace(address=relation.target_ref) for span in spans]
                if name in MATH and spans:
                    spans = [Span(MATH[name].format("".join(span.text for span in spans)))]
                yield from spans

    def _run(self, run: Any, within: Any, boxes: list[Any]) -> Iterator[Span]:
        is_hidden = self.styles.switches(run, within, "vanish") or run.find(f"*/{W}del") is not None
        look = "~~{}~~" if self.styles.switches(run, within, "strike", "dstrike") else "{}"
        if value(run, "rPr", "vertAlign") == "superscript":
            look = look.format("^{}")
        for child in run:
            name = local_name(child)
            if name == "fldChar":
                stage = child.get(f"{W}fldCharType")
                if stage != "begin":
                    del self.fields[-1:]
                if stage != "end":
                    self.fields.append(stage == "begin")
            elif is_hidden or any(self.fields):
                continue
            elif name == "t" or name in CHARACTERS:
                yield Span(CHARACTERS.get(name, child.text or ""), look)
            elif name == "sym":
                yield Span(WINGDINGS.get(child.get(f"{W}char", "").upper(), "\ufffd"))
            elif name in NOTES:
                key = NOTES[name], child.get(f"{W}id")
                yield Span(f"[^{self.cited.setdefault(key, len(self.cited) + 1)}]")
            elif name == "ruby":
                yield from self._spans(child, within, boxes)
            else:
                boxes += _within(child, "txbxContent")

    def _rows(self, table: Any) -> list[list[str]]:
        """A merged cell's text stands in each of its places."""
        rows: list[list[str]] = []
        above: list[str] = []
        count = 0
        for row in _within(table, "tr"):
            if value(row, "trPr", "del") is not None or _is_on(value(row, "trPr", "hidden")):
                continue
            self.tables.afford(count := count + (skipped := _width(row, "trPr", "gridBefore")))
            cells = [""] * skipped
            for cell in _within(row, "tc"):
                if value(cell, "tcPr", "vMerge") in ("", "continue"):
                    text = "".join(above[len(cells) : len(cells) + 1])
                elif value(cell, "tcPr", "hMerge") in ("", "continue"):
                    text = "".join(cells[-1:])
                else:
                    text = self._flat(cell) if value(cell, "tcPr", "cellDel") is None else ""
                width = _width(cell, "tcPr", "gridSpan") or 1
                self.tables.afford(count := count + width)
                cells += [text] * width
            rows.append(above := cells)
        return rows

    def _flat(self, node: Any) -> str:
        texts = (part.text if isinstance(part, Title) else part for part in self.blocks(node))
        return " ".join(" ".join(texts).split())


def _within(node: Any, *names: str) -> Iterator[Any]:
    """The outermost visible elements of these names. Content controls may wrap any of them."""
    for child in node:
        if local_name(child) in names:
            yield child
        elif local_name(child) not in UNSEEN and not _is_hidden_drawing(child):
            yield from _within(child, *names)


def _is_hidden_drawing(node: Any) -> bool:
    own = (child for child in node if local_name(child) in ("docPr", "cNvPr"))
    style = (node.get("style") or "").replace(" ", "")
    return "visibility:hidden" in style or any(truthy(each.get("hidden")) for each in own)


def _is_on(switch: str | None) -> bool:
    return switch is not None and not falsy(switch)


def _width(node: Any, *path: str) -> int:
    return max(int(value(node, *path) or 0), 0)


def _written(text: str, look: str, address: str | None) -> str:
    """The spaces stay outside the marks, where Markdown needs them."""
    if not (words := text.strip()):
        return text
    return text.replace(words, linked(look.format(literal(words)), address), 1)


def _related(part: Any, kind: str) -> Any:
    from docx.oxml import parse_xml

    found = (each for each in part.rels.values() if each.reltype.endswith(f"/{kind}"))
    return next((parse_xml(each.target_part.blob) for each in found), None)
