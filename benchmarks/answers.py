"""Answers of a real but small model: SmolLM2-1.7B-Instruct at 4 bits, on llama.cpp.

It cannot call tools and seldom admits that it does not know, so expect more of a larger one. The
model-labelled questions in `benchmarks/questions` are about four trees. 128 have one right value,
and the docs do not answer 40. The last 20 on each of `flask`, `jest` and `ray` are terse, and the
rest give more context. The check and the prompt were corrected against the misses on those three
trees, so the 27 questions about Vite are also given alone.

`docshell eval answers --judge exact` scores them. An answer is right if it has the value outside
any marked part, and cited if a citation has the value or names a gold page. It is wrong with no
warning if it is neither right nor declines, and has no marked part. One-shot RAG gives the same
model docshell's top five passages in the same room, and shows what it writes.
`DOCSHELL_TEST_MODEL_URL` names the model's server, and its window is 8,000. Time limits are lifted,
so that the figures do not depend on the machine. This model sometimes repeats itself without end,
so a reply is cut off at 400 tokens, and then counts as no answer.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.figure import Figure
from benchmarks.sites import synced
from evals.questions import read_questions
from tests.support.site import DOCSHELL

SYSTEMS = {"agent": "docshell", "rag": "One-shot RAG"}
TOML = """
[[models]]
name = "small"
base_url = "%s"
context_window = 8000
max_tokens = 400
timeout = 900
[agent]
max_seconds = 900
[guardrail]
timeout = 900
"""
TREES = {"flask": "flask", "jest": "jest", "ray": "ray", "vite": "sites/vite/source"}
HELD_OUT = "vite"
QUESTIONS = Path(__file__).with_name("questions")
MEASURES = {
    "Right": ("correct", "answerable"),
    "Right and cited": ("correct_cited", "answerable"),
    "Wrong with no warning": ("unwarned", "questions"),
    "Cut off": ("cut_off", "questions"),
}
"""Each one's score, and the questions of which that is a share."""


def run(data: Path) -> Iterator[Figure]:
    if not (url := os.environ.get("DOCSHELL_TEST_MODEL_URL")):
        raise SystemExit("Set DOCSHELL_TEST_MODEL_URL to the model's server.")
    for system, title in SYSTEMS.items():
        runs = {
            name: _scores(synced(data, tree, TOML % url), QUESTIONS / f"{name}.jsonl", system)
            for name, tree in TREES.items()
        }
        for which, some in ("", list(runs.values())), (", not tuned on", [runs[HELD_OUT]]):
            for name, (score, among) in MEASURES.items():
                share = fmean([run[score] for run in some], [run[among] for run in some])
                yield Figure(name + which, title, 100 * share, "%")


def _scores(folder: Path, questions: Path, system: str) -> dict[str, float]:
    command = ["eval", "answers", str(questions), "--judge", "exact", "--system", system, "--json"]
    result = subprocess.run([*DOCSHELL, *command], cwd=folder, check=True, stdout=subprocess.PIPE)
    (folder / f"answers-{system}.json").write_bytes(result.stdout)
    scores = json.loads(result.stdout)[system]
    if scores["failed"] > scores["questions"] / 4:
        raise SystemExit(f"The model failed on many questions of {questions.name}.")
    cut_off = scores["failed"] / scores["questions"]
    return scores | {
        "cut_off": cut_off,
        "unwarned": (1 - scores["right_or_warned"]) * (1 - cut_off),
        "answerable": sum(q.kind == "answerable" for q in read_questions(questions).questions),
    }
