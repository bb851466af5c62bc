"""`docshell eval answers`: are the answers right, cited, and withheld when they should be?"""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import partial

import httpx
import openai
from anyio.from_thread import start_blocking_portal

from agent.answer import Answer
from agent.assistant import Assistant
from agent.docs import Docs, DocsCaller
from agent.settings import ModelSettings
from docshell.cli.client import connect
from docshell.config.loading import Config
from docshell.server.discovery import open_tokens
from evals.models import Prompted, judge, one_shot
from evals.questions import Question
from evals.report import EvalReport, Miss, Summary, leads
from evals.runner import Output, Runner, Trial
from evals.subject import Subject
from fsserver.snapshot.view import View
from store.errors import DocshellError

log = logging.getLogger(__name__)

SYSTEMS = ("agent", "shell", "rag")
DECLINED = {"unanswerable": "refused_unanswerable", "off-topic": "refused_off_topic"}
SCORES = ("correct", "gold_read", "gold_cited", "valid_citations", *DECLINED.values())
MAX_REFERENCE = 24_000
"""Characters of gold pages that the judge is shown when a question has no answer of its own."""

Ask = Callable[[str], Awaitable[Answer]]
Judge = Callable[[str, list[str], str], str]


def choose_models(config: Config, judge_name: str | None) -> tuple[ModelSettings, ModelSettings]:
    """The model that answers, and the judge: a configured one, else another at its endpoint."""
    if not (chain := config.chain()):
        raise DocshellError(
            "Answers need a model. Set OPENAI_API_KEY, or list one under [[models]] in"
            " docshell.toml. `docshell eval retrieval` needs none."
        )
    other = chain[0].model_copy(update={"name": judge_name or chain[0].name})
    return chain[0], next((model for model in chain if model.name == other.name), other)


def evaluate_answers(
    runner: Runner,
    subject: Subject,
    names: Sequence[str],
    caller: DocsCaller,
    models: tuple[ModelSettings, ModelSettings],
    jobs: int,
) -> EvalReport:
    facts = {**subject.facts, "model": models[0].name, "judge": models[1].name}
    with (
        connect(subject.config, chat=False) as server,
        start_blocking_portal() as loop,
        loop.wrap_async_context_manager(
            open_systems(subject.config, str(server.base_url), caller, *models)
        ) as (systems, judging),
    ):

        def target(ask: Ask, question: str) -> Output:
            return summarise(loop.call(ask, question))

        scorer = partial(score, partial(loop.call, judge, judging), subject.view)
        trials = {
            name: runner.run(name, partial(target, systems[name]), scorer, facts, jobs)
            for name in names
        }
    summaries = {name: Summary.of(each, SCORES, misses(each)) for name, each in trials.items()}
    return EvalReport("Answers", facts, summaries, leads(trials, "correct"), runner.links)


@asynccontextmanager
async def open_systems(
    config: Config, url: str, caller: DocsCaller, model: ModelSettings, judging: ModelSettings
) -> AsyncIterator[tuple[dict[str, Ask], Prompted]]:
    # A fallback would put another model's answers under this one's name, and a model that rests
    # after one failure would fail the next questions too.
    settings = config.model_copy(
        update={"models": (model,), "agent": config.agent.model_copy(update={"cooldown": 0})}
    )
    sign = open_tokens(config).issue
    async with (
        httpx.AsyncClient(base_url=url, timeout=60, trust_env=False) as docs,
        openai.DefaultAsyncHttpxClient() as client,
        aclosing(Assistant(settings, docs, sign)) as agent,
        aclosing(Assistant(settings, docs, sign, search=False)) as shell,
    ):
        systems: dict[str, Ask] = {
            "agent": partial(agent.ask, caller=caller),
            "shell": partial(shell.ask, caller=caller),
            "rag": partial(one_shot, Prompted("rag", model, client), Docs(docs, sign, caller)),
        }
        yield systems, Prompted("judge", judging, client)


def summarise(answer: Answer) -> Output:
    if answer.notice:
        # The product falls back on passages, which would score as cited without any model.
        raise DocshellError(answer.notice)
    return {
        "answer": answer.answer,
        "refused": answer.refused,
        "read": list(dict.fromkeys(run["file"] for run in answer.read)),
        "cited": [citation["file"] for citation in answer.citations],
        "citations_removed": answer.citations_removed,
        "tool_calls": len(answer.steps),
        "tokens": answer.input_tokens + answer.output_tokens,
    }


def score(judge: Judge, view: View, question: Question, output: Output | None) -> dict[str, float]:
    outcome = DECLINED.get(question.kind, "correct")
    if output is None:
        lost = [outcome, *(("gold_read", "gold_cited") if question.gold else ())]
        return dict.fromkeys(lost, 0.0)
    scores = {"tool_calls": output["tool_calls"], "tokens": output["tokens"], "unjudged": 0.0}
    if question.gold:
        scores["gold_read"] = float(not set(question.gold).isdisjoint(output["read"]))
        scores["gold_cited"] = float(not set(question.gold).isdisjoint(output["cited"]))
    if written := len(output["cited"]) + output["citations_removed"]:
        scores["valid_citations"] = len(output["cited"]) / written
    verdict = "declined"
    if not output["refused"]:
        try:
            verdict = judge(question.text, reference(view, question), output["answer"])
        except DocshellError as error:
            log.warning("Question %s counts as wrong, unjudged. %s", question.id, error)
            verdict, scores["unjudged"] = "", 1.0
    wanted = "correct" if question.kind == "answerable" else "declined"
    return {**scores, outcome: float(verdict == wanted)}


def reference(view: View, question: Question) -> list[str]:
    if question.answers:
        return list(question.answers)
    pages = [str(view.read(path), "utf-8") for path in question.gold if path in view.numbers]
    return [page[: MAX_REFERENCE // len(pages)] for page in pages]


def misses(trials: Sequence[Trial]) -> list[Miss]:
    """Failures, then wrong answers that carry a citation, which a reader is likeliest to trust."""
    found = []
    for trial in sorted(trials, key=lambda trial: (not trial.error, not trial.output.get("cited"))):
        question = trial.question
        if not trial.scores[DECLINED.get(question.kind, "correct")]:
            expected = " | ".join(question.answers or question.gold)
            if question.kind != "answerable":
                expected = f"a refusal ({question.kind})"
            got = trial.error or trial.output["answer"][:500]
            found.append(Miss(question.id, question.text, expected, got))
    return found
