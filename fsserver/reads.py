"""The two reads that HTTP and MCP share, off the event loop and as JSON values."""

import asyncio
from collections.abc import Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec

from fsserver.search.conversation import Exchange
from fsserver.search.search import Receipt, search
from fsserver.shell.evidence import lines_read
from fsserver.shell.run import run
from fsserver.site import LiveSite
from fsserver.snapshot.view import View
from store.chunk import digest

FIRST_SNAPSHOT_WAIT = 30


class Reads:
    def __init__(self, site: LiveSite) -> None:
        self.site = site
        # Searches have threads of their own, so that slow commands never delay one.
        self._shells = ThreadPoolExecutor(64, "shell")
        self._searches = ThreadPoolExecutor(8, "search")

    async def view(self, groups: Set[str], wait: float = FIRST_SNAPSHOT_WAIT) -> View:
        """The caller's view. A request that comes before the first snapshot waits for it."""
        if not self.site.snapshot:
            deadline = asyncio.get_running_loop().time() + wait
            while not self.site.settled.is_set() and asyncio.get_running_loop().time() < deadline:
                await asyncio.sleep(0.02)
        return self.site.view(groups)

    async def exec(self, groups: Set[str], command: str, evidence: bool = False) -> dict[str, Any]:
        view = await self.view(groups)
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._shells, _exec, view, command, evidence)

    async def search(
        self,
        groups: Set[str],
        query: str,
        path: str,
        k: int | None,
        earlier: Sequence[Exchange] = (),
        chars: int | None = None,
    ) -> dict[str, Any]:
        view = await self.view(groups)

        def receipt() -> dict[str, Any]:
            return _with_digests(view, search(view, query, path, k, earlier=earlier, chars=chars))

        return await asyncio.get_running_loop().run_in_executor(self._searches, receipt)


def _exec(view: View, command: str, evidence: bool) -> dict[str, Any]:
    result = run(view, command)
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
