"""Syncs of `ray` and `langchain`, beside the usual recipe and LlamaIndex in the same run.

The recipe makes a chunk per heading, embeds it as Chroma's default embedder does (fp32 MiniLM,
padded to and cut at 256 tokens), embeds a changed page again whole, and reads the whole
collection, but for its vectors, to compare. It is timed in process with its client open and its
model loaded. docshell uses its default model and embeds all the text. Its first sync is a whole
`docshell sync` process, rendering included. The models are downloaded beforehand.

LlamaIndex (`benchmarks/llamaindex.py`) runs the same file of the same model as docshell, unpadded,
and is timed in process like the recipe. Its first sync ends when Chroma is written, since docshell
too builds its keyword index only in a server. It keeps its files' hashes in memory.

To keep the run short, the rows marked "sample" use 300 `langchain` pages drawn with seed 0, and its
`snippets` folder, on all sides. The no-ops and the chunk counts use the whole trees, in stores
that a stand-in embedder filled, because no vector affects them. A no-op is the median of 15.

An edit adds a sentence to the middle of a page, and lasts from saving until both `grep` and search
of a running `docshell serve` find it. The recipe's ends when its collection is written, and
LlamaIndex's when its retriever finds the sentence. All are medians over the same five pages.
"During a sync" is while the server's worker embeds 40 pages whose titles changed, with one client
asking a search and a `grep` in turn.

`--only NAME` runs one tree. `python -m benchmarks.sync DATA --pages N` tries all of it on N pages
of each, and keeps no figure.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import psutil

from benchmarks import llamaindex
from benchmarks.figure import Figure
from benchmarks.llamaindex import LlamaIndex
from benchmarks.page import row
from benchmarks.scale import p95, settle
from benchmarks.sync_baseline import UsualSync
from docshell.config.loading import load_config
from evals.baseline import MiniLM
from ingest.sync import Syncer
from store.embedding.embedder import open_embedder
from store.embedding.settings import EmbeddingSettings
from tests.support.embeddings import embed, embedding_server
from tests.support.site import DOCSHELL, configure, eventually, serving

TREES = {"ray": ("ray/docs", None), "langchain": ("langchain", 300)}
PEER = "the usual recipe"
QUERIES = ("configure a timeout", "install the package", "stream results", "save a checkpoint")


def run(data: Path, limit: int | None = None, only: str | None = None) -> Iterator[Figure]:
    if only not in (None, *TREES):
        raise SystemExit(f"There is no tree {only}. Name one of {', '.join(TREES)}.")
    llamaindex.install(data)
    open_embedder(EmbeddingSettings()).query("Downloads the model.")
    for name in [only] if only else TREES:
        place, sample = TREES[name]
        with tempfile.TemporaryDirectory() as temporary:
            embedded, whole = Path(temporary, "embedded"), Path(temporary, "whole")
            label = f"{name}, sample" if limit or sample else name
            files = copy_pages(data / place, embedded / "docs", limit or sample)
            yield from with_models(embedded, files, label)
            files = copy_pages(data / place, whole / "docs", limit)
            yield from with_stand_ins(whole, files, label if limit else name)


def copy_pages(source: Path, target: Path, sample: int | None) -> list[Path]:
    """The page files that were kept, in a seeded order."""
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    files = sorted(file for file in target.rglob("*.md*") if file.is_file())
    files = [file for file in files if file.relative_to(target).parts[0] != "snippets"]
    random.Random(0).shuffle(files)
    for file in files[sample:] if sample else ():
        file.unlink()
    return files[:sample]


def beside(
    name: str,
    label: str,
    unit: str,
    runs: Sequence[Sequence[float]],
    summary: Callable[[Sequence[float]], float] = median,
) -> Iterator[Figure]:
    """Each run has docshell's figure, the recipe's and LlamaIndex's."""
    ours, *theirs = map(summary, zip(*runs, strict=True))
    for peer, value in zip((PEER, llamaindex.PEER), theirs, strict=True):
        yield Figure(name, label, ours, unit, peer, value)


def with_models(folder: Path, files: list[Path], label: str) -> Iterator[Figure]:
    docs, usual = folder / "docs", UsualSync(folder / "usual", MiniLM(padded=True).embed)
    llama = LlamaIndex(folder / "llama", MiniLM(file=llamaindex.WEIGHTS).embed)
    (folder / "docshell.toml").write_text('[[sources]]\nlocation = "docs"\n')
    syncs = partial(command, folder), partial(usual.run, docs), partial(llama.run, docs)
    yield from beside("First sync", label, "s", [[seconds(sync) for sync in syncs]])

    def llama_finds(word: str) -> None:
        llama.run(docs)
        if not any(word in hit.text for hit in llama.load(8)(word)):
            raise RuntimeError(f"LlamaIndex did not find {word}.")

    with serving(folder) as site:
        served = {docs / each["file"][1:] for each in site.client.get("/pages").json()["pages"]}
        files = [file for file in files if file in served]
        list(requests(site))
        server = psutil.Process(site.process.pid)
        processes = [server, *server.children()]
        settle(processes)
        idle = [took for _ in range(25) for took in requests(site)]
        edits = []
        for number, file in enumerate(files[:5]):
            word = add_sentence(file, number)
            ours = seconds(partial(eventually, partial(is_live, site, word)))
            settle(processes)
            edits.append((ours, seconds(syncs[1]), seconds(partial(llama_finds, word))))
        yield from beside("Edit, saved to found", label, "s", edits)

        for file in files[:40]:
            retitled = re.sub(rb"(?m)^(title: *[\"']?|# )", rb"\1New ", file.read_bytes())
            file.write_bytes(retitled)
        word = add_sentence(files[0], 99)
        busy: list[float] = []

        def synced() -> bool:
            busy.extend(requests(site))
            return is_live(site, word)

        eventually(synced, seconds=300)
        yield Figure("Request during a sync, p95", label, p95(busy), "ms", "when idle", p95(idle))
    usual.client.close()
    llama.client.close()


def with_stand_ins(folder: Path, files: list[Path], label: str) -> Iterator[Figure]:
    docs = folder / "docs"
    peers = UsualSync(folder / "usual", hashed), LlamaIndex(folder / "llama", hashed)
    with embedding_server() as embedder:
        configure(folder, {}, embedder)
        config = load_config(folder / "docshell.toml")
        syncer = Syncer(config.data, config.fresh)
        served = {docs / path[1:] for path in syncer.run().added}
        for peer in peers:
            peer.run(docs)
        syncs: list[Callable[[], int]] = [
            lambda: syncer.run().chunks_embedded,
            *(partial(each.run, docs) for each in peers),
        ]
        times = [[1000 * seconds(sync) for sync in syncs] for _ in range(15)]
        yield from beside(
            "No-op in a running worker", f"{label}, {len(served):,} pages", "ms", times
        )
        yield Figure("No-op, a whole process", label, seconds(lambda: command(folder)), "s")

        def cost(name: str, changes: Sequence[Callable[[], object]]) -> Iterator[Figure]:
            counts = []
            for change in changes:
                change()
                counts.append([sync() for sync in syncs])
            return beside(f"Embedded for {name}", label, "chunks", counts, max)

        files = [file for file in files if file in served]
        edits = [partial(add_sentence, file, 0) for file in files[:20]]
        yield from cost(f"an edit, the most of {len(edits)}", edits)
        place = next(file.parent for file in files if file.parent != docs)
        moved, rule = place.with_name("moved"), f"/{place.relative_to(docs).as_posix()}"
        yield from cost("a moved folder", [lambda: place.rename(moved)])
        yield from cost("a copied folder", [lambda: shutil.copytree(moved, place)])
        restricted = f'[access]\n"{rule}" = ["staff"]'
        yield from cost("an access rule", [lambda: configure(folder, {}, embedder, restricted)])
    for peer in peers:
        peer.client.close()


def hashed(texts: Sequence[str]) -> np.ndarray:
    return np.stack([embed(text) for text in texts])


def command(folder: Path) -> None:
    subprocess.run([*DOCSHELL, "sync"], cwd=folder, check=True, capture_output=True)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def add_sentence(file: Path, number: int) -> str:
    """Ends the middle paragraph with a sentence, and returns its word that no page has."""
    text, word = file.read_bytes(), f"zebrafish{number}x"
    ends = [found.start() for found in re.finditer(rb"(?<=[a-z]\.)\n\n", text)] or [len(text)]
    end = ends[len(ends) // 2]
    file.write_bytes(text[:end] + f" It also suits {word}.".encode() + text[end:])
    return word


def is_live(site: Any, word: str) -> bool:
    if not site.sh(f"grep -rl {word} /")["stdout"]:
        return False
    hits = site.client.post("/search", json={"query": word}).json()["results"]
    return any(word in hit["content"] for hit in hits)


def requests(site: Any) -> Iterator[float]:
    """The time of each in ms."""
    for query in QUERIES:
        for path, body in (
            ("/search", {"query": query}),
            ("/exec", {"command": f"grep -rl '{query}' /"}),
        ):
            start = time.perf_counter()
            site.client.post(path, json=body).raise_for_status()
            yield 1000 * (time.perf_counter() - start)
            time.sleep(0.01)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.sync")
    parser.add_argument("data", type=Path, help="the folder that holds the two trees")
    parser.add_argument("--pages", type=int, help="use only so many pages of each")
    parser.add_argument("--only", metavar="TREE", help="run this tree alone")
    options = parser.parse_args()
    for figure in run(options.data, options.pages, options.only):
        print(row(figure), file=sys.stderr)
