"""Each command and route, on a small site (`ray`) and a large one (the whole `aws` tree).

A route's figure is the median of 15 requests on a kept connection, and a command's the median of
three whole processes. Embeddings come from a stand-in endpoint and answers from a scripted model
that replies at once, so these are docshell's own costs. `/query` searches once and then answers.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks.figure import Figure
from benchmarks.scale import copy_docs, settle
from tests.support.embeddings import embedding_server
from tests.support.models import model_server
from tests.support.site import cli, configure, serving

QUESTION = "How do I limit the memory of a cluster?"
READS = (("sh", "-c", "grep -rl memory / | head"), ("search", QUESTION), ("ask", QUESTION))
OTHERS = (("--help",), ("token",), ("status",), ("log",), ("gaps",), ("sync",))


def run(data: Path) -> Iterator[Figure]:
    for name in ("ray", "aws"):
        folder = data / ".sites" / f"{name}-x1"
        copy_docs(data / name / "docs", folder / "docs/part0", "part0")
        with embedding_server() as embedder, model_server() as model:
            configure(folder, {}, embedder, f"{model.toml}\n[chat]\nquestions_per_minute = 0")
            command(folder, "sync")
            for measure, value, unit in measures(folder):
                yield Figure(measure, name, value, unit)


def measures(folder: Path) -> Iterator[tuple[str, float, str]]:
    with serving(folder, "--no-sync") as site:
        settle([psutil.Process(site.process.pid)])
        for method, path, body in requests(site.client.get("/pages").json()["pages"][0]["file"]):
            send = partial(site.client.request, method, path, json=body)
            headers = {**site.headers(admin=True), "Accept": "application/json"}
            name = f"`{method} {'/page…' if '/part0' in path else path}`"
            yield name, 1000 * timed(partial(checked, send, headers), 15), "ms"
        for arguments in READS + OTHERS:
            yield f"`docshell {arguments[0]}`", timed(partial(command, folder, *arguments), 3), "s"
    for arguments in READS:
        seconds = timed(partial(command, folder, *arguments), 3)
        yield f"`docshell {arguments[0]}`, no server", seconds, "s"
    with tempfile.TemporaryDirectory() as target:
        yield "`docshell export`", timed(partial(command, folder, "export", target), 1), "s"


def requests(page: str) -> list[tuple[str, str, Any]]:
    tool = {"name": "docs_bash", "arguments": {"command": f"cat {page}"}}
    return [
        ("POST", "/exec", {"command": f"cat {page}"}),
        ("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}),
        ("POST", "/search", {"query": QUESTION}),
        ("POST", "/query", {"message": QUESTION}),
        ("POST", "/admin/reload", None),
        ("GET", f"/pages{page}", None),
        *(("GET", path, None) for path in ("/", "/health", "/pages", "/llms.txt", "/metrics")),
        *(("GET", path, None) for path in ("/conversations", "/admin/status", "/admin/gaps")),
    ]


def checked(send: Callable[..., Any], headers: dict[str, str]) -> None:
    send(headers=headers).raise_for_status()


def command(folder: Path, *arguments: str) -> None:
    result = cli(folder, *arguments, timeout=None)
    if result.returncode:
        raise RuntimeError(f"docshell {arguments[0]} failed: {result.stderr}")


def timed(action: Callable[[], None], times: int) -> float:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - start)
    return median(seconds)
