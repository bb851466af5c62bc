"""The whole `aws` tree, once and as four copies, behind a real `docshell serve` and its worker.
The peer is the released code, which writes the store that today's then opens.

Each copy has a word of its own in every title, so no two share a chunk or a vector. Vectors come
from a stand-in endpoint on loopback (hashed words, 384 dimensions), so these figures leave out a
real model's time and say nothing of ranking. The queries are the 50 `aws` questions.

A start lasts from starting the process to the first hybrid result; a new server has the store and
no cache. An edit lasts from saving one page to finding its new word by search (the median of
three). Memory is the resident set after the searches and edits. The no-op is a whole
`docshell sync` process.

The first sync takes minutes for each copy, and `.sites` in the data folder keeps it.
`python -m benchmarks.scale DATA --prepare` does only that, and `--copies N` takes one size.
"""

import argparse
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import psutil

from benchmarks import released
from benchmarks.figure import Figure
from benchmarks.page import row
from evals.questions import read_questions
from tests.support.embeddings import embedding_server
from tests.support.site import DOCSHELL, configure, serving

COPIES = (1, 4)
TITLE = re.compile(rb"\A(?:# )?")
EDIT_SECONDS = 300
CACHES = ("snapshot", "render")

Measure = tuple[str, float, str]


def run(data: Path) -> Iterator[Figure]:
    for copies in COPIES:
        yield from figures(data, copies)


def figures(data: Path, copies: int) -> Iterator[Figure]:
    queries = [each.text for each in read_questions(data / "aws/questions.jsonl").questions]
    with prepared(data, copies) as sites:
        theirs, ours = (list(measures(site, queries, copies)) for site in sites)
    for (name, value, unit), (_, peer_value, _) in zip(ours, theirs, strict=True):
        yield Figure(name, f"aws x{copies}", value, unit, released.PEER, peer_value)


@dataclass(frozen=True)
class ScaleSite:
    folder: Path
    env: dict[str, str]
    """Chooses the code that runs."""

    def seconds(self, *arguments: str) -> float:
        start, command, env = time.perf_counter(), [*DOCSHELL, *arguments], os.environ | self.env
        subprocess.run(command, cwd=self.folder, env=env, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


@contextmanager
def prepared(data: Path, copies: int) -> Iterator[list[ScaleSite]]:
    """The released code's site and ours, each synced and with its caches written."""
    theirs = ScaleSite(data / ".sites" / f"aws-x{copies}-released", released.environment(data))
    ours = ScaleSite(data / ".sites" / f"aws-x{copies}", {"DOCSHELL_RATE_PER_MINUTE": "0"})
    with embedding_server() as embedder:
        embedder.inputs = Forgetful()
        for site in theirs, ours:
            for n in range(copies):
                copy_docs(data / "aws/docs", site.folder / "docs" / f"part{n}", f"part{n}")
            if not (site.folder / ".docshell").exists() and site is ours:
                shutil.copytree(theirs.folder / ".docshell", site.folder / ".docshell")
            configure(site.folder, {}, embedder)
            site.seconds("sync")
            site.seconds("search", "instance")
        yield [theirs, ours]


class Forgetful(list):
    """The stand-in would otherwise keep every text that it embeds."""

    def extend(self, items: object) -> None: ...


def copy_docs(source: Path, target: Path, word: str) -> None:
    for file in source.rglob("*.md"):
        copy = target / file.relative_to(source)
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(TITLE.sub(f"# {word} ".encode(), file.read_bytes()))


def measures(site: ScaleSite, queries: Sequence[str], copies: int) -> Iterator[Measure]:
    yield "No-op sync", site.seconds("sync"), "s"
    if copies == 1:
        with without_caches(site.folder / ".docshell/site"):
            start = time.perf_counter()
            with serving(site.folder, env=site.env) as server:
                search(server, queries[0])
                seconds = time.perf_counter() - start
        yield "A new server's first answer", seconds, "s"
    yield from served(site.folder, site.env, queries)


@contextmanager
def without_caches(data: Path) -> Iterator[None]:
    with tempfile.TemporaryDirectory(dir=data.parent) as aside:
        for name in CACHES:
            (data / name).rename(Path(aside, name))
        try:
            yield
        finally:
            for name in CACHES:
                shutil.rmtree(data / name, ignore_errors=True)
                Path(aside, name).rename(data / name)


def served(folder: Path, env: dict[str, str], queries: Sequence[str]) -> Iterator[Measure]:
    start = time.perf_counter()
    with serving(folder, env=env) as site:
        search(site, queries[0])
        yield "Restart to first answer", time.perf_counter() - start, "s"
        page = min((folder / "docs").rglob("*.md"))
        original = page.read_bytes()
        try:
            # The worker's own first sync ends before this edit shows, so the rest is idle.
            edit(site, page, original, queries)
            processes = [psutil.Process(site.process.pid)]
            processes += processes[0].children()
            settle(processes)
            idle = [search(site, query)[0] for query in [*queries, *queries]]
            yield "Search, p50", median(idle), "ms"
            yield "Search, p95", p95(idle), "ms"
            times = []
            for _ in range(3):
                times.append(edit(site, page, original, [])[0])
                settle(processes)
            yield "One-page edit, saved to found", median(times), "s"
            yield "Search during an edit, p95", p95(edit(site, page, original, queries)[1]), "ms"
            settle(processes)
            server, *others = (process.memory_info().rss / 1e6 for process in processes)
            yield "Resident, the server", server, "MB"
            yield "Resident, the server and its sync worker", server + sum(others), "MB"
        finally:
            page.write_bytes(original)


def search(site: Any, query: str) -> tuple[float, list[dict]]:
    """The time in ms, and the hits."""
    start = time.perf_counter()
    receipt = site.client.post("/search", json={"query": query}).json()
    assert receipt.get("semantic"), receipt
    return 1000 * (time.perf_counter() - start), receipt["results"]


def edit(site: Any, page: Path, text: bytes, load: Sequence[str]) -> tuple[float, list[float]]:
    """The seconds until an edit is found, and the times of the `load` queries asked meanwhile."""
    word, queries, times = f"edit{secrets.randbelow(10**12)}", cycle(load), []
    revision = site.client.get("/health").json()["revision"]
    page.write_bytes(text + f"\nA new sentence about {word}.\n".encode())
    start = time.perf_counter()
    while time.perf_counter() - start < EDIT_SECONDS:
        if load:
            times.append(search(site, next(queries))[0])
        else:
            time.sleep(0.05)
        if site.client.get("/health").json()["revision"] != revision and any(
            word in hit["content"] for hit in search(site, word)[1]
        ):
            return time.perf_counter() - start, times
    raise TimeoutError(f"The edit of {page} never showed:\n{site.log}")


def settle(processes: Sequence[psutil.Process]) -> None:
    """Waits until they have been idle for a second."""
    before, used = -1.0, 0.0
    while used - before > 0.05:
        time.sleep(1)
        before, used = used, sum(sum(process.cpu_times()[:2]) for process in processes)


def p95(times: Sequence[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.scale")
    parser.add_argument("data", type=Path, help="the folder that holds the aws tree")
    parser.add_argument("--copies", type=int, nargs="+", default=COPIES)
    parser.add_argument("--prepare", action="store_true", help="sync the sites, and time nothing")
    options = parser.parse_args()
    for size in options.copies:
        if options.prepare:
            with prepared(options.data.resolve(), size):
                continue
        for figure in figures(options.data.resolve(), size):
            print(row(figure), file=sys.stderr)
