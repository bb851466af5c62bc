"""`docshell eval retrieval`: does search put a gold page near the top?"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from evals.baseline import Baseline
from evals.metrics import DEPTH, rank, rank_scores
from evals.questions import Question
from evals.report import EvalReport, Miss, SystemSummary, leads
from evals.runner import Output, Runner, Target, Trial
from fsserver.search.search import MAX_K, Mode, search
from fsserver.snapshot.view import View
from store.errors import DocshellError

MODES: dict[str, Mode] = {"docshell": "hybrid", "keyword": "keyword", "vectors": "vector"}
SYSTEMS = (*MODES, "baseline")
SCORES = tuple(rank_scores(None))
COMPARED = ("hit@5", "mrr@10")


def open_systems(
    view: View, names: Sequence[str], cache: Path, progress: Callable[[int, int], None]
) -> dict[str, Target]:
    systems: dict[str, Target] = {
        name: partial(searched, view, MODES[name]) for name in names if name in MODES
    }
    if "baseline" in names:
        pages = {path: str(view.read(path), "utf-8") for path in view.numbers}
        baseline = Baseline(pages, cache, progress)
        systems["baseline"] = lambda query: {"pages": baseline.pages(query)[:DEPTH]}
    # The first query loads models and indexes, which is not what latency measures.
    for target in systems.values():
        target("How do I get started?")
    return systems


def searched(view: View, mode: Mode, query: str) -> Output:
    """Asks for more passages only if the first ones come from too few pages."""
    for k in (3 * DEPTH, MAX_K):
        receipt = search(view, query, k=k, mode=mode)
        if mode != "keyword" and not receipt.semantic:
            # Keyword results must not be scored under another name.
            raise DocshellError(f"Cannot measure search by vectors. {receipt.notice}")
        pages = list(dict.fromkeys(hit.file for hit in receipt.results))
        if len(pages) >= DEPTH or len(receipt.results) < k:
            break
    return {"pages": pages[:DEPTH]}


def evaluate_retrieval(
    runner: Runner, systems: dict[str, Target], facts: dict[str, str]
) -> EvalReport:
    trials = {name: runner.run(name, target, score, facts) for name, target in systems.items()}
    summaries = {
        name: SystemSummary.of(each, SCORES, misses(each)) for name, each in trials.items()
    }
    return EvalReport("Retrieval", facts, summaries, leads(trials, "mrr@10"), runner.links)


def score(question: Question, output: Output | None) -> dict[str, float]:
    return rank_scores(rank(output["pages"], question.gold) if output else None)


def misses(trials: Sequence[Trial]) -> list[Miss]:
    """Questions with no gold page in the first five."""
    found = []
    for trial in sorted(trials, key=lambda trial: trial.scores["mrr@10"]):
        if not trial.scores["hit@5"]:
            question, pages = trial.question, trial.output.get("pages", [])
            place = rank(pages, question.gold)
            where = f"rank {place}" if place else f"not in the first {DEPTH}"
            expected = f"{', '.join(question.gold)} ({where})"
            got = trial.error or ", ".join(pages[:3]) or "nothing"
            found.append(Miss(question.id, question.text, expected, got))
    return found
