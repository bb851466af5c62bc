"""Puts an answer's citations right: mends those that it has, and adds those that it lacks."""

import re
from dataclasses import dataclass

from agent.docs import LineRange
from agent.grounding.citations import CITATION, Citations, covers, target
from agent.grounding.claims import Support
from agent.grounding.evidence import Evidence
from agent.grounding.links import LINK, destination, escaped
from agent.grounding.markers import is_marker
from agent.grounding.names import ADDRESSES, CODE_SPAN

LINK_OUTSIDE_CODE = re.compile(rf"{CODE_SPAN.pattern}|(?P<space> ?){LINK.pattern}")
BEFORE_A_NAME = re.compile(r"(?i)\b(?:the|in|under|see)\Z")


@dataclass(frozen=True)
class Wording:
    """A sentence as it was written, and as it reads without its links."""

    written: str
    words: str
    markers: frozenset[int]
    """Where those links start whose label only marks a source."""


class Attribution:
    """Goes through one answer from start to end."""

    def __init__(self, evidence: Evidence) -> None:
        self.citations = Citations(evidence)
        self.removed = 0
        self._evidence = evidence
        self._cited: list[LineRange] = []
        self._owed: list[Support] = []

    def wording(self, sentence: str) -> Wording:
        links = (
            link for link in LINK_OUTSIDE_CODE.finditer(sentence) if link["target"] is not None
        )
        markers = frozenset(link.start() for link in links if self._is_marker(link))
        words = LINK_OUTSIDE_CODE.sub(lambda link: _words_of(link, markers), sentence)
        return Wording(sentence, words, markers)

    def mend(self, wording: Wording, support: Support) -> tuple[str, bool]:
        """The sentence with each citation trimmed to what was read, and whether any is left."""
        wanted, before = [(one.file, one.line) for one in support.sources], len(self._cited)

        def mended(link: re.Match[str]) -> str:
            if link["target"] is None:
                return link[0]
            address, marks = destination(link["target"]), link.start() in wording.markers
            if lines := self.citations.lines_at(address, wanted):
                self._cited.append(lines)
                number = self.citations.cite(lines)
                label = number if marks else link["label"]
                if not link["label"] and _is_a_word(link):
                    label = escaped(self._evidence.pages[lines.file].title)
                return f"{link['space']}[{label}]({target(lines)})"
            if CITATION.fullmatch(address) or (marks and not ADDRESSES.match(address)):
                self.removed += 1
                return _words_of(link, wording.markers)
            return link[0]

        return LINK_OUTSIDE_CODE.sub(mended, wording.written), len(self._cited) > before

    def owe(self, support: Support) -> None:
        """Note a true sentence. A citation later in its paragraph may yet cover it."""
        self._owed.append(support)

    def list_only(self, code: Support) -> None:
        """A link cannot stand in code, so its source is only listed, if nothing else is."""
        if code.sources and code.sources[0].file and not self.citations.made:
            self.citations.cite(
                self.citations.paragraph_at(code.sources[0].file, code.sources[0].line)
            )

    def settle(self) -> str:
        """The citations that the sentences since the last call still lack, to follow the last."""
        added = ""
        for support in self._owed:
            for source in filter(lambda source: source.file, support.sources):
                places = [(source.file, source.line), *support.also]
                if not any(covers(lines, *place) for lines in self._cited for place in places):
                    made = (one.range for one in self.citations.made)
                    lines = next((one for one in made if covers(one, *places[0])), None)
                    self._cited.append(lines := lines or self.citations.paragraph_at(*places[0]))
                    added += f" [{self.citations.cite(lines)}]({target(lines)})"
        self._cited, self._owed = [], []
        return added

    def _is_marker(self, link: re.Match[str]) -> bool:
        lines = self.citations.lines_at(destination(link["target"]))
        text = self._evidence.lines[lines.file][lines.first - 1 : lines.last] if lines else []
        return is_marker(link, "\n".join(text), len(self.citations.made) + 1)


def _is_a_word(link: re.Match[str]) -> bool:
    """Whether a bare path is part of its sentence, where a number would not read."""
    if not link.start():
        return bool(re.match(" [a-z]", link.string[link.end() :]))
    return bool(BEFORE_A_NAME.search(link.string[: link.start()][-20:]))


def _words_of(link: re.Match[str], markers: frozenset[int]) -> str:
    if link["target"] is None:
        return link[0]
    return "" if link.start() in markers else link["space"] + link["label"]
