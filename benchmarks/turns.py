"""A turn with a model that replies at once, alone and under load, beside the released commit."""

import asyncio
import re
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from benchmarks import released
from benchmarks.figure import Figure
from tests.support.embeddings import embedding_server
from tests.support.models import CITATION, Reply, call, model_server
from tests.support.site import cli, configure, serving

CALLERS, TURNS, WARM_UP = 50, 3, 5
STREAM = {"Accept": "text/event-stream"}
NO_RATE = "[chat]\nquestions_per_minute = 0\n"

Measures = dict[str, tuple[float, str]]


def figures(data: Path, questions: Sequence[str]) -> Iterator[Figure]:
    theirs, ours = (_served(data, questions, env) for env in (released.environment(data), {}))
    for name, (value, unit) in ours.items():
        yield Figure(name, "ray", value, unit, released.PEER, theirs[name][0])


def repeat_best(request: Any) -> Reply:
    """Thirty words of the first passage, cited. If none came with the question, a search first."""
    if not (request.passages or request.results):
        return call("search", query=request.question)
    if not (found := CITATION.search(request.passages or request.results[0])):
        return Reply("The docs do not say.")
    lines = re.findall(r"(?m)^\d+: (.*)", found.string[found.end() :].split("\n\n")[0])
    words = re.findall(r"\b[A-Za-z][a-z]+\b", " ".join(lines))[:30]
    return Reply(f"{' '.join(words)}. [1]({found[1]})")


async def ask(client: httpx.AsyncClient, question: str, headers: Any = None) -> None:
    (await client.post("/query", json={"message": question}, headers=headers)).raise_for_status()


async def times(ask: Callable[[str], Awaitable[object]], questions: Sequence[str]) -> list[float]:
    taken = []
    for question in questions:
        started = time.perf_counter()
        await ask(question)
        taken.append((time.perf_counter() - started) * 1000)
    return taken[WARM_UP:]


def _served(data: Path, questions: Sequence[str], env: dict[str, str]) -> Measures:
    with (
        tempfile.TemporaryDirectory() as name,
        embedding_server() as embedder,
        model_server(repeat_best) as model,
    ):
        folder = Path(name)
        (folder / "docs").symlink_to(data / "ray/docs")
        configure(folder, {}, embedder, model.toml + NO_RATE)
        cli(folder, "sync", env=env, timeout=None).check_returncode()
        with serving(folder, "--no-sync", env=env) as site:
            return asyncio.run(_measure(site, model, questions))


async def _measure(site: Any, model: Any, questions: Sequence[str]) -> Measures:
    async with httpx.AsyncClient(base_url=site.url, timeout=120, trust_env=False) as client:
        plain = await times(partial(ask, client), questions)
        streamed = await times(partial(ask, client, headers=STREAM), questions)
        model.requests.clear()
        started = time.perf_counter()
        stored = await asyncio.gather(
            *(_converse(client, site, n, questions) for n in range(CALLERS))
        )
        seconds = time.perf_counter() - started
    texts = [str(request.messages) for request in model.requests] + list(map(str, stored))
    crossed = sum(len(set(re.findall(r"caller(\d+)x", text))) > 1 for text in texts)
    lost = CALLERS * TURNS - sum(bool(turn["citations"]) for turns in stored for turn in turns)
    turn, load = "A turn with an instant model", f"{CALLERS} conversations at once"
    return {
        f"{turn}, p50": (statistics.median(plain), "ms"),
        f"{turn}, p95": (statistics.quantiles(plain, n=20)[-1], "ms"),
        f"{turn}, streamed, p50": (statistics.median(streamed), "ms"),
        f"{load}, all {CALLERS * TURNS} turns": (seconds, "s"),
        f"{load}, lost": (lost, "turns"),
        f"{load}, crossed": (crossed, "turns"),
    }


async def _converse(
    client: httpx.AsyncClient, site: Any, n: int, questions: Sequence[str]
) -> list[Any]:
    """One caller's turns, as the server has stored them."""
    headers, session = site.headers(user=f"caller {n}"), None
    for turn in range(TURNS):
        body = {"message": f"{questions[n + turn]} caller{n}x", "session_id": session}
        reply = await client.post("/query", json=body, headers=headers | STREAM)
        found = re.search(r'"session_id": "([^"]+)"', reply.text)
        session = found[1] if found else session
    return (await client.get(f"/conversations/{session}", headers=headers)).json().get("turns", [])
