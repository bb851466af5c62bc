"""What the docs lack: unanswered questions grouped by meaning, broken links, duplicate pages."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

from msgspec import structs

from agent.chat.questions import Unanswered
from docshell.insights.gaps.changes import Change, PageSection
from docshell.insights.gaps.closing import Closed, Closer
from docshell.insights.gaps.grouping import group, wording
from docshell.insights.gaps.intent import MAX_QUESTION
from fsserver.search.search import Mode, search
from fsserver.snapshot.view import View
from ingest.access.policy import NOBODY
from store.errors import EmbeddingError
from store.page import PUBLIC, allows

WITH_NEAREST = 100
"""The nearest pages cost a search, so only the first gaps get them."""
NEAREST = 3
NOT_EMBEDDED = "Questions are grouped by their words alone until the first sync has been embedded."
UNREADABLE = "This change is not shown: its page is gone, or is for a group that you are not in."


@dataclass
class Gap:
    id: str
    """That of its newest question."""
    question: str
    """The wording that most people used."""
    count: int
    """People, however often each asked."""
    thumbs_down: int
    """People too."""
    last_asked: str
    asked: Sequence[Unanswered]
    """All of its questions, newest first."""
    changes: list[str]
    """The ids of the answers that were proposed for it."""
    closed: Closed | None
    nearest: list[dict[str, str]] | None = None


def gap_report(
    unanswered: Sequence[Unanswered], closer: Closer, admin_groups: Set[str]
) -> dict[str, Any]:
    """`unanswered` is newest first."""
    view = closer.view
    by_text = defaultdict(list)
    for n, one in enumerate(unanswered):
        by_text[one.question].append(n)
    texts = sorted(by_text, key=lambda text: -len(by_text[text]))
    try:
        groups = group(texts, closer.product, view.snapshot.embedder)
        notice = None if view.snapshot.semantic else NOT_EMBEDDED
    except EmbeddingError as error:
        groups = group(texts, closer.product, None)
        notice = f"Questions are grouped by their words alone. {error}"
    changes, by_wording = closer.changes(), defaultdict(list)
    for change in changes:
        by_wording[change.wording].append(change)
    gaps = []
    for members in groups:
        asked = [unanswered[n] for n in sorted(n for m in members for n in by_text[texts[m]])]
        uses = Counter(text for text, _ in dict.fromkeys((a.question, a.person) for a in asked))
        question = uses.most_common(1)[0][0]
        own = [one for key in set(map(wording, uses)) for one in by_wording.get(key, ())]
        gap = Gap(
            asked[0].id,
            question,
            count=len({one.person for one in asked}),
            thumbs_down=len({one.person for one in asked if one.reason == "thumbs down"}),
            last_asked=asked[0].time,
            asked=asked,
            changes=[change.id for change in own],
            closed=closer.closed(question, asked, own),
        )
        gaps.append(gap)
    gaps.sort(key=lambda gap: (gap.count, gap.last_asked), reverse=True)
    still_open = [gap for gap in gaps if not gap.closed]
    for gap in still_open[:WITH_NEAREST]:
        gap.nearest = _nearest(gap.question, view, "keyword" if notice else "hybrid")
    return {
        "revision": view.snapshot.revision,
        "notice": notice,
        "total_gaps": len(still_open),
        "gaps": still_open,
        "closed_gaps": [gap for gap in gaps if gap.closed],
        "changes": [_as_shown(change, view, admin_groups) for change in changes],
        "broken_links": [
            {"file": page.path, "target": target}
            for page in view.snapshot.pages
            for target in page.broken_links
        ],
    }


def _as_shown(change: Change, view: View, groups: Set[str]) -> Change:
    """A change quotes its page. Those who may not read that can still reject it."""
    now = view.page(change.page).access if change.page in view.numbers else NOBODY
    if allows(change.access + now, {PUBLIC, *groups}):
        return change
    place = PageSection(change.place.page, "", change.place.page)
    return structs.replace(
        change, answer="", diff="", place=place, other_places=[], warnings=[UNREADABLE]
    )


def _nearest(question: str, view: View, mode: Mode) -> list[dict[str, str]]:
    hits = search(view, question[:MAX_QUESTION], k=4 * NEAREST, mode=mode).results
    titles = {hit.file: hit.title for hit in hits}
    return [{"file": file, "title": title} for file, title in titles.items()][:NEAREST]
