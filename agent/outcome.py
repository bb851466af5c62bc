"""How a turn ends: with what the model wrote, with a refusal, or with the passages alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agent.answer import Answer, Citation, Quote, Status
from agent.docs import SearchReply
from agent.grounding.citations import Citations, target
from agent.grounding.evidence import Evidence, current_pages
from agent.grounding.links import escaped
from agent.grounding.passages import lines_of
from agent.grounding.quotes import quotes_in
from agent.grounding.revocation import withheld_among
from agent.grounding.speech import is_chatter, is_small_talk
from agent.open_page import search_from_open_page
from agent.turn import Attempt, Turn

NO_MODEL = (
    "No model wrote this answer, because none is set. To add one, set OPENAI_API_KEY, "
    "ANTHROPIC_API_KEY, GOOGLE_API_KEY or OPENROUTER_API_KEY, or list it under [[models]] in "
    "docshell.toml."
)
UNSUPPORTED = "The model's answer is not shown, because the docs do not support it."
GREETING = "Ask me anything about these docs."
PASSAGES, PASSAGE_CHARS = 4, 8000
MAX_SMALL_TALK = 400
EARLIER_TURNS = 3


async def first_search(turn: Turn, question: str, chars: int) -> SearchReply:
    """The passages for a question, which are searched for once."""
    if question not in turn.reading.found:
        step, asked = turn.step("search", question), question == turn.conversation.question
        earlier = [
            (answer.question, "" if answer.status in ("passages", "small_talk") else answer.draft)
            for answer in turn.conversation.earlier[-EARLIER_TURNS:]
            if asked
        ]
        found = await search_from_open_page(turn.docs, question, chars, earlier)
        turn.reading.found[question] = found
        step.revision, step.path = found.revision, turn.docs.folder
        turn.reading.revision = turn.reading.revision or found.revision
        if asked:
            passages = [
                {name: getattr(one, name) for name in ("file", "lines", "title", "trail", "digest")}
                | {"text": one.content}
                for one in found.results
            ]
            turn.stream.emit("passages", {"passages": passages, "weak": found.weak})
    return turn.reading.found[question]


async def conclude(turn: Turn, notice: str = UNSUPPORTED, cause: str | None = None) -> Answer:
    """The best that there is to show. `notice` says why, if that is only the passages."""
    question = turn.conversation.question
    if chat := next((one for one in turn.attempts if is_chat(turn, one)), None):
        text = Citations(Evidence((), ())).shown(chat.written.strip())
        return _end(turn, text, text, "small_talk", chat.checked.evidence, model=chat.model)
    if is_small_talk(question):
        return _end(turn, GREETING, GREETING, "small_talk")
    if not (fit := [one for one in turn.attempts if may_be_shown(turn, one)]):
        return await _passages(turn, UNSUPPORTED if turn.attempts else notice, cause)
    checked = fit[-1].checked
    return _end(
        turn,
        checked.text,
        checked.draft,
        checked.status,
        checked.evidence,
        checked.citations,
        unsupported=checked.unsupported,
        citations_removed=checked.removed,
        model=fit[-1].model,
    )


def refuse(turn: Turn, words: str) -> Answer:
    text = Citations(Evidence((), ())).shown(words)
    turn.reading.lines.clear()  # The topic check saw only the map and the conversation.
    return _end(turn, text, text, "refused", Evidence((), ()))


def is_chat(turn: Turn, attempt: Attempt) -> bool:
    """Whether it is a short reply to small talk, which needs no page behind it."""
    if len(attempt.written) > MAX_SMALL_TALK or attempt.checked.has_false_values:
        return False
    question = turn.conversation.question
    return is_small_talk(question) or (
        _is_weak(turn) and turn.verdict != "undecided" and is_chatter(question, attempt.written)
    )


def may_be_shown(turn: Turn, attempt: Attempt) -> bool:
    """Without the topic check's word, only the docs can show that an answer is on topic."""
    checked = attempt.checked
    if turn.verdict == "undecided":
        unproven = checked.translated and _is_weak(turn)
        return checked.status in ("answered", "not_found") and not unproven
    return checked.status != "passages"


def _is_weak(turn: Turn) -> bool:
    found = turn.reading.found.get(turn.conversation.question)
    return bool(found and found.weak)


async def _passages(turn: Turn, notice: str, cause: str | None) -> Answer:
    found = await first_search(turn, turn.conversation.question, PASSAGE_CHARS)
    best = found.results[:PASSAGES]
    read = [lines_of(passage) for passage in best]
    evidence = Evidence(await current_pages(turn.docs, read), read)
    citations, parts = Citations(evidence), []
    for passage, lines in zip(best, read, strict=True):
        if passage.file in evidence.read:
            citations.cite(lines)
            title = escaped(passage.title)
            quoted = "\n".join(f"> {line}".rstrip() for _, line in passage.numbered)
            parts += [f"**[{title}]({target(lines)})**", quoted]
    if cause and turn.docs.caller.admin:
        notice = f"{notice} {cause}"
    if parts and found.weak:
        notice = f"{notice} Nothing in the docs matches well."
    lead = "These passages come closest:" if found.weak else "These passages match best:"
    draft = "\n\n".join([lead, *parts] if parts else ["No passage matches."])
    turn.stream.restart("fallback" if cause else "step")
    return _end(
        turn,
        f"{notice}\n\n{citations.shown(draft)}",
        draft,
        "passages",
        evidence,
        citations.made,
        notice=notice,
        cause=cause,
    )


def _end(
    turn: Turn,
    text: str,
    draft: str,
    status: Status,
    evidence: Evidence | None = None,
    citations: Sequence[Citation] = (),
    **outcome: Any,
) -> Answer:
    turn.stream.show(text)
    conversation, reading = turn.conversation, turn.reading
    earlier, summary = conversation.earlier, conversation.summary
    quotes = quotes_in(draft, citations, evidence, reading, earlier) if evidence else []
    sources: list[Citation | Quote] = [*citations, *quotes]
    drawn_on = {one.file for one in sources if one.file}
    pages = reading.touched.union(drawn_on, *(answer.pages for answer in earlier))
    return Answer(
        conversation.question,
        text,
        draft,
        status,
        guardrail=turn.verdict,
        revision=reading.revision,
        groups=sorted(turn.docs.caller.groups),
        steps=reading.steps,
        weak=_is_weak(turn),
        read=reading.lines,
        pages=sorted(pages),
        citations=list(citations),
        quotes=quotes,
        path=turn.docs.folder,
        summary=summary and replace(summary, without=withheld_among(earlier)),
        usage=turn.spending.usage,
        **outcome,
    )
