"""What the docs lack: unanswered questions grouped by meaning, broken links, duplicate pages."""

import asyncio
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from fastapi import APIRouter, Request
from pydantic import TypeAdapter

from agent.chat.questions import Unanswered
from docshell.insights.duplicates import Duplicates, near_duplicates
from fsserver.search.search import Mode, search
from fsserver.site import LiveSite
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View
from store.embedding.embedder import Embedder
from store.errors import EmbeddingError

MAX_GAPS = 100
MAX_EXAMPLES = 20
MAX_QUESTION = 500
NEAREST = 3
WAIT_SECONDS = 30
# Models differ in how close they put unrelated texts, so closeness is measured from these.
UNRELATED = (
    "How do I reset my password?",
    "Which file formats can be exported?",
    "Why does the build fail on Windows?",
    "Is there a discount for students?",
    "What is the default timeout of a request?",
    "Can I change the colour of a chart?",
)
SAME_MEANING = 0.6
"""How far a cosine must lie on the way from that of unrelated questions to 1."""
NOT_EMBEDDED = "Questions are grouped by their wording until the first sync has been embedded."


@dataclass(frozen=True)
class Gap:
    question: str
    """The wording asked most often."""
    count: int
    thumbs_down: int
    last_asked: str
    asked: list[Unanswered]
    """Some of the questions: those with a comment, then the newest."""
    nearest: list[dict[str, str]]


def routes(site: LiveSite) -> APIRouter:
    router = APIRouter()
    duplicates: WeakKeyDictionary[Snapshot, list[Duplicates]] = WeakKeyDictionary()

    def report(unanswered: list[Unanswered]) -> dict[str, Any]:
        view = site.view(site.current(WAIT_SECONDS).groups)
        snapshot = view.snapshot
        if snapshot not in duplicates:
            duplicates[snapshot] = near_duplicates(snapshot.pages, view.read)
        try:
            groups = group(unanswered, snapshot.embedder)
            notice = None if snapshot.semantic else NOT_EMBEDDED
        except EmbeddingError as error:
            groups = group(unanswered, None)
            notice = f"Questions are grouped by their wording, not their meaning. {error}"
        return {
            "revision": snapshot.revision,
            "notice": notice,
            "total_gaps": len(groups),
            "gaps": [asdict(describe(asked, view, bool(notice))) for asked in groups[:MAX_GAPS]],
            "broken_links": [
                {"file": page.path, "target": target}
                for page in snapshot.pages
                for target in page.broken_links
            ],
            "duplicates": [asdict(pages) for pages in duplicates[snapshot]],
        }

    @router.post("/admin/gaps", include_in_schema=False)
    async def gaps(request: Request) -> dict[str, Any]:
        """The report for the questions in the body, which `GET /admin/gaps` sends."""
        unanswered = TypeAdapter(list[Unanswered]).validate_json(await request.body())
        return await asyncio.to_thread(report, unanswered)

    return router


def group(unanswered: Sequence[Unanswered], embedder: Embedder | None) -> list[list[Unanswered]]:
    """The largest group first, then the latest asked. Each opens with its commonest wording."""
    by_wording: dict[str, list[Unanswered]] = {}
    for one in unanswered:
        folded = unicodedata.normalize("NFKC", one.question).casefold()
        wording = re.sub(r"[\s?!.,。、]+", " ", folded).strip()
        by_wording.setdefault(wording, []).append(one)
    groups = sorted(by_wording.values(), key=len, reverse=True)
    if embedder and len(groups) > 1:
        groups = merged(groups, embedder)
    return sorted(groups, key=lambda asked: (len(asked), max(a.time for a in asked)), reverse=True)


def merged(groups: list[list[Unanswered]], embedder: Embedder) -> list[list[Unanswered]]:
    """Each wording joins the group whose first wording is closest to it.

    Comparing with every member would let a group drift, one small step at a time, to another topic.
    """
    texts = [asked[0].question[:MAX_QUESTION] for asked in groups]
    probes, vectors = np.split(embedder.documents([*UNRELATED, *texts]), [len(UNRELATED)])
    floor = (probes @ probes.T)[np.triu_indices(len(probes), 1)].mean()
    threshold = floor + SAME_MEANING * (1 - floor)
    leaders = np.empty_like(vectors)
    led: list[list[Unanswered]] = []
    unread = []
    for asked, text, vector in zip(groups, texts, vectors, strict=True):
        # To a model that does not know a script, all questions in it look the same.
        if embedder.reads(text) < 0.5:
            unread.append(asked)
        elif len(cosines := leaders[: len(led)] @ vector) and cosines.max() >= threshold:
            led[cosines.argmax()].extend(asked)
        else:
            leaders[len(led)] = vector
            led.append(asked)
    return led + unread


def describe(asked: list[Unanswered], view: View, by_keyword: bool) -> Gap:
    question = asked[0].question
    mode: Mode = "keyword" if by_keyword else "hybrid"
    hits = search(view, question[:MAX_QUESTION], k=4 * NEAREST, mode=mode).results
    titles = {hit.file: hit.title for hit in hits}
    examples = sorted(asked, key=lambda one: (bool(one.comment), one.time), reverse=True)
    return Gap(
        question,
        count=len(asked),
        thumbs_down=sum(one.reason == "thumbs down" for one in asked),
        last_asked=max(one.time for one in asked),
        asked=examples[:MAX_EXAMPLES],
        nearest=[{"file": file, "title": title} for file, title in titles.items()][:NEAREST],
    )
