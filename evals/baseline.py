"""The usual hybrid search recipe, which docshell is measured against.

A chunk per H2-H4 section with the page's title in front, fp32 MiniLM cut at 256 tokens, rank-bm25
over lower-case ASCII words, 50 candidates from each, and reciprocal rank fusion.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from rank_bm25 import BM25Okapi
from tokenizers import Padding, Tokenizer, Truncation

from store.chunk import digest
from store.errors import EmbeddingError

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
WINDOW = 256
CANDIDATES = 50
FUSION = 60

WORD = re.compile(r"[a-z0-9_]+")
HEADING = re.compile(r"(#{1,4})[ \t]+(.*)")
FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")


@dataclass(frozen=True)
class Section:
    path: str
    first: int
    last: int
    text: str
    """The page's title, then lines `first` to `last`."""


def sections(path: str, text: str) -> list[Section]:
    lines = text.removesuffix("\n").split("\n")
    found = list(headings(lines))
    title = next((name for _, level, name in found if level == 1), PurePosixPath(path).stem)
    cuts = [0, *(n for n, level, _ in found if level > 1), len(lines)]
    return [
        Section(path, start + 1, end, f"{title}\n{body}")
        for start, end in pairwise(cuts)
        if (body := "\n".join(lines[start:end])).strip()
    ]


def headings(lines: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The place, level and text of each heading outside fenced code."""
    opened = ""
    for n, line in enumerate(lines):
        fence = FENCE.match(line)
        if opened:
            if fence and fence[1].startswith(opened) and not fence[2].strip():
                opened = ""
        elif fence and "`" not in fence[2]:
            opened = fence[1]
        elif heading := HEADING.match(line):
            yield n, len(heading[1]), heading[2].strip()


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


class MiniLM:
    """The weights, window and pooling of Chroma's default embedder.

    Chroma pads every text to the window and runs batches of 32, and so does `padded`. Without it
    the vectors are the same and come sooner, so only a comparison with Chroma's speed needs it.
    """

    def __init__(self, *, padded: bool = False, file: str = "onnx/model.onnx") -> None:
        try:
            vocabulary = hf_hub_download(MODEL, "tokenizer.json")
            weights = hf_hub_download(MODEL, file)
        except OSError as error:
            raise EmbeddingError(
                f"Cannot download the baseline's model, {MODEL}. Check the connection to"
                " Hugging Face, or leave the baseline out with --system."
            ) from error
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.truncation = Truncation(max_length=WINDOW)
        tokenizer.padding = Padding(length=WINDOW) if padded else None
        self.tokenizer = tokenizer.compile()
        self.session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        self.batch = 32 if padded else 1

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit rows, in the order of `texts`."""
        vectors = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
        for start in range(0, len(texts), self.batch):
            encoded = self.tokenizer.encode_batch(texts[start : start + self.batch])
            ids = np.array([one.ids for one in encoded], dtype=np.int64)
            mask = np.array([one.attention_mask for one in encoded], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            summed = (self.session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
            vectors[start : start + self.batch] = summed / np.linalg.norm(summed, axis=1)[:, None]
        return vectors


def cached_vectors(
    model: MiniLM, texts: Sequence[str], cache: Path, progress: Callable[[int, int], None]
) -> np.ndarray:
    """Embeds only the texts that the file `cache` lacks. An interrupted run loses little."""
    keys = [digest(text) for text in texts]
    cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache, timeout=60)) as db:
        db.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        select = "SELECT key, vector FROM vectors WHERE key = ?"
        known = dict(row for key in keys for row in db.execute(select, (key,)).fetchall())
        missing = list({k: t for k, t in zip(keys, texts, strict=True) if k not in known}.items())
        for start in range(0, len(missing), 64):
            names, batch = zip(*missing[start : start + 64], strict=True)
            made = dict(zip(names, map(np.ndarray.tobytes, model.embed(batch)), strict=True))
            with db:
                db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", made.items())
            known.update(made)
            progress(start + len(batch), len(missing))
    joined = b"".join(known[key] for key in keys)
    return np.frombuffer(joined, dtype=np.float32).reshape(-1, DIMENSIONS)


class Baseline:
    def __init__(
        self,
        pages: Mapping[str, str],
        cache: Path,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        """`pages` maps paths to Markdown. `cache` is a file of vectors, safe to delete."""
        self.sections = [one for path, text in pages.items() for one in sections(path, text)]
        texts = [section.text for section in self.sections]
        self.model = MiniLM()
        self.vectors = cached_vectors(self.model, texts, cache, progress)
        corpus = [words(text) for text in texts]
        # rank-bm25 divides by the size of the vocabulary, and CJK docs may have no ASCII word.
        self.keywords = BM25Okapi(corpus, k1=1.2, b=0.75) if any(corpus) else None

    def search(self, query: str) -> list[Section]:
        """Up to 100 sections, best first."""
        rankings = [best(self.vectors @ self.model.embed([query])[0])]
        if self.keywords:
            scores = self.keywords.get_scores(words(query))
            rankings.append([n for n in best(scores) if scores[n] > 0])
        fused: dict[int, float] = defaultdict(float)
        for ranking in rankings:
            for rank, n in enumerate(ranking, 1):
                fused[n] += 1 / (FUSION + rank)
        return [self.sections[n] for n in sorted(fused, key=lambda n: -fused[n])]

    def pages(self, query: str) -> list[str]:
        """The distinct paths of `search`, best first."""
        return list(dict.fromkeys(section.path for section in self.search(query)))


def best(scores: np.ndarray) -> list[int]:
    return np.argsort(-scores, kind="stable")[:CANDIDATES].tolist()
