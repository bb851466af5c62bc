"""The docs server's half of the gaps: it has the pages and the sources, and keeps nothing."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
from fastapi import APIRouter, Request, Response

from docshell.insights.duplicates import Duplicates, near_duplicates
from docshell.insights.gaps.bodies import decoded
from docshell.insights.gaps.changes import Change, Facts
from docshell.insights.gaps.closing import Closer
from docshell.insights.gaps.intent import product_name
from docshell.insights.gaps.proposals import Proposer
from docshell.insights.gaps.report import gap_report
from docshell.insights.gaps.source_files import OpenSources
from fsserver.site import LiveSite
from fsserver.snapshot.snapshot import Snapshot
from fsserver.snapshot.view import View
from ingest.settings import SourceSettings
from store.format.head import LogEntry

WAIT_SECONDS = 30


def routes(site: LiveSite, sources: Sequence[SourceSettings], clones: Path) -> APIRouter:
    router = APIRouter(prefix="/admin/gaps/docs", include_in_schema=False)
    duplicates: WeakKeyDictionary[Snapshot, list[Duplicates]] = WeakKeyDictionary()
    products: WeakKeyDictionary[Snapshot, str] = WeakKeyDictionary()

    async def reply(request: Request, work: Callable[[Facts, View, str], Any]) -> Response:
        def run(body: bytes) -> bytes:
            facts = decoded(body, Facts)
            view = site.view(site.current(WAIT_SECONDS).groups)
            if view.snapshot not in products:
                products[view.snapshot] = product_name(view)
            return msgspec.json.encode(work(facts, view, products[view.snapshot]))

        content = await asyncio.to_thread(run, await request.body())
        return Response(content, media_type="application/json")

    @router.post("/report")
    async def report(request: Request) -> Response:
        def work(facts: Facts, view: View, product: str) -> dict[str, Any]:
            if view.snapshot not in duplicates:
                duplicates[view.snapshot] = near_duplicates(view.snapshot.pages, view.read)
            log = cache(lambda: msgspec.convert(site.store.log(), list[LogEntry]))
            closer = Closer(view, product, log, facts.memory)
            found = gap_report(facts.unanswered, closer, request.state.caller.groups)
            return found | {"duplicates": duplicates[view.snapshot], "learned": closer.learned}

        return await reply(request, work)

    @router.post("/proposal")
    async def proposal(request: Request) -> Response:
        def work(facts: Facts, view: View, product: str) -> Change:
            with OpenSources(sources, clones, fresh=False) as opened:
                proposer = Proposer(view, opened, product, request.state.caller.groups)
                if facts.wish.broken_link:
                    return proposer.link_fix(facts.wish)
                return proposer.answer(facts.wish, facts.unanswered)

        return await reply(request, work)

    @router.post("/patches")
    async def patches(request: Request) -> Response:
        def work(facts: Facts, view: View, product: str) -> dict[str, Any]:
            with OpenSources(sources, clones, fresh=True) as opened:
                proposer = Proposer(view, opened, product, request.state.caller.groups)
                return proposer.patches(facts.memory.changes)

        return await reply(request, work)

    return router
