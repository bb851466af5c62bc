"""The questions' totals beside the tokens that were paid for, as a report and as metrics."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from agent.chat.database import Database
from agent.errors import ChatError
from docshell.insights.asked.filters import DAY
from docshell.insights.asked.totals import DayTotals, by_day, by_page
from docshell.limits.allowance import Allowance, utc_day
from docshell.limits.report import days_used, tally_figures
from docshell.limits.tally import Tally

SLOW_SECONDS = 0.05
REST = 20
"""Anyone may ask for the metrics, so a slow count is reused for this many times its duration."""


def usage_report(database: Database, allowance: Allowance, days: int | None) -> dict[str, Any]:
    """Blocks. Of the last `days` days, or of all. A day on which nothing happened is left out."""
    since = _midnight(days - 1) if days else 0
    asked, used = by_day(database, since), days_used(allowance)
    first = time.strftime("%Y-%m-%d", time.gmtime(since))
    listed = []
    for day in sorted((day for day in {*asked, *used} if day >= first), reverse=True):
        totals = asked.get(day, DayTotals())
        figures = {"day": day} | totals.figures() | tally_figures(used.get(day, Tally()))
        # Before there was a ledger, only the answers kept their tokens.
        listed.append(figures if day in used else figures | {"tokens": totals.tokens})
    pages = by_page(database, since)
    return {"today": utc_day(), "tokens_per_day": allowance.limit, "days": listed, "pages": pages}


class TodaysQuestions(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._figures: dict[str, Any] = {}
        self._good_until = 0.0
        self._lock = threading.Lock()

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """While the database fails there are none, since a zero would pass for a count."""
        if self._database.failure:
            return
        with suppress(ChatError):
            today = self._count()
            votes = {"up": today["thumbs_up"], "down": today["thumbs_down"]}
            times = {"0.5": today["median_seconds"], "0.95": today["p95_seconds"]}
            yield _gauge("questions_today", "Questions", "status", today["statuses"])
            yield _gauge("votes_today", "Votes on the answers", "vote", votes)
            yield _gauge("answer_seconds_today", "Time to answer", "quantile", times)
            yield GaugeMetricFamily("docshell_gaps_today", "Gaps since midnight UTC", today["gaps"])

    def _count(self) -> dict[str, Any]:
        with self._lock:
            if (start := time.monotonic()) >= self._good_until:
                days = by_day(self._database, _midnight())
                self._figures = days.get(utc_day(), DayTotals()).figures()
                if (took := time.monotonic() - start) > SLOW_SECONDS:
                    self._good_until = start + REST * took
            return self._figures


def _gauge(name: str, meaning: str, label: str, values: dict[str, Any]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"docshell_{name}", f"{meaning} since midnight UTC", labels=[label])
    for key, value in values.items():
        if value is not None:
            gauge.add_metric([key], value)
    return gauge


def _midnight(days_ago: int = 0) -> float:
    return (time.time() // DAY - days_ago) * DAY
