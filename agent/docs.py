"""fsserver's HTTP API, called as the person who asks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import httpx

from agent.errors import ChatError

Json = dict[str, Any]
Sign = Callable[[str, Iterable[str]], str]
"""From a caller's id and groups to a short-lived bearer token."""


@dataclass(frozen=True)
class DocsCaller:
    id: str
    groups: frozenset[str] = frozenset()


class Docs:
    def __init__(self, client: httpx.AsyncClient, sign: Sign, caller: DocsCaller) -> None:
        self.caller = caller
        self._client = client
        self._sign = sign

    async def run(self, command: str) -> Json:
        return await self._call("POST", "/exec", json={"command": command, "evidence": True})

    async def search(self, query: str, path: str, k: int) -> Json:
        return await self._call("POST", "/search", json={"query": query, "path": path, "k": k})

    async def page(self, path: str) -> Json:
        return await self._call("GET", "/page", params={"path": path})

    async def files(self) -> set[str]:
        return {page["file"] for page in (await self._call("GET", "/pages"))["pages"]}

    async def _call(self, method: str, route: str, **arguments: Any) -> Json:
        headers = {"Authorization": f"Bearer {self._sign(self.caller.id, self.caller.groups)}"}
        try:
            response = await self._client.request(method, route, headers=headers, **arguments)
        except httpx.HTTPError as error:
            raise ChatError(
                f"The docs server did not answer ({type(error).__name__}). "
                "Check that it runs at [server] docs_url."
            ) from error
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise ChatError(
                "The docs server refused the agent's token. Give both the same DOCSHELL_SECRET."
            )
        try:
            body = response.json()
        except ValueError:
            raise ChatError(
                f"The docs server sent HTTP {response.status_code} and no JSON. "
                "Check its log and [server] docs_url."
            ) from None
        if response.is_error:
            raise ChatError(str(body.get("detail")), response.status_code)
        return body
