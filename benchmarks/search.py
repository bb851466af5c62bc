"""Ranking quality and speed with the default model, on five question sets that people labelled.

Ranking was tuned on these sets. Each is synced and served by a real `docshell serve`. Quality is
the share of questions with a gold page among the first five distinct pages, and MRR@10, from up to
100 hits. `aws` is the guides that `small.txt` names.

The peers are the baseline (`evals/baseline.py`) and LlamaIndex (`benchmarks/llamaindex.py`), which
runs the same file of the same model as docshell. It takes 100 chunks from each of its sides when
quality is measured. For speed it takes eight, as many as docshell gives, while the baseline always
takes 50.

Speed is the median time to answer each question once, embedding the query included. docshell
answers over HTTP on loopback, and the peers are called in process. The first run embeds every set
for all three, which takes over an hour on two cores. Later runs reuse `.sites`, `.baseline.sqlite`
and `.llamaindex.sqlite` in the data folder. `--only NAME` runs one set.

"Called weak" is the share of a set's questions for which the receipt says that nothing matches
well, which should be rare. `mtrag` has conversations: its follow-ups are searched with their
earlier turns, beside the last turn alone. They are also searched after the turns of another
conversation, which shows what a change of subject loses.
"""

import json
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median

from benchmarks import llamaindex
from benchmarks.figure import Figure
from benchmarks.sites import synced
from evals.baseline import Baseline, MiniLM, cached_vectors
from evals.metrics import rank, rank_scores
from evals.questions import Question, read_questions
from fsserver.search.search import MAX_K
from tests.support.site import serving

SETS = ("ray", "aws", "jsquad", "drcd", "cmrc")
HIT = "Right page in the top five"
TIMED_K = 8

Pages = Callable[[str], list[str]]


def run(data: Path, only: str | None = None) -> Iterator[Figure]:
    names = (*SETS, "mtrag")
    if only not in (None, *names):
        raise SystemExit(f"There is no set {only}. Name one of {', '.join(names)}.")
    for name in [only] if only else names:
        yield from follow_ups(data) if name == "mtrag" else compare(data, name)


def follow_ups(data: Path) -> Iterator[Figure]:
    lines = (data / "mtrag" / "conversations.jsonl").read_text().splitlines()
    asked = [one for one in map(json.loads, lines) if one["earlier"] and one["gold"]]
    turns = [
        [
            {"question": question["text"], "answer": answer["text"]}
            for question, answer in zip(one["earlier"][::2], one["earlier"][1::2], strict=True)
        ]
        for one in asked
    ]
    with serving(synced(data, "mtrag"), "--no-sync") as site:

        def found(conversations: Sequence[list[dict[str, str]]]) -> float:
            scores = []
            for one, earlier in zip(asked, conversations, strict=True):
                body = {"query": one["question"], "earlier": earlier, "k": 20}
                hits = site.client.post("/search", json=body).json()["results"]
                place = rank((hit["file"].removeprefix("/") for hit in hits), one["gold"])
                scores.append(rank_scores(place)["hit@5"])
            return 100 * fmean(scores)

        alone, half = found([[]] * len(asked)), len(turns) // 2
        for title, conversations in (
            (f"Follow-ups, {HIT.lower()}", turns),
            (f"After a change of subject, {HIT.lower()}", turns[half:] + turns[:half]),
        ):
            yield Figure(title, "mtrag", found(conversations), "%", "the last turn alone", alone)


def compare(data: Path, name: str) -> Iterator[Figure]:
    docs, small = data / name / "docs", data / name / "small.txt"
    guides = small.read_text().split() if small.exists() else []
    questions = read_questions(data / name / "questions.jsonl").questions
    weak: dict[str, bool] = {}
    include = json.dumps([f"/{guide}/" for guide in guides])
    with serving(synced(data, name, f"include = {include}\n"), "--no-sync") as site:

        def pages(query: str, **options: int) -> list[str]:
            receipt = site.client.post("/search", json={"query": query, **options}).json()
            assert receipt["semantic"], receipt
            weak[query] = receipt["weak"]
            return [hit["file"].removeprefix("/") for hit in receipt["results"]]

        ours = measure(questions, partial(pages, k=MAX_K), partial(pages, k=TIMED_K))

    files = sorted(file for guide in guides or ["."] for file in (docs / guide).rglob("*.md"))
    texts = {file.relative_to(docs).as_posix(): file.read_bytes().decode() for file in files}
    baseline = Baseline(texts, data / ".baseline.sqlite").pages
    peers = {
        "the baseline": measure(questions, baseline, baseline),
        llamaindex.PEER: measure_llamaindex(data, texts, questions),
    }
    for n, (title, unit) in enumerate(((HIT, "%"), ("MRR@10", ""), ("Search, p50", "ms"))):
        for peer, theirs in peers.items():
            yield Figure(title, name, ours[n], unit, peer, theirs[n])
    yield Figure("Called weak", name, 100 * fmean(weak.values()), "%")


def measure_llamaindex(
    data: Path, texts: dict[str, str], questions: Sequence[Question]
) -> tuple[float, float, float]:
    llamaindex.install(data)
    model, cache = MiniLM(file=llamaindex.WEIGHTS), data / ".llamaindex.sqlite"
    cached = partial(cached_vectors, model, cache=cache, progress=lambda done, total: None)
    with tempfile.TemporaryDirectory() as folder:
        peer = llamaindex.LlamaIndex(Path(folder), model.embed, cached)
        peer.store(texts)

        def pages(k: int) -> Pages:
            search = peer.load(k)
            return lambda query: [hit.metadata["file_path"] for hit in search(query)]

        figures = measure(questions, pages(MAX_K), pages(TIMED_K))
        peer.client.close()
    return figures


def measure(questions: Sequence[Question], deep: Pages, timed: Pages) -> tuple[float, float, float]:
    """hit@5 in percent, MRR@10, and the median time in ms.

    Ten distinct pages can take more than ten hits, so quality has a pass of its own.
    """
    scores = [rank_scores(rank(deep(question.text), question.gold)) for question in questions]
    times = []
    for question in questions:
        start = time.perf_counter()
        timed(question.text)
        times.append(time.perf_counter() - start)
    hit, mrr = (fmean(score[key] for score in scores) for key in ("hit@5", "mrr@10"))
    return 100 * hit, mrr, 1000 * median(times)
