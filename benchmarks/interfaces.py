"""Each command and route, on a small site (`ray`) and a large one (the whole `aws` tree).

A route's figure is the median of 15 requests on a kept connection, and a command's the median of
three whole processes. Embeddings come from a stand-in endpoint and answers from a scripted model
that replies at once, so these are docshell's own costs. `/query` searches once and then answers.
The released commit has a store of its own, and the two take turns for five processes each.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks import released
from benchmarks.figure import Figure
from benchmarks.scale import Forgetful, copy_docs, settle
from benchmarks.turns import NO_RATE, repeat_best
from docshell import DocsBackend
from tests.support.embeddings import embedding_server
from tests.support.models import model_server
from tests.support.site import cli, configure, serving

QUESTION = "How do I limit the memory of a cluster?"
READS = (("sh", "-c", "grep -rl memory / | head"), ("search", QUESTION), ("ask", QUESTION))
OTHERS = ("--help", "token", "status", "log", "gaps", "gaps --patch -", "sync", "doctor")
LONE_ASK = "`docshell ask`, no server"
GETS = (
    *("/", "/health", "/pages", "/llms.txt", "/llms-full.txt", "/openapi.json", "/metrics"),
    *("/conversations", "/admin/status", "/admin/gaps", "/admin/conversations", "/admin/usage"),
)


def run(data: Path) -> Iterator[Figure]:
    with embedding_server() as embedder, model_server(repeat_best) as model:
        embedder.inputs = Forgetful()

        def synced(name: str, site: str, env: dict[str, str] | None = None) -> Path:
            folder = data / ".sites" / site
            copy_docs(data / name / "docs", folder / "docs/part0", "part0")
            configure(folder, {}, embedder, model.toml + NO_RATE)
            command(folder, "sync", env=env)
            return folder

        ray, env = synced("ray", "ray-x1"), released.environment(data)
        peer = partial(command, synced("ray", "ray-x1-released", env), "ask", QUESTION, env=env)
        own = partial(command, ray, "ask", QUESTION)
        pairs = [(timed(own, 1), timed(peer, 1)) for _ in range(5)]
        ours, theirs = map(median, zip(*pairs, strict=True))
        yield Figure(LONE_ASK, "ray", ours, "s", released.PEER, theirs)
        for name in ("ray", "aws"):
            for measure, value, unit in measures(synced(name, f"{name}-x1")):
                if (measure, name) != (LONE_ASK, "ray"):
                    yield Figure(measure, name, value, unit)


def measures(folder: Path) -> Iterator[tuple[str, float, str]]:
    with serving(folder, "--no-sync") as site:
        settle([psutil.Process(site.process.pid)])
        page = site.client.get("/pages").json()["pages"][0]["file"]
        for method, path, body in requests(page):
            send = partial(site.client.request, method, path, json=body)
            headers = {**site.headers(admin=True), "Accept": "application/json"}
            name = f"`{method} {'/page…' if '/part0' in path else path}`"
            yield name, 1000 * timed(partial(checked, send, headers), 15), "ms"
        for name, call in backend_calls(DocsBackend(site.url), page).items():
            yield f"`DocsBackend.{name}`", 1000 * timed(partial(succeeded, call), 15), "ms"
        for arguments in READS:
            yield f"`docshell {arguments[0]}`", timed(partial(command, folder, *arguments), 3), "s"
        for line in OTHERS:
            yield f"`docshell {line}`", timed(partial(command, folder, *line.split()), 3), "s"
    for arguments in READS:
        seconds = timed(partial(command, folder, *arguments), 3)
        yield f"`docshell {arguments[0]}`, no server", seconds, "s"
    yield "`docshell check`", timed(partial(check, folder), 1), "s"
    with tempfile.TemporaryDirectory() as target:
        yield "`docshell export`", timed(partial(command, folder, "export", target), 1), "s"


def requests(page: str) -> list[tuple[str, str, Any]]:
    tool = {"name": "docs_bash", "arguments": {"command": f"cat {page}"}}
    asked = {"role": "user", "content": QUESTION}
    return [
        ("POST", "/exec", {"command": f"cat {page}"}),
        ("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}),
        ("POST", "/search", {"query": QUESTION}),
        ("POST", "/query", {"message": QUESTION}),
        ("POST", "/v1/chat/completions", {"model": "docshell", "messages": [asked]}),
        ("POST", "/admin/reload", None),
        *(("GET", path, None) for path in (f"/pages{page}", *GETS)),
    ]


def backend_calls(docs: DocsBackend, page: str) -> dict[str, Callable[[], Any]]:
    return {
        "ls": partial(docs.ls, "/part0"),
        "glob": partial(docs.glob, "*memory*"),
        "read": partial(docs.read, page),
        "grep": partial(docs.grep, "out of memory"),
    }


def checked(send: Callable[..., Any], headers: dict[str, str]) -> None:
    send(headers=headers).raise_for_status()


def succeeded(call: Callable[[], Any]) -> None:
    if error := call().error:
        raise RuntimeError(error)


def command(folder: Path, *arguments: str, env: dict[str, str] | None = None) -> None:
    result = cli(folder, *arguments, env=env, timeout=None)
    if result.returncode:
        raise RuntimeError(f"docshell {arguments[0]} failed: {result.stderr or result.stdout}")


def check(folder: Path) -> None:
    """It exits with 1 for what it finds in the docs too."""
    result = cli(folder, "check", timeout=None)
    if "\nCheck: " not in result.stdout:
        raise RuntimeError(f"docshell check failed: {result.stderr}")


def timed(action: Callable[[], None], times: int) -> float:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - start)
    return median(seconds)
