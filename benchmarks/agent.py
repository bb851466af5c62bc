"""What the agent adds to a model's own time, and whether conversations stay apart under load.

A real `docshell serve` has the `ray` docs. The model is scripted, so this measures no model's
answers. It repeats the first passage that it was given, and cites it.

Some figures use the default embedder. Their peer is deepagents' default agent over the same
docs and model server, called in process. It checks and stores nothing. With its own tools it takes
three calls (grep, read, answer), and given docshell's search it takes two.

The rest are beside the released commit, both with a stand-in embedder. With a model that replies at
once, a turn's wall time at the client is an upper bound on the overhead. The release has its model
ask for a search, and checks only the citations; today's turn reads first, and checks every claim.
For the load, 50 callers at once each have a streamed conversation of three turns. A turn is crossed
if its model call or its stored conversation has another caller's question, and lost if it has no
cited answer or is not stored.
"""

import asyncio
import json
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import httpx
from deepagents import create_deep_agent
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from benchmarks import turns
from benchmarks.figure import Figure
from benchmarks.sites import synced
from docshell import DocsBackend
from evals.questions import Question, read_questions
from tests.support.models import Reply, call, model_server
from tests.support.site import serving


def run(data: Path) -> Iterator[Figure]:
    asked = read_questions(data / "ray/questions.jsonl").questions
    questions = [each.text for each in asked[:105]]
    yield from turns.figures(data, questions)
    with model_server(_script) as model:
        folder = synced(data, "ray", model.toml + turns.NO_RATE)
        with serving(folder, "--no-sync", env={"DOCSHELL_RATE_PER_MINUTE": "0"}) as site:
            yield from _first_calls(site, model, asked)
            yield from asyncio.run(_measure(site, model, questions))


def _first_calls(site: Any, model: Any, asked: Sequence[Question]) -> Iterator[Figure]:
    found, sizes = [], []
    for question in asked:
        model.requests.clear()
        site.client.post("/query", json={"message": question.text}).raise_for_status()
        first = model.seen()[0]
        found.append(any(f"/{gold}#L" in first.passages for gold in question.gold))
        sizes.append(len(json.dumps(first.body, ensure_ascii=False)))
    yield Figure("A gold page is in the first call", "ray", 100 * statistics.fmean(found), "%")
    yield Figure("The largest first request", "ray", max(sizes), "characters")


def _script(request: Any) -> Reply:
    """The fewest calls with which each agent can answer."""
    if request.passages:
        return turns.repeat_best(request)
    steps = [call("search", query=request.question)]
    if "search" not in request.tools:
        steps = [call("grep", pattern="num_cpus"), call("read_file", file_path="/index.md")]
    return [*steps, Reply("It is so.")][len(request.results)]


async def _measure(site: Any, model: Any, questions: list[str]) -> list[Figure]:
    async with httpx.AsyncClient(base_url=site.url, timeout=120, trust_env=False) as client:

        async def until(event: str, question: str) -> None:
            body = {"message": question}
            async with client.stream("POST", "/query", json=body, headers=turns.STREAM) as reply:
                async for line in reply.aiter_lines():
                    if line == f"event: {event}":
                        return
            raise RuntimeError(f"The stream had no {event}")

        model.script, model.guardrail = _slow(_script), _slow(model.guardrail)
        passages = await turns.times(partial(until, "passages"), questions[:45])
        few = questions[: turns.WARM_UP + 10]
        slow = statistics.median(await turns.times(partial(turns.ask, client), few))
        peers = {
            name: statistics.median(
                await turns.times(_default_agent(site.url, model.base_url, search), few)
            )
            for name, search in (("default deep agent", False), ("the same with search", True))
        }
        model.script = model.guardrail = lambda _: Reply(status=503)
        started = time.perf_counter()
        await until("token", questions[0])
        outage = time.perf_counter() - started

    return [
        *(
            Figure("An answer at 1 s a model call, p50", "ray", slow, "ms", *peer)
            for peer in peers.items()
        ),
        Figure("Passages shown, p95", "ray", statistics.quantiles(passages, n=20)[-1], "ms"),
        Figure("Passages, when the model fails with 503", "ray", outage, "s"),
    ]


def _slow(script: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def after_a_second(request: Any) -> Any:
        time.sleep(1)
        return script(request)

    return after_a_second


def _default_agent(site: str, url: str, search: bool) -> Callable[[str], Awaitable[object]]:
    docs = DocsBackend(site)
    model = ChatOpenAI(model="scripted", base_url=url, api_key=SecretStr("none"))
    agent = create_deep_agent(model, [docs.search] if search else [], backend=docs)
    return lambda question: agent.ainvoke({"messages": [HumanMessage(question)]})
