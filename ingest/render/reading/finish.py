"""From converted text to a page: title, headings, anchors and links, with the code put back."""

import posixpath
import re

from ingest.render.reading.catalog import Kind
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import SLOT, UnlinkedPage
from ingest.render.text import landmarks, languages
from ingest.render.text.anchors import NO_ANCHOR, Anchors, docutils
from ingest.render.text.placeholders import (
    MARK,
    OBJECT,
    PREFIX,
    Anchor,
    Code,
    Link,
    continued,
    indented,
)
from ingest.values import line
from store.chunk import plain
from store.page import Heading

HEADING = re.compile(r"\n {0,3}(?:(?:> )++(?=##))?(#{1,6})[ \t]+([^\n]*)")
SHORT_NOTE = re.compile(r"""(\n[ \t>]*+\[\^[^]\n]++\]):(?= *+\S++ *+(?:\n|["'(]))""")
"""A footnote that has the shape of a link's definition, and would vanish as one."""
EXPLICIT = re.compile(r"\\?\{:? *(?:\.[\w-]+ +)*#([^\s{}]+)[^{}]*\}$")
ANCHOR = re.compile(r"\0a(\d+);")
BADGE = re.compile(r"\0b\d+;")
LABELLED = re.compile(r"\n((?:\0a\d+;\s*+)++)((?<=\n)#{1,6} .*)?")
PAYLOAD = r"data:[\w/+.-]*+(?:;[\w=-]++)*+,"
INLINE_DATA = re.compile(rf"\]\(\s*<?(?:{PAYLOAD}|attachment:)(?:[^()]++|\([^()]*+\))*+\)")
DEFINED_DATA = re.compile(rf"\n {{0,3}}\[([^\]\n]+)\]:\s*<?{PAYLOAD}.*")
BARE_DATA = re.compile(r"data:[\w/+.-]++(?:;[\w=-]++)*?;base64,[\w+/=%]{40,}+")
TARGET = re.compile(
    r"\](?:\( *+|: ++(?=\S++ *+(?:\n|[\"'(]))|: ++(?=<))"
    r"(<[^<>\n\0]++>|(?:[^\s()<\0]++|\([^\s()\0]*+\))++)(?=[\s)])"
)
DEFINITION = re.compile(r"(?:\A|\n)[ \t>]*\[(?!\^)[^\]\n]+\Z")
SCHEME = re.compile(r"<?(?:[A-Za-z][\w+.-]*:|//|#)")
BLANKS = re.compile(r"\n(?:[ \t]++\n|\n(?=[ \t]*+\n))(?:[ \t]*+\n)*+")
QUOTED_BLANKS = re.compile(r"\n([ \t]*>[ \t>]*\n)(?:[ \t]*>[ \t>]*\n)+")
MARKUP = re.compile(r"[][\0`*_\\~]")
LEAD = re.compile(PREFIX)
LINE_END = re.compile(rf"(?:{landmarks.POINTS}\S*+)?\n")


def finish(text: str, reading: Reading, title: str = "") -> UnlinkedPage:
    text = SHORT_NOTE.sub(r"\1", _without_payloads(f"\n{text}\n"))
    text = TARGET.sub(lambda found: _slot(found, reading), text)
    text, made_title = _titled(text, reading, title)
    found = list(HEADING.finditer(text))
    parsed = [_heading(heading[2], reading) for heading in found]
    style = "docutils" if reading.name.lower().endswith(".rst") else reading.site.anchors
    anchors = Anchors(style, [explicit for _, _, explicit in parsed])
    restorer = _Restorer(reading)
    headings: list[Heading] = []
    labels: dict[str, tuple[str, str]] = {}
    waiting: list[str] = []
    lines = section = 0
    for index, (heading, (markup, words, anchor)) in enumerate(zip(found, parsed, strict=True)):
        if not anchor and not (made_title and index == 0):
            anchor = anchors.next(words)
            if reading.site.generator == "sphinx" and reading.name.lower().endswith(".md"):
                anchor = _by_label(heading[2], anchor, waiting, reading)
        anchor = "" if anchor == NO_ANCHOR else anchor
        depth = max((piece.depth for piece in _anchors(heading[2], reading)), default=0)
        section = section if depth else len(heading[1])
        level = min(section + depth, 6)
        headings.append(Heading(lines + 1, level, anchor, words))
        following = found[index + 1].start() if index + 1 < len(found) else len(text)
        body = text[heading.end() : following]
        _labels(heading[2], body, headings[-1], labels, reading)
        body = _with_points(heading[2], body, waiting, reading)
        body = QUOTED_BLANKS.sub(r"\n\1", BLANKS.sub("\n\n", body + "\n"))
        if following == len(text):
            body = body.rstrip() + "\n"
        quotes = heading[0].lstrip().partition("#")[0]
        lines += restorer.add(f"{quotes}{'#' * level} {markup}{body}")
    labels = _implied_labels(headings, reading) | labels
    page, links, language = "".join(restorer.parts), tuple(restorer.links), languages.detect(text)
    boxes, points = landmarks.extract(page)
    named = {heading.anchor for heading in headings}
    others = tuple((name, number) for name, number in points if name not in named)
    page = landmarks.unmarked(page)
    unbuilt = tuple(dict.fromkeys(reading.unbuilt))
    return UnlinkedPage(
        headings[0].text, page, links, tuple(headings), labels, language, boxes, others, unbuilt
    )


def file_title(name: str) -> str:
    folder, file = posixpath.split(posixpath.splitext(name)[0])
    if file.lower() in ("index", "_index", "readme") and folder:
        file = posixpath.basename(folder)
    words = " ".join(re.sub(r"[-_]", " ", file).split()) or file
    return words[:1].upper() + words[1:]


def _without_payloads(text: str) -> str:
    parts, at = [], 0
    for found in INLINE_DATA.finditer(text):
        before, bracket, alt = text[at : found.start()].rpartition("[")
        while (
            bracket and alt.count("]") > alt.count("[") and "[" in before[-200:] and len(alt) < 999
        ):
            before, bracket, outer = before.rpartition("[")
            alt = f"{outer}[{alt}"
        parts += [before.removesuffix("!") if bracket else before, alt]
        at = found.end()
    text = "".join([*parts, text[at:]])
    if names := {name.lower() for name in DEFINED_DATA.findall(text)}:
        text = re.sub(
            r"!\[([^][\n]*)\](?:\[([^][\n]*)\])?(?!\()",
            lambda use: use[1] if (use[2] or use[1]).lower() in names else use[0],
            DEFINED_DATA.sub("", text),
        )
    return BARE_DATA.sub("", text)


def _slot(found: re.Match[str], reading: Reading) -> str:
    target, start = found[1], found.start()
    if SCHEME.match(target) and not (reading.site.url and target.startswith(reading.site.origin)):
        return found[0]
    if found[0][1] == ":" and not DEFINITION.search(found.string[max(start - 300, 0) : start]):
        return found[0]
    return found[0][: -len(target)] + reading.stash(Link(landmarks.unmarked(target)))


def _titled(text: str, reading: Reading, given: str) -> tuple[str, bool]:
    """The text under its title and description, and whether that title had to be made."""
    meta = reading.meta
    stated = given or line(meta.get("title"))
    first = HEADING.search(text)
    title = ""
    listed = reading.site.titles.get(reading.site.relative(reading.name), "")
    words = _heading(first[2], reading)[1] if first else ""
    if first and words and (first[1] == "#" or words == _heading(listed, reading)[1]):
        opens = not ANCHOR.sub("", text[: first.start()]).strip()
        same = words.lower() == _heading(stated, reading)[1].lower()
        if not stated or same or (opens and not given and not reading.site.shows_title):
            above = text[: first.start()]
            title = first[2] + "".join(found[0] for found in ANCHOR.finditer(above) if opens)
            text = ("" if opens else above) + "\n" * (not opens) + text[first.end() :]
    made = not title
    if made:
        title = stated or listed or line(meta.get("sidebartitle") or meta.get("linktitle"))
        title, text = title or file_title(reading.name), "\n" + text
    if opening := reading.site.opening(meta):
        text = f"\n\n{reading.embedded('md', opening)}\n{text}"
    description = "" if given else line(meta.get("description"))
    if description and not text.lstrip().startswith(description):
        text = "\n\n" + "\\" * description.startswith(("#", "```")) + description + "\n" + text
    # A label belongs to the heading under it.
    return LABELLED.sub(lambda found: _onto_heading(found, reading), f"\n# {title}{text}"), made


def _onto_heading(found: re.Match[str], reading: Reading) -> str:
    """Where a generator gives each heading an id, an <a id> above one is for old links."""
    has_own = reading.site.name and reading.catalog.kind_of(reading.name) is Kind.MARKUP
    marks = ANCHOR.finditer(found[1])
    moved = (mark[0] for mark in marks if not has_own or reading.stash.pieces[int(mark[1])].label)
    return f"\n\n{found[2]}{''.join(moved)}" if found[2] else found[0]


def _heading(source: str, reading: Reading) -> tuple[str, str, str]:
    """Its Markdown, its words, and the id that its author gave it."""
    names = (piece.name for piece in _anchors(source, reading) if not piece.label)
    anchor = min(names, key=NO_ANCHOR.__eq__, default="")
    source = landmarks.unmarked(ANCHOR.sub("", source)).strip()
    if source.endswith("#") and source.rstrip("#").endswith(" "):
        source = source.rstrip("#").rstrip()
    if source.endswith("}") and (found := EXPLICIT.search(source, max(len(source) - 500, 0))):
        anchor, source = found[1], source[: found.start()].rstrip()
    words = BADGE.sub("", source[:1000])
    if MARKUP.search(words):
        words = re.sub(r"!?\[([^][]*)\](?:\([^()]*\)|\[[^][]*\])", r"\1", words)
        parts = re.split(r"`+ ?([^`]*?) ?`+", reading.stash.words(words))
        emphasis = r"(?<!\\)(\*{1,3}|~~|\b_{1,2})(?=\S)(.+?)(?<=[^\s\\])\1(?<!_(?=\w))"
        parts[::2] = [plain(re.sub(emphasis, r"\2", part)) for part in parts[::2]]
        words = "".join(parts).replace("\0", "")
    return source, " ".join(words.split()), anchor


def _by_label(title: str, slug: str, waiting: list[str], reading: Reading) -> str:
    """In MyST a section goes by its nearest label. Its slug still leads there."""
    pieces = _anchors(title, reading)
    names = [docutils(piece.name) for piece in pieces if not piece.name.startswith(OBJECT)]
    if not (names and names[-1]):
        return slug
    waiting.append(slug)
    return names[-1]


def _labels(
    title: str, body: str, heading: Heading, labels: dict[str, tuple[str, str]], reading: Reading
) -> None:
    for source, own in ((title, True), (body, False)):
        for piece in _anchors(source, reading):
            if piece.name.startswith(OBJECT):
                labels.setdefault(piece.name, (heading.anchor, heading.text))
            elif piece.label:
                anchor = heading.anchor if own else docutils(piece.name)
                labels[piece.name.lower()] = (anchor, heading.text)


def _with_points(title: str, body: str, waiting: list[str], reading: Reading) -> str:
    """Each anchor moves to the first line from it on that has text, or is left `waiting`."""
    if not waiting and "\0a" not in title + body:
        return body
    lines = (title + body).split("\n")
    for number, text in enumerate(lines):
        pieces = (piece for piece in _anchors(text, reading) if not piece.name.startswith(OBJECT))
        names = (docutils(piece.name) if piece.label else piece.name for piece in pieces)
        waiting += (name for name in names if " " not in name)
        lines[number] = kept = ANCHOR.sub("", text) if number else ""
        if not number or kept.strip(" \t>" + landmarks.CLOSES):
            end = len(kept.rstrip())
            lines[number] = kept[:end] + landmarks.point(" ".join(waiting)) + kept[end:]
            waiting.clear()
    return "\n".join(lines)


def _implied_labels(headings: list[Heading], reading: Reading) -> dict[str, tuple[str, str]]:
    """DocFX's `uid`, and the headings for Sphinx's autosectionlabel and MkDocs' autorefs."""
    labels = (
        {OBJECT + uid: ("", headings[0].text)} if (uid := line(reading.meta.get("uid"))) else {}
    )
    page = posixpath.splitext(reading.site.relative(reading.name))[0]
    for heading in reversed(headings) if reading.site.labels_headings else ():
        names = OBJECT + heading.anchor, heading.text.lower(), f"{page}:{heading.text}".lower()
        labels |= dict.fromkeys(names, (heading.anchor, heading.text))
    return labels


def _anchors(source: str, reading: Reading) -> list[Anchor]:
    return [reading.stash.pieces[int(number)] for number in ANCHOR.findall(source)]


class _Restorer:
    """Puts back what was stashed, each code block under the prefix that its placeholder now has."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.parts: list[str] = []
        self.links: list[Link] = []
        self.seen: set[str] = set()

    def add(self, text: str) -> int:
        text = MARK.sub(self._piece, text)
        self.parts.append(text)
        return landmarks.unmarked(text).count("\n")

    def _piece(self, mark: re.Match[str]) -> str:
        piece = self.reading.stash.pieces[int(mark[1])]
        if isinstance(piece, Link):
            self.links.append(piece)
            return SLOT
        if isinstance(piece, Anchor):
            return ""
        text = self._code(piece, mark) if isinstance(piece, Code) else piece
        if mark[1] in self.seen:
            self.reading.spend(len(text))
        self.seen.add(mark[1])
        return text

    def _code(self, code: Code, mark: re.Match[str]) -> str:
        text = mark.string
        before = text[max(mark.start() - 400, 0) : mark.start()].rpartition("\n")[2]
        lead = LEAD.match(before)[0]  # type: ignore[index]
        prefix = continued(lead)
        block = (
            code.written if code.written and prefix == code.prefix else indented(code.text, prefix)
        )
        after = "" if LINE_END.match(text, mark.end()) else "\n" + prefix
        return ("" if lead == before else "\n" + prefix) + block + after
