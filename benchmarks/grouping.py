"""How well the gaps report tells the same question from a different one.

The pairs in `benchmarks/question_pairs.jsonl` are model-written and model-labelled: 60 families of
questions about Jest, Flask and Hugo, 12 of them in Chinese or Japanese. Every different pair is a
near miss, such as install and uninstall. Thresholds were chosen on the tuning half. The same model
wrote both halves and the list of synonyms, so expect fewer of real questions to be found the same.
The embedder is the default one, and the product's name is found in its docs.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.figure import Figure
from docshell.insights.gaps.grouping import group
from docshell.insights.gaps.intent import product_name
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View
from ingest.access.policy import Policy
from ingest.render.renderer import Renderer
from ingest.settings import SourceSettings
from ingest.sources.fetch import fetch
from store.embedding.embedder import open_embedder
from store.embedding.settings import EmbeddingSettings

PAIRS = Path(__file__).with_name("question_pairs.jsonl")
FOLDERS = {"jest": "docs", "flask": "docs", "hugo": "content"}


def run(data: Path) -> Iterator[Figure]:
    pairs = list(map(json.loads, PAIRS.read_text().splitlines()))
    names = {docs: _name(data / docs / folder) for docs, folder in FOLDERS.items()}
    embedder = open_embedder(EmbeddingSettings())
    for half in "held-out", "tuning":
        for same, name in (False, "Different questions merged"), (True, "Same questions found"):
            merged = [
                len(group([pair["one"], pair["other"]], names[pair["docs"]], embedder)) == 1
                for pair in pairs
                if (pair["half"], pair["same"]) == (half, same)
            ]
            yield Figure(f"{name}, of {len(merged)} pairs", half, 100 * fmean(merged), "%")


def _name(folder: Path) -> str:
    source = SourceSettings(location=str(folder))
    with TemporaryDirectory() as cache, fetch(source, Path(cache)) as files:
        rendering = Renderer(Path(cache)).render([(source, files)], Policy({}), {})
    return product_name(View(Snapshot.of("", rendering.pages.values(), rendering.chunks)))
