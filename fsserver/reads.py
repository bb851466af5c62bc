"""The two reads that HTTP and MCP share, off the event loop and as JSON values."""

import asyncio
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager
from functools import partial
from threading import Event
from typing import Any

import msgspec

from fsserver.fair_share import CallerRate, FairPool, RateSettings
from fsserver.search.conversation import Exchange
from fsserver.search.search import PAY, Receipt, search
from fsserver.shell.evidence import lines_read
from fsserver.shell.run import Result, run
from fsserver.site import LiveSite
from fsserver.snapshot.view import View
from store.chunk import digest

FIRST_SNAPSHOT_WAIT = 30
SEARCH_COST = 4
"""A search may be a paid call to an embedder, so it counts as this many more requests."""


class Reads:
    """`share` names whose share of the server a read uses. Stdio gives none, and has no rate."""

    def __init__(
        self,
        site: LiveSite,
        rate: RateSettings | None = None,
        pay_for_embedding: Callable[[str, str], bool] = lambda share, text: True,
    ) -> None:
        self.site = site
        self._pay_for_embedding = pay_for_embedding
        self.rate = CallerRate((rate or RateSettings()).per_minute)
        # Searches have threads of their own, so that slow commands never delay one.
        self._shells = FairPool("shell", threads=16, each=4, slow=2)
        self._searches = FairPool("search", threads=16, each=8)

    async def view(self, groups: Set[str], wait: float = FIRST_SNAPSHOT_WAIT) -> View:
        """The caller's view. A request that comes before the first snapshot waits for it."""
        if not self.site.snapshot:
            deadline = asyncio.get_running_loop().time() + wait
            while not self.site.settled.is_set() and asyncio.get_running_loop().time() < deadline:
                await asyncio.sleep(0.02)
        return self.site.view(groups)

    async def exec(
        self,
        groups: Set[str],
        command: str,
        evidence: bool = False,
        share: str = "",
        path: str = "/",
    ) -> dict[str, Any]:
        view = await self.view(groups)

        def reply(stop: Event) -> dict[str, Any]:
            with self._paying(share):
                result = run(view.within(path), command, stop, lambda: self._count_search(share))
            return _exec_reply(view, result, evidence and not stop.is_set())

        return await self._shells.run(share, reply)

    async def search(
        self,
        groups: Set[str],
        query: str,
        path: str,
        k: int | None,
        earlier: Sequence[Exchange] = (),
        chars: int | None = None,
        share: str = "",
    ) -> dict[str, Any]:
        view = await self.view(groups)
        self._count_search(share)

        def receipt(_: Event) -> dict[str, Any]:
            with self._paying(share):
                found = search(view, query, path, k, earlier=earlier, chars=chars)
            return _with_digests(view, found)

        return await self._searches.run(share, receipt)

    @contextmanager
    def _paying(self, share: str) -> Iterator[None]:
        token = PAY.set(partial(self._pay_for_embedding, share))
        try:
            yield
        finally:
            PAY.reset(token)

    def _count_search(self, share: str) -> None:
        if share:
            self.rate.spend(share, SEARCH_COST)


def _exec_reply(view: View, result: Result, evidence: bool) -> dict[str, Any]:
    reply: dict[str, Any] = {
        "stdout": result.stdout,
        "stderr": result.stderr,
        "exit_code": result.exit_code,
        "truncated": result.truncated,
        "revision": view.snapshot.revision,
    }
    if evidence:
        reply["read"] = lines_read(view, result)
        reply["touched"] = sorted(path for path in result.touched if path in view.numbers)
    return reply


def _with_digests(view: View, receipt: Receipt) -> dict[str, Any]:
    reply = msgspec.to_builtins(receipt)
    digests = {file: digest(view.read(file)) for file in {hit.file for hit in receipt.results}}
    for hit in reply["results"]:
        hit["digest"] = digests[hit["file"]]
    return reply
