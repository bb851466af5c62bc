"""What the agent adds to a model's own time, and whether conversations stay apart under load.

A real `docshell serve` holds the `ray` docs, with a stand-in embedder. A scripted model server
replies at once: first with a search, then with an answer that cites the first hit. So a turn's
whole wall time, taken at the client, is an upper bound on the overhead: it includes two model
calls, the topic check, the map, the search, the citation check and storing the turn. The peer is
deepagents' default agent with the same search tool and model server, called in process, which does
none of the checking or storing. For the load, 50 callers at once each hold a streamed conversation
of three turns. A turn is crossed if its model call or its stored conversation holds another
caller's question, and lost if it has no cited answer or is not stored. This measures no model's
answers.
"""

import asyncio
import re
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

import httpx
import langsmith
from deepagents import create_deep_agent
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from benchmarks.figure import Figure
from evals.questions import read_questions
from tests.support.embeddings import embedding_server
from tests.support.models import Reply, model_server
from tests.support.site import configure, serving

CALLERS, TURNS, WARM_UP = 50, 3, 5
STREAM = {"Accept": "text/event-stream"}


def run(data: Path) -> Iterator[Figure]:
    questions = [each.text for each in read_questions(data / "ray/questions.jsonl").questions][:105]
    with (
        tempfile.TemporaryDirectory() as name,
        embedding_server() as embedder,
        model_server() as model,
    ):
        folder = Path(name)
        (folder / "docs").symlink_to(data / "ray/docs")
        configure(folder, {}, embedder, f"{model.toml}[chat]\nquestions_per_minute = 0\n")
        with serving(folder, env={"LANGSMITH_TRACING": "false"}) as site:
            yield from asyncio.run(_measure(site, model, questions))


async def _measure(site: Any, model: Any, questions: list[str]) -> list[Figure]:
    async with httpx.AsyncClient(base_url=site.url, timeout=120, trust_env=False) as client:

        async def ours(question: str, headers: dict[str, str] | None = None) -> None:
            reply = await client.post("/query", json={"message": question}, headers=headers)
            if '"citations": [{' not in reply.text or '"model": "scripted"' not in reply.text:
                raise RuntimeError(f"No cited answer: {reply.text}")

        plain = await _times(ours, questions)
        streamed = await _times(lambda question: ours(question, STREAM), questions)
        with langsmith.tracing_context(enabled=False):
            peer = statistics.median(
                await _times(_default_agent(client, model.base_url), questions)
            )
        model.requests.clear()
        started = time.perf_counter()
        stored = await asyncio.gather(
            *(_converse(client, site, n, questions) for n in range(CALLERS))
        )
        seconds = time.perf_counter() - started
        texts = [str(request.messages) for request in model.requests] + list(map(str, stored))

        async def first_token(question: str) -> None:
            body = {"message": question}
            async with client.stream("POST", "/query", json=body, headers=STREAM) as reply:
                async for line in reply.aiter_lines():
                    if line == "event: token":
                        return
            raise RuntimeError("The stream had no text")

        model.script, model.guardrail = _after(0.2, "It is so."), _after(0.3, '{"on_topic": true}')
        waited = statistics.median(await _times(first_token, questions[:15]))
        model.script = model.guardrail = lambda _: Reply(status=503)
        started = time.perf_counter()
        await first_token(questions[0])
        outage = time.perf_counter() - started
    crossed = sum(len(set(re.findall(r"caller(\d+)x", text))) > 1 for text in texts)
    lost = CALLERS * TURNS - sum(bool(turn["citations"]) for turns in stored for turn in turns)
    turn, load = "A turn of two model calls", f"{CALLERS} conversations at once"
    return [
        Figure(f"{turn}, p50", "ray", statistics.median(plain), "ms", "default deep agent", peer),
        Figure(f"{turn}, p95", "ray", statistics.quantiles(plain, n=20)[-1], "ms"),
        Figure(f"{turn}, streamed, p50", "ray", statistics.median(streamed), "ms"),
        Figure(f"{load}, all {CALLERS * TURNS} turns", "ray", seconds, "s"),
        Figure(f"{load}, lost", "ray", lost, "turns"),
        Figure(f"{load}, crossed", "ray", crossed, "turns"),
        Figure("First token, with a 200 ms model and a 300 ms topic check", "ray", waited, "ms"),
        Figure("Passages, when the model fails with 503", "ray", outage, "s"),
    ]


def _after(seconds: float, text: str) -> Callable[[object], str]:
    def script(_: object) -> str:
        time.sleep(seconds)
        return text

    return script


async def _times(ask: Callable[[str], Awaitable[object]], questions: list[str]) -> list[float]:
    times = []
    for question in questions:
        started = time.perf_counter()
        await ask(question)
        times.append((time.perf_counter() - started) * 1000)
    return times[WARM_UP:]


def _default_agent(client: httpx.AsyncClient, url: str) -> Callable[[str], Awaitable[object]]:
    async def search(query: str) -> str:
        """Search the docs."""
        return (await client.post("/search", json={"query": query, "k": 6})).text

    model = ChatOpenAI(model="scripted", base_url=url, api_key=SecretStr("none"))
    agent = create_deep_agent(model, [search])
    return lambda question: agent.ainvoke({"messages": [HumanMessage(question)]})


async def _converse(
    client: httpx.AsyncClient, site: Any, n: int, questions: list[str]
) -> list[Any]:
    """One caller's turns, as the server has stored them."""
    headers, session = site.headers(user=f"caller {n}"), None
    for turn in range(TURNS):
        body = {"message": f"{questions[n + turn]} caller{n}x", "session_id": session}
        reply = await client.post("/query", json=body, headers=headers | STREAM)
        found = re.search(r'"session_id": "([^"]+)"', reply.text)
        session = found[1] if found else session
    return (await client.get(f"/conversations/{session}", headers=headers)).json().get("turns", [])
