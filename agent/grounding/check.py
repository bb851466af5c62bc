"""The check of what a model wrote against what it read. No model takes part."""

import re
from dataclasses import dataclass, replace

from agent.answer import Citation, Status
from agent.docs import LineRange
from agent.grounding.citations import CITATION, Citations, covers, target
from agent.grounding.claims import Support, support_of_code, support_of_sentence
from agent.grounding.evidence import Evidence
from agent.grounding.forms import as_links
from agent.grounding.links import LINK, destination
from agent.grounding.markers import is_marker
from agent.grounding.names import ADDRESSES, CODE_SPAN
from agent.grounding.sentences import Part, parts_of
from agent.grounding.speech import CONTRAST, declines
from agent.grounding.words import language

MARK = "**⚠ Not found in the docs.**"
RESTS = 0.74
"""The share of an answer's terms that the evidence must have."""
RESTS_AT_ALL = 0.45
"""Below this share nothing of an answer is shown."""
CITED = 0.6
"""The share from which a sentence is given its citation."""
STRAY, STRAY_TERMS = 0.2, 5
"""A sentence with so many terms and less than this share fails even in a good answer."""
NO_CLAIM = Support((), 0, 1, ())
LINK_OUTSIDE_CODE = re.compile(rf"{CODE_SPAN.pattern}|(?P<space> ?){LINK.pattern}")


@dataclass(frozen=True)
class CheckedText:
    status: Status
    """"passages" if it rests on nothing, and so must not be shown."""
    text: str
    draft: str
    """The text with its citations as a model writes them. Addresses would teach it to cite so."""
    citations: list[Citation]
    removed: int
    unsupported: list[str]
    faults: list[str]
    """What to tell the model about each unsupported part."""
    has_false_values: bool
    translated: bool
    """Whether it is in another language than the docs, so that only its values were checked."""
    firm: bool
    """Whether each part stands by itself, so that no later text can put it in doubt."""
    evidence: Evidence


@dataclass(frozen=True)
class Finding:
    part: Part
    """With its citations put right."""
    words: str = ""
    support: Support = NO_CLAIM
    grounded: bool = False
    """Whether something that was read stands behind it."""
    removed: int = 0


class Checker:
    """Remembers each sentence's support, so that a growing text is cheap to check again."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._supports: dict[tuple[str, bool], Support] = {}

    def check(self, markdown: str) -> CheckedText:
        clean = markdown.encode(errors="replace").decode().replace("\r", "").replace("\0", "")
        clean = clean.replace(f" {MARK}", "").replace(MARK, "").lstrip("\n").rstrip()
        parts = parts_of(as_links(clean, lambda text: text.lower() in self._evidence.text))
        prose = " ".join(part.text for part in parts if part.kind == "sentence")
        prose = ADDRESSES.sub(" ", LINK_OUTSIDE_CODE.sub(lambda found: found["label"] or "", prose))
        languages = self._evidence.languages
        translated = bool(languages) and language(prose) not in languages
        citations = Citations(self._evidence)
        findings = [self._find(part, citations, translated) for part in parts]

        worded = [f.support for f in findings if f.part.kind == "sentence" and not translated]
        share = (1 + sum(s.share * s.size for s in worded)) / (1 + sum(s.size for s in worded))
        doubted = [f for f in findings if _is_doubted(f, translated)]
        failed = [f for f in doubted if f.support.missing or share < RESTS or _is_stray(f.support)]
        draft = "".join(_marked(f.part) if f in failed else f.part.text for f in findings).strip(
            "\n"
        )
        text = citations.shown(draft)
        return CheckedText(
            _status(findings, failed, share),
            text,
            draft,
            citations.made,
            sum(finding.removed for finding in findings),
            _as_shown([citations.shown(finding.part.text).strip() for finding in failed], text),
            [_fault(finding) for finding in failed],
            has_false_values=any(finding.support.missing for finding in failed),
            translated=translated,
            firm=not doubted,
            evidence=self._evidence,
        )

    def _find(self, part: Part, citations: Citations, translated: bool) -> Finding:
        if part.kind == "layout":
            return Finding(part)
        if part.kind == "code":
            code = re.sub(r"\A.*(?:```|~~~).*\n", "", part.text)
            support = support_of_code(code, part.language, self._evidence)
            grounded = bool(support.sources) and support.share >= RESTS_AT_ALL
            source = support.sources[0] if grounded and not support.missing else None
            if source and source.file and not citations.made:
                citations.cite(citations.paragraph_at(source.file, source.line))
            return Finding(part, code, support, grounded)

        def is_source_mark(link: re.Match[str]) -> bool:
            lines = citations.lines_at(destination(link["target"]))
            text = self._evidence.lines[lines.file][lines.first - 1 : lines.last] if lines else []
            return is_marker(link, "\n".join(text), len(citations.made) + 1)

        links = [
            link for link in LINK_OUTSIDE_CODE.finditer(part.text) if link["target"] is not None
        ]
        marks = {link.start() for link in links if is_source_mark(link)}

        def as_words(link: re.Match[str]) -> str:
            if link["target"] is None:
                return link[0]
            return "" if link.start() in marks else link["space"] + link["label"]

        words = LINK_OUTSIDE_CODE.sub(as_words, part.text)
        if (words, translated) not in self._supports:
            self._supports[words, translated] = support_of_sentence(
                words, self._evidence, translated
            )
        support = self._supports[words, translated]
        wanted = [(source.file, source.line) for source in support.sources if source.file]
        cited: list[LineRange | None] = []

        def put_right(link: re.Match[str]) -> str:
            if link["target"] is None:
                return link[0]
            address, is_mark = destination(link["target"]), link.start() in marks
            if lines := citations.lines_at(address, wanted):
                cited.append(lines)
                number = citations.cite(lines)
                return f"{link['space']}[{number if is_mark else link['label']}]({target(lines)})"
            if (is_mark and not ADDRESSES.match(address)) or CITATION.fullmatch(address):
                cited.append(None)
                return as_words(link)
            return link[0]

        text = LINK_OUTSIDE_CODE.sub(put_right, part.text)
        valid = list(filter(None, cited))
        rests = bool(support.sources) and (translated or support.share >= CITED)
        if part.kind == "sentence" and rests and not support.missing and not declines(words):
            for source in filter(lambda source: source.file, support.sources):
                if not any(self._says(lines, source.file, source.line, support) for lines in valid):
                    valid.append(lines := citations.paragraph_at(source.file, source.line))
                    text = _with_citation(text, f"[{citations.cite(lines)}]({target(lines)})")
        grounded = bool(support.sources and support.share >= RESTS_AT_ALL) or (
            translated and bool(valid or support.sources)
        )
        return Finding(replace(part, text=text), words, support, grounded, cited.count(None))

    def _says(self, lines: LineRange, file: str, line: int, support: Support) -> bool:
        return covers(lines, file, line) or any(covers(lines, *place) for place in support.also)


def _is_doubted(finding: Finding, translated: bool) -> bool:
    worded = finding.part.kind == "sentence" and not translated
    return bool(finding.support.missing) or (worded and finding.support.share < RESTS)


def _is_stray(support: Support) -> bool:
    return support.size >= STRAY_TERMS and support.share < STRAY


def _status(findings: list[Finding], failed: list[Finding], share: float) -> Status:
    said = [f for f in findings if f.part.kind in ("sentence", "code")]
    opening = next((f for f in said if f.grounded or declines(f.words)), None)
    solid = any(f.grounded and f.support.size > 1 and f not in failed for f in said)
    if not opening or (failed and share < RESTS_AT_ALL and not solid):
        return "passages"
    if failed:
        return "partial"
    return "not_found" if declines(CONTRAST.split(opening.words)[0]) else "answered"


def _with_citation(sentence: str, citation: str) -> str:
    stop = re.search(r"[.:。：]?\Z", sentence).start()  # type: ignore[union-attr]
    return f"{sentence[:stop]} {citation}{sentence[stop:]}"


def _marked(part: Part) -> str:
    if part.kind != "code":
        return f"{part.text} {MARK}"
    *_, last = part.text.split("\n")
    fence = re.match(r"([\s>]*)(```+|~~~+)", part.text)
    if not fence:
        return f"{part.text}\n\n{MARK}"
    closed = "\n" in part.text and last.strip(" >").startswith(fence[2])
    return f"{part.text}{'' if closed else chr(10) + fence[0]}\n{fence[1]}{MARK}\n"


def _as_shown(parts: list[str], text: str) -> list[str]:
    """Broken markup may read otherwise in its place. The whole line before the mark then stands."""
    lines = (before.rstrip().rpartition("\n")[2].strip() for before in text.split(MARK))
    return [part if part in text else line for part, line in zip(parts, lines, strict=False)]


def _fault(finding: Finding) -> str:
    if missing := finding.support.missing:
        where = "your code" if finding.part.kind == "code" else f'"{finding.words[:200]}"'
        return f"{', '.join(missing[:10])} in {where}"
    return f'"{finding.words[:200]}"'
