"""What a Word file's styles and numbering say about a paragraph or a run."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ingest.values import falsy

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
BODY_LEVEL = 9
"""The outline level of text that is no heading."""
LARGEST_SPELT = 3999


def value(node: Any, *path: str) -> str | None:
    """The `val` of the element at `path`. It is empty for one that has none, as most switches."""
    found = None if node is None else node.find("/".join(W + name for name in path))
    return None if found is None else found.get(f"{W}val", "")


class WordStyles:
    def __init__(self, styles: Any) -> None:
        self._by_id = {each.get(f"{W}styleId"): each for each in styles.iterfind(f"{W}style")}

    def name(self, paragraph: Any) -> str:
        """Built-in styles have their English names in a file of any language."""
        return (value(self._by_id.get(value(paragraph, "pPr", "pStyle")), "name") or "").lower()

    def of_paragraph(self, paragraph: Any, *path: str) -> str | None:
        holders = [paragraph, *self._chain(value(paragraph, "pPr", "pStyle"))]
        return _first(holders, "pPr", *path)

    def heading_level(self, paragraph: Any) -> int | None:
        """The title's is 0."""
        word, _, number = self.name(paragraph).partition(" ")
        if word == "title" and not number:
            return 0
        if word == "heading" and number.isdecimal():
            return int(number)
        level = int(self.of_paragraph(paragraph, "outlineLvl") or BODY_LEVEL)
        return level + 1 if level < BODY_LEVEL else None

    def switches(self, run: Any, paragraph: Any, *names: str) -> bool:
        """Whether a run has one of these properties, itself or by its style or its paragraph's."""
        styles = value(run, "rPr", "rStyle"), value(paragraph, "pPr", "pStyle")
        holders = [run, *(style for id in styles for style in self._chain(id))]
        found = (_first(holders, "rPr", name) for name in names)
        return any(each is not None and not falsy(each) for each in found)

    def _chain(self, id: str | None) -> Iterator[Any]:
        seen = set()
        while id and id in self._by_id and id not in seen:
            seen.add(id)
            yield self._by_id[id]
            id = value(self._by_id[id], "basedOn")


class WordNumbering:
    """Counts as Word does, since a policy's clauses are cited by their numbers."""

    def __init__(self, numbering: Any) -> None:
        nodes = [] if numbering is None else list(numbering)
        self._lists = {node.get(f"{W}numId"): node for node in nodes if node.tag == f"{W}num"}
        self._schemes = {node.get(f"{W}abstractNumId"): node for node in nodes}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[str | None, int]] = set()

    def next(self, id: str | None, depth: int) -> str:
        """The label of a list's next item, such as "2.1" or "-". Empty outside a list."""
        if id not in self._lists or (level := self._level(id, depth)) is None:
            return ""
        if value(level, "numFmt") == "bullet":
            return "-"
        counts = self._counts[value(self._lists[id], "abstractNumId")]
        counts[depth] = counts[depth] + 1 if depth in counts else self._start(id, depth)
        restart = value(self._override(id, depth), "startOverride")
        if restart and (id, depth) not in self._started:
            counts[depth] = int(restart)
        self._started.add((id, depth))
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        label = (value(level, "lvlText") or "")[:100]
        for above in range(depth + 1):
            if (mark := f"%{above + 1}") in label:
                number = counts.setdefault(above, self._start(id, above))
                label = label.replace(mark, _spelt(number, value(self._level(id, above), "numFmt")))
        return label

    def _override(self, id: str | None, depth: int) -> Any:
        return self._lists[id].find(f"{W}lvlOverride[@{W}ilvl='{depth}']")

    def _level(self, id: str | None, depth: int) -> Any:
        scheme = self._schemes.get(value(self._lists[id], "abstractNumId"))
        for holder in self._override(id, depth), scheme:
            if holder is not None and (found := holder.findall(f"{W}lvl[@{W}ilvl='{depth}']")):
                return found[0]
        return None

    def _start(self, id: str | None, depth: int) -> int:
        return int(value(self._level(id, depth), "start") or 0)


def _first(holders: list[Any], *path: str) -> str | None:
    return next((found for each in holders if (found := value(each, *path)) is not None), None)


def _spelt(number: int, style: str | None) -> str:
    if style == "none":
        return ""
    if not style or not style.endswith(("Letter", "Roman")) or not 0 < number <= LARGEST_SPELT:
        return f"{number:02}" if style == "decimalZero" else str(number)
    laps, letter = divmod(number - 1, 26)
    text = chr(ord("A") + letter) * (laps + 1) if "Letter" in style else _roman(number)
    return text.lower() if style.startswith("lower") else text


def _roman(number: int) -> str:
    text = "I" * number
    for long, short in (
        *(("I" * 5, "V"), ("VV", "X"), ("X" * 5, "L"), ("LL", "C"), ("C" * 5, "D"), ("DD", "M")),
        *(("DCCCC", "CM"), ("CCCC", "CD"), ("LXXXX", "XC"), ("XXXX", "XL")),
        *(("VIIII", "IX"), ("IIII", "IV")),
    ):
        text = text.replace(long, short)
    return text
