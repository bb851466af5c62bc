"""A docutils document as Markdown."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from docutils import nodes

from ingest.access.unseen import is_unseen
from ingest.render.formats import rst_fields
from ingest.render.markdown import directives, roles, tables
from ingest.render.markdown.elements import item, labelled, link
from ingest.render.reading.reading import Reading
from ingest.render.text.anchors import docutils as anchor
from ingest.render.text.placeholders import Anchor, Link, indented
from ingest.values import clean, line

TAB = "\ue009"
LISTS = (nodes.bullet_list, nodes.enumerated_list, nodes.field_list, nodes.option_list)


class Captured(nodes.General, nodes.Element):
    """A directive, as written."""


class Role(nodes.Inline, nodes.Element):
    pass


def _hides_next(above: nodes.Node | None) -> bool:
    """`rst-class` without content gives its classes to what follows it."""
    directive = above["directive"] if isinstance(above, Captured) else None
    is_class = directive and directive.name in ("rst-class", "cssclass") and not directive.body
    return bool(directive and is_class and is_unseen({"class": directive.argument}))


class MarkdownWriter:
    def __init__(self, reading: Reading, parse: Callable[[str], nodes.document]) -> None:
        self.reading, self.stash, self.parse = reading, reading.stash, parse
        self.targets: dict[str, str] = {}
        self.substitutions: dict[str, nodes.Element] = {}
        self.sections: set[str] = set()
        self.unnamed: Counter[str] = Counter()
        self.level = 0

    def learn(self, document: nodes.document) -> None:
        """Note the link targets and substitutions, which the text of directives may also use."""
        targets = list(document.findall(nodes.target))
        for target in targets:
            for name in target["names"] + target["dupnames"]:
                self.targets[name] = target.get("refuri") or target.get("refname", "") + "_"
        for section in document.findall(nodes.section):
            self.sections.update(section["names"] + section["dupnames"])
        anonymous = (target for target in targets if target.get("anonymous"))
        references = (node for node in document.findall(nodes.reference) if node.get("anonymous"))
        for reference, target in zip(references, anonymous, strict=False):
            reference["refuri"] = target.get("refuri", "")
        self.substitutions |= document.substitution_defs

    def document(self, text: str) -> str:
        if not text.strip():
            return ""
        document = self.parse(text)
        self.learn(document)
        with self.reading.inside(self.reading.current):
            return self.blocks(document)

    def blocks(self, parent: nodes.Element, between: str = "\n\n") -> str:
        pairs = pairwise([None, *parent.children])
        shown = (node for above, node in pairs if node is not None and not _hides_next(above))
        return between.join(filter(None, map(self.block, shown)))

    def block(self, node: nodes.Node) -> str:
        match node:
            case Captured():
                text = directives.convert(node["directive"], self.reading, self.document)
                return text.strip("\n")
            case nodes.section():
                self.level += 1
                text = self.blocks(node)
                self.level -= 1
                return text
            case nodes.title():
                return f"{'#' * min(max(self.level, 1), 6)} {self.inline(node)}"
            case nodes.literal_block() | nodes.doctest_block():
                language = "pycon" if isinstance(node, nodes.doctest_block) else ""
                return self.stash.code(clean(node.astext()).replace(TAB, "\t"), language)
            case nodes.target() if not node.get("refuri") and not node.get("refname"):
                return "".join(self.stash(Anchor(name, True)) for name in node["names"])
            case nodes.system_message() if node["level"] > 2:
                # What docutils cannot parse, such as a ragged table, is kept as written.
                written = (self.block(child) for child in node.children[1:])
                return "\n\n".join(written)
            case nodes.Invisible() | nodes.system_message():
                return ""
            case nodes.field_list() if rst_fields.describes_code(node):
                return rst_fields.convert(node, self.blocks, self.stash)
            case nodes.Element() if isinstance(node, LISTS):
                return self._list(node)
            case nodes.term() | nodes.field_name():
                return labelled(self.inline(node))
            case nodes.option_group():
                return labelled(self.stash.span(node.astext()))
            case nodes.table():
                rows = [list(map(self._cell, row.children)) for row in node.findall(nodes.row)]
                cells, head = tables.laid_out(rows, self.reading), node.next_node(nodes.thead)
                return tables.of_cells(cells, self.reading, has_header=head is not None)
            case nodes.block_quote():
                text = self.blocks(node)
                return "> " + indented(text, "> ") if text and "\0c" not in text else text
            case nodes.footnote() | nodes.citation():
                body = " ".join(
                    self.block(child) for child in node if not isinstance(child, nodes.label)
                )
                return f"[^{clean(''.join(node['names'][:1])) or self._number('note')}]: {body}"
            case nodes.transition():
                return "---"
            case nodes.line_block():
                return self.blocks(node, "\n")
            case nodes.TextElement():
                text = self.inline(node)
                return ("\n" + text).replace("\n# ", "\n\\# ")[1:]
            case nodes.Element():
                return self.blocks(node)
        return ""

    def _cell(self, node: Any) -> tables.SpanningCell:
        rows, columns = (1 + node.get(key, 0) for key in ("morerows", "morecols"))
        return tables.SpanningCell(rows, columns, self.block(node))

    def _number(self, series: str) -> str:
        """Footnotes without names meet their marks by their order."""
        self.unnamed[series] += 1
        return f"note-{self.unnamed[series]}"

    def _list(self, node: nodes.Element) -> str:
        start = node.get("start", 1)
        ordered = isinstance(node, nodes.enumerated_list)
        entries = [
            item(f"{start + index}. " if ordered else "- ", self.block(child))
            for index, child in enumerate(node.children)
        ]
        return ("\n\n" if any("\n\n" in entry for entry in entries) else "\n").join(entries)

    def inline(self, parent: nodes.Element) -> str:
        return "".join(map(self._inline, parent.children))

    def _inline(self, node: nodes.Node) -> str:
        match node:
            case Role():
                return roles.convert(node["name"], clean(node["text"]), self.reading)
            case nodes.literal() | nodes.title_reference():
                return self.stash.span(clean(node.astext()).replace(TAB, " "))
            case nodes.strong():
                return f"**{self.inline(node)}**"
            case nodes.emphasis():
                return f"*{self.inline(node)}*"
            case nodes.reference():
                return self._reference(node)
            case nodes.footnote_reference() | nodes.citation_reference():
                return f"[^{clean(node.get('refname', '')) or self._number('mark')}]"
            case nodes.substitution_reference():
                return self._substitution(node["refname"])
            case nodes.Element():
                return self.inline(node)
        return clean(node.astext()).replace(TAB, " ")

    def _reference(self, node: nodes.reference) -> str:
        label = " ".join(self.inline(node).split())
        name = node.get("refname", "")
        target = node.get("refuri") or name + "_"
        for _ in range(5):
            if target.endswith("_") and target[:-1] in self.targets:
                name, target = target[:-1] or name, self.targets[target[:-1]]
        if target in (label, f"mailto:{label}"):
            return label
        if not (name and target.endswith("_")):
            return link(label, clean(target))
        if name in self.sections or target == "_":
            return link(label, f"#{anchor(name)}")
        # It is not on this page, so it is another page's label or nothing at all.
        return self.stash(Link(clean(target[:-1]), "ref", self.stash.words(label)))

    def _substitution(self, name: str) -> str:
        if definition := self.substitutions.get(name):
            with self.reading.inside(self.reading.current):
                text = self.inline(definition)
            self.reading.spend(len(text) + 100)
            return text
        return line(self.reading.site.variables.get(name)) or f"|{name}|"
