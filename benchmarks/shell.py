"""The same files, unrendered, in docshell and on disk in the page cache. Each time is the median of
up to 15 runs after one to warm up. No result is cached. HTTP and MCP go over a kept connection on
loopback to another process. GNU tools and ripgrep (all cores) are started without a shell, and
their time includes that start.

*As typed* is what an agent sends: docshell stops at its output limit or at `head`, and ripgrep
only at `head`. *Whole* adds `| wc -l`, so that neither side can stop early, and checks that the two
counts agree. Each shape runs as `grep` and as `rg`, and the row gives the slower. just-bash is
installed from npm, holds the files in memory and runs in its own process with no HTTP; it is
measured with `grep`, its quicker command, on the shapes as typed that it completes, and not on
`aws`, where it takes minutes. Every word of `aws` is not counted, as that nears the shell's time
limit.
"""

import http.client
import json
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from benchmarks.figure import Figure
from benchmarks.shell_reference import read_tree, unrendered
from fsserver.shell.run import run as shell
from store.errors import DocshellError

TREES = ("fastapi", "langchain", "aws")
JUST_BASH = "just-bash@3.6"
SHAPES = {
    "rare word": "-n ThrottlingException .",
    "common word": "-n the .",
    "files with a word": "-l timeout .",
    "-i": "-ni webhook .",
    "-w": "-nw token .",
    "alternatives": "-n 'cron|webhook|timeout' .",
    "regex with -i": "-ni 'rate.?limit(s|ing)?' .",
    "regex of classes": r"-n '[0-9]+\.[0-9]+\.[0-9]+' .",
    "context": "-n -C2 timeout .",
    "-v": "-v the .",
    "-v, blank lines": "-v '^$' .",
    "-o, a word": "-o the .",
    "-o, addresses": "-o 'https?://[^ )]+' .",
    "-o, every word": "-o '[A-Za-z0-9_]+' .",
    "head": "-n request . | head -20",
}
LISTINGS = ("find . -name '*stream*'", "find . -type f | wc -l", "ls -R | wc -l", "ls -l")


def milliseconds(action: Callable[[], object]) -> float:
    action()
    times: list[float] = []
    while len(times) < 15 and (len(times) < 3 or sum(times) < 0.4):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times) * 1000


def on_disk(docs: Path, command: str) -> str:
    """Runs a pipeline of real programs."""
    stages: list[subprocess.Popen[bytes]] = []
    for stage in command.split(" | "):
        source = stages[-1].stdout if stages else None
        stages.append(
            subprocess.Popen(
                shlex.split(stage), cwd=docs, stdin=source or subprocess.DEVNULL,
                stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            )
        )  # fmt: skip
        if source:
            source.close()
    output = stages[-1].communicate()[0]
    for process in stages:
        process.wait()
    return output[:100].decode(errors="replace")


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        kinds = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        self.connection.request("POST", path, json.dumps(body).encode(), kinds)
        response = self.connection.getresponse()
        if response.status != 200:
            raise DocshellError(f"{path} answered {response.status}: {response.read()!r}")
        return json.loads(response.read())

    def http(self, command: str) -> str:
        reply = self._post("/exec", {"command": command})
        if reply["exit_code"] > 1:
            raise DocshellError(f"`{command}` failed: {reply['stderr']}")
        return str(reply["stdout"])

    def mcp(self, command: str) -> object:
        call = {"name": "docs_bash", "arguments": {"command": command}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        return self._post("/mcp", request)["result"]["content"]


@contextmanager
def served(docs: Path) -> Iterator[Client]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number = listener.fileno()
        module = [sys.executable, "-m", "benchmarks.shell_server"]
        server = subprocess.Popen([*module, docs, str(number)], pass_fds=[number])
        client = Client(listener.getsockname()[1])
    try:
        yield client
    finally:
        client.connection.close()
        server.terminate()
        server.wait()


def just_bash(prefix: str, docs: Path, commands: list[str]) -> list[float | None]:
    """None for a command that fails, as at one of its limits."""
    script = Path(__file__).with_name("shell_just_bash.mjs")
    node = ["node", "--max-old-space-size=4096", str(script), prefix, str(docs), *commands]
    rows = subprocess.run(node, check=True, capture_output=True, text=True).stdout.split()
    return [row["ms"] if row["status"] < 2 else None for row in map(json.loads, rows)]


def _greps(name: str, docs: Path, client: Client, prefix: str) -> Iterator[Figure]:
    def mean(label: str, ours: list[float], peer: str, theirs: list[float]) -> Figure:
        label = f"{label}, geometric mean of {len(ours)} shapes"
        return Figure(label, name, geometric_mean(ours), "ms", peer, geometric_mean(theirs))

    for kind, tail in (("whole", " | wc -l"), ("as typed", "")):
        shapes = {k: v + tail for k, v in SHAPES.items() if not (tail and "| head" in v)}
        if tail and name == "aws":
            del shapes["-o, every word"]
        ours, theirs = [], []
        for label, args in shapes.items():
            commands = (f"grep -rE {args}", f"rg {args}")
            if tail and client.http(commands[1]) != on_disk(docs, commands[1]):
                raise DocshellError(f"`{commands[1]}` counts differently on {name}.")
            ours.append(max(milliseconds(partial(client.http, each)) for each in commands))
            theirs.append(milliseconds(partial(on_disk, docs, commands[1])))
            yield Figure(f"HTTP, {kind}: {label}", name, ours[-1], "ms", "ripgrep", theirs[-1])
        yield mean(f"HTTP, {kind}", ours, "ripgrep", theirs)
    typed = [f"grep -rE {args}" for args in SHAPES.values()]
    yield mean(
        "MCP, as typed", [milliseconds(partial(client.mcp, c)) for c in typed], "ripgrep", theirs
    )
    if name != "aws":
        done = [(a, b) for a, b in zip(ours, just_bash(prefix, docs, typed), strict=True) if b]
        yield mean("HTTP, as typed", [a for a, _ in done], "just-bash", [b for _, b in done])
    view = unrendered(read_tree(docs))
    direct = [milliseconds(partial(shell, view, command)) for command in typed]
    yield mean("In process, as typed", direct, "ripgrep", theirs)
    page = shlex.quote(list(view.numbers)[len(view.numbers) // 2][1:])
    others: tuple[tuple[str, Callable[[str], object], str], ...] = (
        ("In process: start and cat", partial(shell, view), f"cat {page}"),
        ("In process: start and sed", partial(shell, view), f"sed -n 1,40p {page}"),
        ("HTTP: cat", client.http, f"cat {page}"),
        ("MCP: cat", client.mcp, f"cat {page}"),
        *((f"HTTP: {command}", client.http, command) for command in LISTINGS),
    )
    for label, action, command in others:
        peer = milliseconds(partial(on_disk, docs, command))
        yield Figure(label, name, milliseconds(partial(action, command)), "ms", "GNU", peer)


def _beside_a_hog(name: str, client: Client) -> Figure:
    other = Client(client.connection.port)
    with ThreadPoolExecutor(1) as thread, closing(other.connection):
        hog = thread.submit(other.mcp, "seq 999999999999 | wc -l")
        time.sleep(1)
        taken = milliseconds(partial(client.http, f"grep -rE {SHAPES['regex with -i']}"))
        hog.result()
    return Figure("HTTP: regex with -i, beside an endless command", name, taken, "ms")


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as prefix:
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix, JUST_BASH]
        subprocess.run(install, check=True)
        for name in TREES:
            with served(data / name) as client:
                yield from _greps(name, data / name, client, prefix)
                if name == TREES[0]:
                    yield _beside_a_hog(name, client)
