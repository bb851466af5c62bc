"""Ten minutes of mixed load on `ray`, while a page is edited and synced every two seconds.

Four clients send shell commands, searches, MCP calls, page reads and questions, each pausing 50 ms
between requests. An error is any reply but a 200 that holds a result, a search without vectors, or
an answer that no model wrote. Embeddings come from a stand-in endpoint and answers from a scripted
model, which repeats the first passage. Where that is only code the check withholds it, and those
are counted apart. Memory is the resident set of the server and all its child processes, as a mean
over a minute.
"""

import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import httpx
import psutil

from agent.outcome import UNSUPPORTED
from benchmarks.figure import Figure
from evals.questions import read_questions
from tests.support.embeddings import embedding_server
from tests.support.models import model_server
from tests.support.site import configure, serving

MINUTES, CLIENTS = 10, 4
COMMANDS = (
    "grep -rni actor / | head -20",
    "rg -l 'placement.group'",
    "find / -name '*tune*'",
    "toc {page}; sed -n 1,40p {page}",
    "for f in $(grep -rl GPU / | head -5); do wc -l $f; done | sort -n",
)

Outcome = Literal["good", "withheld", "error"]


def run(data: Path) -> Iterator[Figure]:
    questions = [each.text for each in read_questions(data / "ray/questions.jsonl").questions]
    with (
        tempfile.TemporaryDirectory() as top,
        embedding_server() as embedder,
        model_server() as model,
    ):
        folder = Path(top)
        shutil.copytree(data / "ray/docs", folder / "docs")
        configure(folder, {}, embedder, f"{model.toml}\n[chat]\nquestions_per_minute = 0")
        with serving(folder) as site, ThreadPoolExecutor(CLIENTS) as pool:
            end = time.monotonic() + 60 * MINUTES
            clients = [pool.submit(load, site.url, questions, n, end) for n in range(CLIENTS)]
            pages, choice = sorted(site.docs.rglob("*.md")), random.Random(0).choice
            memory: list[float] = []
            revisions = set()
            while time.monotonic() < end:
                with choice(pages).open("a") as page:
                    page.write(f"\nEdit number {len(memory)}.\n")
                time.sleep(2)
                memory.append(resident(psutil.Process(site.process.pid)))
                revisions.add(site.client.get("/health").json()["revision"])
            outcomes = [outcome for client in clients for outcome in client.result()]
    yield Figure("Requests", "ray", len(outcomes), "")
    yield Figure("Errors", "ray", outcomes.count("error"), "")
    yield Figure("Answers withheld", "ray", outcomes.count("withheld"), "")
    yield Figure("Revisions served", "ray", len(revisions), "")
    step = len(memory) // MINUTES
    for minute in (2, MINUTES // 2 + 1, MINUTES):
        mean = fmean(memory[(minute - 1) * step : minute * step])
        yield Figure(f"Resident in minute {minute}", "ray", mean, "MB")


def load(url: str, questions: list[str], seed: int, end: float) -> list[Outcome]:
    choice, outcomes = random.Random(seed).choice, []
    with httpx.Client(base_url=url, timeout=60, headers={"Accept": "application/json"}) as client:
        pages = [page["file"] for page in client.get("/pages").json()["pages"]]
        while time.monotonic() < end:
            page, question = choice(pages), choice(questions)
            command = {"command": choice(COMMANDS).format(page=page)}
            tool = {"name": "docs_bash", "arguments": command}
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
            requests: list[tuple[str, Any, str]] = [
                ("/exec", command, "stdout"),
                ("/search", {"query": question}, "results"),
                ("/mcp", call, "result"),
                (f"/page?path={page}", None, "text"),
                ("/query", {"message": question}, "answer"),
            ]
            path, body, key = choice(requests)
            try:
                reply = client.request("POST" if body else "GET", path, json=body)
                outcomes.append(judged(reply.raise_for_status().json(), key))
            except httpx.HTTPError:
                outcomes.append("error")
            time.sleep(0.05)
    return outcomes


def judged(reply: dict[str, Any], key: str) -> Outcome:
    if key == "answer" and reply.get("notice"):
        return "withheld" if reply["notice"].startswith(UNSUPPORTED) else "error"
    failed = reply.get("semantic") is False or reply.get("result", {}).get("isError")
    return "good" if reply.get(key) and not failed else "error"


def resident(server: psutil.Process) -> float:
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6
