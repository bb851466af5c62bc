"""The check of what a model wrote against what it read. No model takes part."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from agent.answer import Citation, Status
from agent.grounding.attribution import LINK_OUTSIDE_CODE, Attribution
from agent.grounding.claims import Support, support_of_code, support_of_sentence
from agent.grounding.echoes import overlooked
from agent.grounding.evidence import Evidence
from agent.grounding.forms import as_links
from agent.grounding.names import ADDRESSES
from agent.grounding.sentences import Part, parts_of
from agent.grounding.speech import CONCLUSION, CONTRAST, declines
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
    closest: str
    """The text that may put it right, if it is one false sentence or declines too soon."""
    has_false_values: bool
    translated: bool
    """Whether it is in another language than the docs, so that only its values were checked."""
    firm: bool
    """Whether each part stands by itself, so that no later text can put it in doubt."""
    evidence: Evidence


@dataclass(frozen=True)
class CheckedPart:
    part: Part
    """With its citations put right."""
    words: str = ""
    support: Support = NO_CLAIM
    grounded: bool = False
    """Whether something that was read stands behind it."""
    doubted: bool = False
    """Whether it would fail by itself."""


class Checker:
    """Remembers each sentence's support, so that a growing text is cheap to check again."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._support = cache(partial(support_of_sentence, evidence=evidence))

    def check(self, markdown: str, *, whole: bool = True) -> CheckedText:
        """Unless it is `whole`, its last paragraph may go on, and is not given citations yet."""
        clean = markdown.encode(errors="replace").decode()
        clean = re.sub(rf" ?{re.escape(MARK)}|[\r\0]", "", clean).lstrip("\n").rstrip()
        parts = parts_of(as_links(clean, lambda text: text.lower() in self._evidence.text))
        translated, attribution = self._is_translated(parts), Attribution(self._evidence)
        findings = list(self._findings(parts, attribution, translated, whole))
        if whole:
            findings.append(CheckedPart(Part("layout", attribution.settle())))

        worded = [f.support for f in findings if f.part.kind == "sentence" and not translated]
        share = (1 + sum(s.share * s.size for s in worded)) / (1 + sum(s.size for s in worded))
        said = [f for f in findings if f.part.kind != "layout"]
        failed = list(_failures(said, share))
        failing = set(map(id, failed))
        draft = "".join(_marked(f.part) if id(f) in failing else f.part.text for f in findings)
        status = _status(findings, bool(failed), share)
        closest = said[0].support.closest if len(said) == 1 else None
        closest = overlooked(self._evidence) if status == "not_found" else closest
        citations = attribution.citations
        text = citations.shown(draft := draft.strip("\n"))
        return CheckedText(
            status,
            text,
            draft,
            citations.made,
            attribution.removed,
            _as_shown([citations.shown(finding.part.text).strip() for finding in failed], text),
            [_fault(finding) for finding in failed],
            closest=self._evidence.excerpt(closest) if closest else "",
            has_false_values=any(finding.support.missing for finding in failed),
            translated=translated,
            firm=not any(finding.doubted for finding in findings),
            evidence=self._evidence,
        )

    def _is_translated(self, parts: list[Part]) -> bool:
        prose = " ".join(part.text for part in parts if part.kind == "sentence")
        prose = ADDRESSES.sub(" ", LINK_OUTSIDE_CODE.sub(lambda found: found["label"] or "", prose))
        return bool(self._evidence.languages) and language(prose) not in self._evidence.languages

    def _findings(
        self, parts: list[Part], attribution: Attribution, translated: bool, whole: bool
    ) -> Iterator[CheckedPart]:
        gap = ""
        alone = whole and sum(part.kind in ("sentence", "code") for part in parts) == 1
        for part in parts:
            if part.kind == "layout":
                gap += part.text
                continue
            wording = attribution.wording(part.text if part.kind != "code" else "")
            if part.kind == "code":
                code = re.sub(r"\A.*(?:```|~~~).*\n", "", part.text)
                support = support_of_code(code, part.language, self._evidence)
            else:
                support = self._support(wording.words, translated=translated, alone=alone)
            worded = part.kind == "sentence" and not translated
            doubted = bool(support.missing) or (worded and support.share < RESTS)
            true = not support.missing and (translated or support.share >= CITED)
            # What is owed is settled first, so that no citation seems to back a doubtful sentence.
            ends = "\n" in gap or not true
            yield CheckedPart(Part("layout", (attribution.settle() if ends else "") + gap))
            gap, cited = "", False
            if part.kind != "code":
                text, cited = attribution.mend(wording, support)
                part = replace(part, text=text)
            if true and part.kind == "sentence" and not declines(wording.words):
                attribution.owe(support)
            elif true and part.kind == "code":
                attribution.list_only(support)
            rests = support.sources and (translated or support.share >= RESTS_AT_ALL)
            yield CheckedPart(
                part, wording.words, support, bool(rests or (translated and cited)), doubted
            )
        if gap:
            yield CheckedPart(Part("layout", attribution.settle() + gap))


def _failures(said: list[CheckedPart], share: float) -> Iterator[CheckedPart]:
    """`share` is that of the whole answer. What is concluded from a failed part falls with it."""
    fails = False
    for finding in said:
        support = finding.support
        is_stray = support.size >= STRAY_TERMS and support.share < STRAY
        is_false = finding.doubted and (bool(support.missing) or share < RESTS or is_stray)
        if fails := is_false or (fails and bool(CONCLUSION.match(finding.words))):
            yield finding


def _status(findings: list[CheckedPart], failed: bool, share: float) -> Status:
    said = [f for f in findings if f.part.kind in ("sentence", "code")]
    opening = next((f for f in said if f.grounded or declines(f.words)), None)
    solid = any(f.grounded and f.support.size > 1 and not f.doubted for f in said)
    if not opening or (failed and share < RESTS_AT_ALL and not solid):
        return "passages"
    if failed:
        return "partial"
    return "not_found" if declines(CONTRAST.split(opening.words)[0]) else "answered"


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


def _fault(finding: CheckedPart) -> str:
    if missing := finding.support.missing:
        where = "your code" if finding.part.kind == "code" else f'"{finding.words[:200]}"'
        return f"{', '.join(missing[:10])} in {where}"
    return f'"{finding.words[:200]}"'
