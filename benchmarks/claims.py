"""How well the check of claims agrees with people, on the rated answers of IBM's MTRAG.

MTRAG's annotators marked each answer's faithfulness to its passages from 1 to 4. The check is given
those passages and the conversation, and flags an answer if it calls any part unsupported. Its
thresholds were chosen on these same answers. For the changed values, each number and each name in
backticks of an answer that is rated 4 and passes is changed in turn: a number to a nearby one, a
unit to another, a name by one word. For the reversed claims, each "is", "can" and the like in those
answers gains a "not" or loses it. The time is that of indexing the passages and checking one
answer, in process. No model is called.
"""

import json
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import Any

from agent.docs import LineRange, PageReply
from agent.grounding.check import Checker
from agent.grounding.evidence import Evidence
from benchmarks.figure import Figure
from fsserver.search.conversation import Exchange
from fsserver.search.search import search
from fsserver.snapshot.view import View
from tests.support.snapshots import make_snapshot

VALUE = re.compile(
    r"(?<![\w.,/:#=-])(?<!Step )(?P<number>\d+(?:,\d{3})*)(?![.)] |[\w/])"
    r"|(?<=\d )(?P<unit>(?:second|minute|hour|day|week|month|year)s?|[MG]B)\b"
    r"|(?<![`\w])`(?P<name>[A-Za-z-][\w-]+)"
)
VERB = re.compile(r"\b(?P<verb>is|are|can|will|must|should|(?:do|does)(?= not))(?P<not> ?not)?\b")


def run(data: Path) -> Iterator[Figure]:
    rated = list(map(json.loads, (data / "mtrag/rated.jsonl").read_text().splitlines()))
    docs = {
        f"/{n}.md": file.read_text() for n, file in enumerate((data / "mtrag/docs").rglob("*.md"))
    }
    view = View(make_snapshot(docs))
    for case in rated:
        *earlier, last = (one["text"] for one in case["conversation"] if one["speaker"] == "user")
        found = search(view, last, mode="keyword", earlier=list(map(Exchange, earlier)))
        case["rarity"] = found.rarity
    times, flagged = [], {}
    for case in rated:
        start = time.process_time()
        flagged[case["id"]] = is_flagged(case, case["answer"])
        times.append(1000 * (time.process_time() - start))
    for name, marks in ("1 or 2", (1, 2)), ("4", (4,)):
        some = [flagged[case["id"]] for case in rated if case["faithfulness"] in marks]
        yield Figure(f"Flagged, of {len(some)} rated {name}", "mtrag", 100 * fmean(some), "%")
    right = [case for case in rated if case["faithfulness"] == 4 and not flagged[case["id"]]]
    chance = random.Random(0)
    caught = [is_flagged(case, text) for case in right for text in changed(case["answer"], chance)]
    yield Figure(f"Flagged, of {len(caught)} changed values", "mtrag", 100 * fmean(caught), "%")
    caught = [is_flagged(case, text) for case in right for text in reversed_in(case["answer"])]
    yield Figure(f"Flagged, of {len(caught)} reversed claims", "mtrag", 100 * fmean(caught), "%")
    yield Figure("The check, p50", "mtrag", median(times), "ms")
    yield Figure("The check, p95", "mtrag", quantiles(times, n=20)[-1], "ms")


def evidence_of(case: dict[str, Any]) -> Evidence:
    pages = [PageReply(f"/{n}.md", "", "", "", "", p, ()) for n, p in enumerate(case["passages"])]
    read = [LineRange(page.file, "", 1, page.text.count("\n") + 1) for page in pages]
    asked = [turn["text"] for turn in case["conversation"] if turn["speaker"] == "user"]
    answered = [turn["text"] for turn in case["conversation"] if turn["speaker"] != "user"]
    return Evidence(pages, read, (), asked, answered, case["rarity"])


def is_flagged(case: dict[str, Any], answer: str) -> bool:
    return Checker(evidence_of(case)).check(answer).status in ("partial", "passages")


def changed(answer: str, chance: random.Random) -> Iterator[str]:
    for found in VALUE.finditer(answer):
        if found["number"]:
            old = int(found["number"].replace(",", ""))
            new = str(chance.choice([old + 1, old + 2, old + 5, 2 * old + 10]))
        elif found["unit"]:
            others = ["MB", "GB"] if found["unit"].isupper() else ["minutes", "days", "years"]
            new = chance.choice([unit for unit in others if unit[:2] != found["unit"][:2]])
        else:
            new = f"`{found['name']}_{chance.choice(['mode', 'limit', 'list'])}"
        yield answer[: found.start()] + new + answer[found.end() :]


def reversed_in(answer: str) -> Iterator[str]:
    for found in VERB.finditer(answer):
        new = found["verb"] + ("" if found["not"] else " not")
        yield answer[: found.start()] + new + answer[found.end() :]
