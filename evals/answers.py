"""`docshell eval answers`: are the answers right, cited, and withheld when they should be?"""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial

import httpx
from anyio.from_thread import start_blocking_portal

from agent.answer import Answer
from agent.assistant import Assistant
from agent.chat.admission import admit
from agent.docs import Docs, DocsCaller, Sign
from agent.models.settings import ModelSettings
from agent.models.wire import model_client
from agent.prompts import Prompts
from agent.settings import AssistantSettings
from evals.models import Prompted, judge, one_shot
from evals.report import EvalReport, SystemSummary, leads
from evals.runner import Output, Runner
from evals.scoring import SCORES, misses, score, summarise
from fsserver.snapshot.view import View
from store.errors import DocshellError

SYSTEMS = ("agent", "shell", "rag")
EXACT = "exact"

Ask = Callable[[str], Awaitable[Answer]]


@dataclass(frozen=True)
class Setup:
    settings: AssistantSettings
    model: ModelSettings
    judge: ModelSettings | None
    """None to look for the reference answer's exact value."""
    docs_url: str
    sign: Sign
    caller: DocsCaller
    prompts: Prompts


def choose_models(
    settings: AssistantSettings, judge_name: str | None
) -> tuple[ModelSettings, ModelSettings | None]:
    """The model that answers, and the judge: a configured one, else another at its endpoint."""
    if not (chain := settings.chain()):
        raise DocshellError(
            "Answers need a model. Set OPENAI_API_KEY, or list one under [[models]] in"
            " docshell.toml. `docshell eval retrieval` needs none."
        )
    if judge_name == EXACT:
        return chain[0], None
    other = chain[0].model_copy(update={"name": judge_name or chain[0].name})
    return chain[0], next((model for model in chain if model.name == other.name), other)


def evaluate_answers(
    runner: Runner,
    setup: Setup,
    view: View,
    facts: Mapping[str, str],
    names: Sequence[str],
    jobs: int,
) -> EvalReport:
    facts = {
        **facts,
        "model": setup.model.name,
        "judge": setup.judge.name if setup.judge else EXACT,
        **{f"{name} prompt": own.origin for name, own in setup.prompts.own.items()},
    }
    for question in () if setup.judge else runner.questions:
        if question.kind == "answerable" and not question.answers:
            raise DocshellError(f'--judge exact needs an "answer", and {question.id} has none.')
    with (
        start_blocking_portal() as loop,
        loop.wrap_async_context_manager(open_systems(setup)) as (systems, judging),
    ):

        def target(ask: Ask, question: str) -> Output:
            return summarise(loop.call(ask, admit(question, setup.settings.chat.max_message)))

        scorer = partial(score, partial(loop.call, judge, judging) if judging else None, view)
        trials = {
            name: runner.run(name, partial(target, systems[name]), scorer, facts, jobs)
            for name in names
        }
    summaries = {
        name: SystemSummary.of(each, SCORES, misses(each)) for name, each in trials.items()
    }
    return EvalReport("Answers", facts, summaries, leads(trials, "correct"), runner.links)


@asynccontextmanager
async def open_systems(setup: Setup) -> AsyncIterator[tuple[dict[str, Ask], Prompted | None]]:
    # A fallback would put another model's answers under this one's name, and a model that rests
    # after one failure would fail the next questions too.
    limits = setup.settings.agent.model_copy(update={"cooldown": 0})
    settings = setup.settings.model_copy(update={"models": (setup.model,), "agent": limits})
    async with (
        httpx.AsyncClient(base_url=setup.docs_url, timeout=60, trust_env=False) as server,
        model_client() as client,
        aclosing(Assistant(settings, setup.prompts)) as agent,
        aclosing(Assistant(settings, setup.prompts, search=False)) as shell,
    ):
        docs = Docs(server, setup.sign, setup.caller)
        systems: dict[str, Ask] = {
            "agent": partial(agent.ask, docs=docs),
            "shell": partial(shell.ask, docs=docs),
            "rag": partial(one_shot, Prompted("rag", setup.model, client), docs),
        }
        yield systems, Prompted("judge", setup.judge, client) if setup.judge else None
