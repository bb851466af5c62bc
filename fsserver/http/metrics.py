"""Each request as a Prometheus sample and a log record. Neither holds what was asked."""

import logging
import time
from collections.abc import Callable

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fsserver.site import LiveSite

log = logging.getLogger("docshell.requests")
BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60)
GAUGES = {
    "semantic": "1 once a stored revision is served",
    "reload_failing": "1 while the head cannot be loaded",
    "sync_failing": "1 while the last sync failed or was refused",
    "sync_problems": "Paths that the last whole sync had a problem with",
    "sync_warnings": "Warnings of the last whole sync",
}


class Metrics:
    def __init__(self, site: LiveSite | None) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Histogram(
            "docshell_request_seconds",
            "Time to answer a request",
            ["route", "status"],
            buckets=BUCKETS,
            registry=registry,
        )
        self._site = site
        if site:
            self._gauges = {
                name: Gauge(f"docshell_{name}", meaning, registry=registry)
                for name, meaning in GAUGES.items()
            }

    def watch(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        """Adds a gauge. `read` is called on a thread, and may block for a moment."""
        Gauge(f"docshell_{name}", meaning, registry=self.registry).set_function(read)

    def export(self) -> Response:
        if site := self._site:
            status, gauges = site.last_sync(), self._gauges
            gauges["semantic"].set(bool(site.snapshot and site.snapshot.semantic))
            gauges["reload_failing"].set(bool(site.problem))
            gauges["sync_failing"].set(bool(status.last_error))
            gauges["sync_problems"].set(status.problem_count)
            gauges["sync_warnings"].set(len(status.warnings))
        return Response(generate_latest(self.registry), media_type=CONTENT_TYPE_LATEST)


class Meter:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app = app
        self.metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        start, status = time.perf_counter(), 500

        async def send_noted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, send_noted)
        finally:
            seconds = time.perf_counter() - start
            route = _route(scope)
            self.metrics.requests.labels(route, status).observe(seconds)
            if log.isEnabledFor(logging.INFO):
                fields = {"route": route, "status": status, "ms": round(seconds * 1000, 1)}
                log.info("request", extra={"method": scope["method"], **fields})


def _route(scope: Scope) -> str:
    """The route's template, since a path may name a hidden page or a conversation."""
    if scope.get("endpoint") and not scope.get("path_params"):
        return scope["path"]
    return getattr(scope.get("route"), "path", "other")
