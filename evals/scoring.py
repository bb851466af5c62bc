"""Scores one answer: by a model's judgement, or by looking for the reference's exact value."""

import logging
import re
from collections.abc import Callable, Sequence

from agent.answer import Answer
from agent.grounding.links import LINK
from evals.questions import Question
from evals.report import Miss
from evals.runner import Output, Trial
from fsserver.snapshot.view import View
from store.errors import DocshellError

log = logging.getLogger(__name__)

DECLINED = {"unanswerable": "refused_unanswerable", "off-topic": "refused_off_topic"}
SCORES = (
    *("correct", "correct_cited", "right_or_warned", "gold_read", "gold_cited", "valid_citations"),
    *DECLINED.values(),
)
COMPARED = ("correct", "correct_cited", "right_or_warned", *DECLINED.values())
"""Between runs. The others change with the way that a model takes to the same answer."""
MAX_REFERENCE = 24_000
"""Characters of gold pages that the judge is shown when a question has no answer of its own."""

Judge = Callable[[str, list[str], str], str]


def summarise(answer: Answer) -> Output:
    if answer.cause:
        # The product falls back on passages, which would score as cited without any model.
        raise DocshellError(answer.cause)
    citations = [] if answer.status == "passages" else list(filter(None, answer.citations))
    return {
        "answer": answer.answer,
        "status": answer.status,
        "unsupported": answer.unsupported,
        "read": list(dict.fromkeys(lines.file for lines in answer.read)),
        "cited": [citation.file for citation in citations],
        "cited_text": "\n".join(citation.text for citation in citations),
        "citations_removed": answer.citations_removed,
        "tool_calls": len(answer.steps),
        "model_calls": answer.usage.model_calls,
        "tokens": answer.usage.input_tokens + answer.usage.output_tokens,
    }


def score(
    judge: Judge | None, view: View, question: Question, output: Output | None
) -> dict[str, float]:
    outcome, answerable = DECLINED.get(question.kind, "correct"), question.kind == "answerable"
    if output is None:
        lost = [
            outcome,
            *["correct_cited"] * answerable,
            *["gold_read", "gold_cited"] * bool(question.gold),
        ]
        return dict.fromkeys(lost, 0.0)
    scores = {name: output[name] for name in ("tool_calls", "model_calls", "tokens")} | {
        "unjudged": 0.0
    }
    if question.gold:
        scores["gold_read"] = float(not set(question.gold).isdisjoint(output["read"]))
        scores["gold_cited"] = float(not set(question.gold).isdisjoint(output["cited"]))
    if written := len(output["cited"]) + output["citations_removed"]:
        scores["valid_citations"] = len(output["cited"]) / written
    try:
        verdict = _verdict(judge, view, question, output)
    except DocshellError as error:
        log.warning("Question %s counts as wrong, unjudged. %s", question.id, error)
        verdict, scores["unjudged"] = "incorrect", 1.0
    right = verdict == ("correct" if answerable else "declined")
    if answerable:
        cited = output["cited"] if judge else has_value(output["cited_text"], question.answers)
        scores["correct_cited"] = float(right and bool(cited or scores.get("gold_cited")))
    warned = verdict == "declined" or bool(output["unsupported"])
    return {**scores, outcome: float(right), "right_or_warned": float(right or warned)}


def _verdict(judge: Judge | None, view: View, question: Question, output: Output) -> str:
    if output["status"] in ("refused", "passages"):
        return "declined"
    if judge:
        return judge(question.text, _reference(view, question), output["answer"])
    if output["status"] == "not_found":
        return "declined"
    said = output["answer"]
    for part in output["unsupported"]:
        said = said.replace(part, " ")
    # A citation's number and address are no part of what was said.
    cited = re.sub(r"\[\d{1,2}\]\(\S+\)(?! [a-z])", "", said)
    return "correct" if has_value(LINK.sub(r"\g<label>", cited), question.answers) else "incorrect"


def has_value(text: str, values: Sequence[str]) -> bool:
    """Whether one stands in the text as a whole word, whatever its case and markup."""

    def plain(text: str) -> str:
        return " ".join(re.sub(r"[`*\\]", "", text).casefold().split())

    patterns = (
        rf"(?<![a-z\d_])(?<!\d[.,]){re.escape(plain(v))}(?![a-z\d_]|[.,]\d)" for v in values
    )
    return any(re.search(pattern, plain(text)) for pattern in patterns)


def _reference(view: View, question: Question) -> list[str]:
    if question.answers:
        return list(question.answers)
    pages = [str(view.read(path), "utf-8") for path in question.gold if path in view.numbers]
    return [page[: MAX_REFERENCE // len(pages)] for page in pages]


def misses(trials: Sequence[Trial]) -> list[Miss]:
    """Failures, then wrong answers with no warning, which a reader is likeliest to trust."""
    found = []
    for trial in sorted(trials, key=lambda t: (not t.error, t.scores.get("right_or_warned"))):
        question = trial.question
        if not trial.scores[DECLINED.get(question.kind, "correct")]:
            expected = " | ".join(question.answers or question.gold)
            if question.kind != "answerable":
                expected = f"a refusal ({question.kind})"
            got = trial.error or trial.output["answer"][:500]
            found.append(Miss(question.id, question.text, expected, got))
    return found
