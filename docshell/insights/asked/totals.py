"""Totals by day and by page. Every function blocks."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import accumulate
from typing import Any, get_args

from agent.answer import Status
from agent.chat.database import Database
from agent.chat.questions import IS_GAP
from docshell.insights.asked.filters import DAY, EPOCH

# Postgres rounds in a cast and SQLite cuts, and not every SQLite has FLOOR.
DAY_NUMBER = f"CAST(ROUND(at - 0.5) AS BIGINT) / {DAY}"
HUNDREDTHS = "CASE WHEN seconds < 1 THEN ROUND(seconds * 100) ELSE ROUND(seconds * 10) * 10 END"
ABOUT_THE_DOCS = ("answered", "partial", "not_found", "passages")
PAGES = 10
FEW = 3
"""Added to a page's citations, so that one bad answer does not make it the least useful."""


@dataclass
class DayTotals:
    statuses: Counter[str] = field(default_factory=Counter)
    votes: Counter[int] = field(default_factory=Counter)
    times: Counter[float] = field(default_factory=Counter)
    gaps: int = 0
    tokens: int = 0

    def figures(self) -> dict[str, Any]:
        asked = sum(self.statuses[status] for status in ABOUT_THE_DOCS)
        return {
            "questions": self.statuses.total(),
            "statuses": dict.fromkeys(get_args(Status), 0) | self.statuses,
            "answered_share": self.statuses["answered"] / asked if asked else None,
            "gaps": self.gaps,
            "thumbs_up": self.votes[1],
            "thumbs_down": self.votes[-1],
            "median_seconds": self._quantile(0.5),
            "p95_seconds": self._quantile(0.95),
        }

    def _quantile(self, share: float) -> float | None:
        times, rank = sorted(self.times), share * self.times.total()
        ranks = accumulate(self.times[time] for time in times)
        return next((time for time, n in zip(times, ranks, strict=True) if n >= rank), None)


def by_day(database: Database, since: float) -> dict[str, DayTotals]:
    days: dict[int, DayTotals] = defaultdict(DayTotals)
    for number, status, vote, is_gap, count, tokens in database.run(
        f"SELECT {DAY_NUMBER}, status, vote, {IS_GAP}, COUNT(*), SUM(tokens)"
        " FROM docshell_questions AS q WHERE at >= ? GROUP BY 1, 2, 3, 4",
        [since],
    ):
        day = days[number]
        day.statuses[status] += count
        day.votes[vote] += count
        day.gaps += count * is_gap
        day.tokens += int(tokens)
    for number, hundredths, count in database.run(
        f"SELECT {DAY_NUMBER}, {HUNDREDTHS}, COUNT(*) FROM docshell_questions"
        f" WHERE at >= ? AND seconds IS NOT NULL AND status IN {ABOUT_THE_DOCS} GROUP BY 1, 2",
        [since],
    ):
        days[number].times[hundredths / 100] += count
    return {(EPOCH + timedelta(number)).isoformat(): day for number, day in days.items()}


def by_page(database: Database, since: float) -> dict[str, list[dict[str, Any]]]:
    """A citation helped, unless its question is a gap."""
    gaps = dict(
        database.run(
            "SELECT page, COUNT(*) FROM docshell_cited WHERE turn IN"
            f" (SELECT turn FROM docshell_questions AS q WHERE at >= ? AND {IS_GAP}) GROUP BY 1",
            [since],
        )
    )
    pages = [
        {"file": file, "cited": n, "gaps": gaps.get(file, 0), "thumbs_up": up, "thumbs_down": down}
        for file, n, up, down in database.run(
            "SELECT page, COUNT(*), COUNT(*) FILTER (WHERE vote > 0),"
            " COUNT(*) FILTER (WHERE vote < 0) FROM docshell_cited WHERE at >= ?"
            " GROUP BY 1 ORDER BY 1",
            [since],
        )
    ]
    most = sorted(
        (page for page in pages if page["cited"] > 2 * page["gaps"]),
        key=lambda page: (page["gaps"] - page["cited"], -page["thumbs_up"]),
    )
    least = sorted(
        (page for page in pages if page["gaps"]),
        key=lambda page: (-page["gaps"] / (page["cited"] + FEW), -page["thumbs_down"]),
    )
    return {"most_useful": most[:PAGES], "least_useful": least[:PAGES]}
