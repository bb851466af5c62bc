"""Where warnings and tabs end, and where the anchors outside headings stand.

The page's text shows neither, since grep and a model have no use for them, but a reader has. So
Unicode's noncharacters mark these places until the lines of the page are numbered.
"""

import re

from ingest.render.text.placeholders import PREFIX
from store.page import Box

OPENS, CLOSES, POINTS = "\ufdd0", "\ufdd1", "\ufdd2"
TONES = {
    **dict.fromkeys(("warning", "caution", "attention", "important", "deprecated"), "warning"),
    **dict.fromkeys(("danger", "error", "failure", "bug"), "danger"),
    **dict.fromkeys(("tip", "hint", "check", "success"), "tip"),
    **dict.fromkeys(("tab", "details", "js", "ts"), "tab"),
}
MARK = re.compile(
    rf"{OPENS}(?P<tone>[a-z]++);|{POINTS}(?P<anchor>[^\s{POINTS}]++){POINTS}"
    rf"|(?:\n[ \t>]*+(?=\n))?\n[ \t>]*+{CLOSES}| ?{CLOSES}"
)
LEAD = re.compile(PREFIX)


def opening(kind: str) -> str:
    """Stands right before a box's label. Its end is CLOSES, as a paragraph of its own."""
    return f"{OPENS}{TONES.get(kind.lower(), 'note')};"


def point(names: str) -> str:
    """Stands at the end of the line that these anchors lead to. Spaces part them."""
    return "".join(POINTS + name + POINTS for name in re.findall(rf"[^\s\0{POINTS}]+", names))


def _has_marks(text: str) -> bool:
    return OPENS in text or CLOSES in text or POINTS in text


def unmarked(text: str) -> str:
    return MARK.sub("", text) if _has_marks(text) else text


def extract(text: str) -> tuple[tuple[Box, ...], tuple[tuple[str, int], ...]]:
    """The boxes and the anchors, with the line numbers of the text without its marks."""
    boxes: list[Box] = []
    opened: list[Box | None] = []
    anchors: dict[str, int] = {}
    line, at = 1, 0
    for mark in MARK.finditer(text) if _has_marks(text) else ():
        line, at = line + text.count("\n", at, mark.start()), mark.end()
        if mark["anchor"]:
            anchors.setdefault(mark["anchor"], line)
        elif mark["tone"]:
            # One that starts in the middle of a line, as in a table's cell, cannot be drawn.
            before = text[max(mark.start() - 200, 0) : mark.start()].rpartition("\n")[2]
            opened.append(Box(line, line, mark["tone"]) if LEAD.fullmatch(before) else None)
        elif opened and (box := opened.pop()):
            boxes.append(box._replace(last=line))
    return tuple(sorted(boxes)), tuple(anchors.items())
