"""Ranking quality and speed with the default model, on five question sets that people labelled.

Each set is synced and served by a real `docshell serve`. Quality is given as what is missed, so
that lower is better as in the other tables: the share of questions with no gold page among the
first five distinct pages, and one minus MRR@10. `aws` is the guides that `small.txt` names.

Speed is the median time to answer each question once, embedding the query included. docshell
answers over HTTP on loopback; the baseline (`evals/baseline.py`) is called in process. The first
run embeds every set for both, which takes about an hour on two cores. Later runs reuse
`.sites` and `.baseline.sqlite` in the data folder.

"Called weak" is the share of a set's questions for which the receipt says that nothing matches
well, which should be rare. `mtrag` has conversations: its follow-ups are searched with their
earlier turns, beside the last turn alone. They are also searched after the turns of another
conversation, which shows what a change of subject loses.
"""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean, median

from benchmarks.figure import Figure
from benchmarks.sites import synced
from evals.baseline import Baseline
from evals.metrics import rank, rank_scores
from evals.questions import Question, read_questions
from fsserver.search.search import MAX_K
from tests.support.site import serving

SETS = ("ray", "aws", "jsquad", "drcd", "cmrc")


def run(data: Path) -> Iterator[Figure]:
    for name in SETS:
        yield from compare(data, name)
    yield from follow_ups(data)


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

        def missed(conversations: Sequence[list[dict[str, str]]]) -> float:
            misses = []
            for one, earlier in zip(asked, conversations, strict=True):
                body = {"query": one["question"], "earlier": earlier, "k": 20}
                hits = site.client.post("/search", json=body).json()["results"]
                place = rank((hit["file"].removeprefix("/") for hit in hits), one["gold"])
                misses.append(1 - rank_scores(place)["hit@5"])
            return 100 * fmean(misses)

        alone, half = missed([[]] * len(asked)), len(turns) // 2
        for title, conversations in (
            ("Follow-ups missed at 5", turns),
            ("After a change of subject, missed at 5", turns[half:] + turns[:half]),
        ):
            yield Figure(title, "mtrag", missed(conversations), "%", "last turn alone", alone)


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

        # Ten distinct pages can take more than ten hits, so quality has a pass of its own.
        ours = [*measure(questions, lambda query: pages(query, k=MAX_K))[:2]]
        ours.append(measure(questions, pages)[2])

    files = sorted(file for guide in guides or ["."] for file in (docs / guide).rglob("*.md"))
    texts = {file.relative_to(docs).as_posix(): file.read_bytes().decode() for file in files}
    theirs = measure(questions, Baseline(texts, data / ".baseline.sqlite").pages)
    measures = (("Missed at 5", "%"), ("1 - MRR@10", "%"), ("Search, p50", "ms"))
    for (title, unit), value, peer in zip(measures, ours, theirs, strict=True):
        yield Figure(title, name, value, unit, "baseline", peer)
    yield Figure("Called weak", name, 100 * fmean(weak.values()), "%")


def measure(
    questions: Sequence[Question], pages: Callable[[str], list[str]]
) -> tuple[float, float, float]:
    """Misses at 5 and the shortfall of MRR@10 in percent, and the median time in ms."""
    scores, times = [], []
    for question in questions:
        start = time.perf_counter()
        found = pages(question.text)
        times.append(time.perf_counter() - start)
        scores.append(rank_scores(rank(found, question.gold)))
    hit, mrr = (fmean(score[key] for score in scores) for key in ("hit@5", "mrr@10"))
    return 100 - 100 * hit, 100 - 100 * mrr, 1000 * median(times)
