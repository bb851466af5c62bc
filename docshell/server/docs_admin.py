"""The docs server's admin routes, for an agent that runs apart and has no store."""

import httpx

from fsserver.http.tokens import Tokens
from store.errors import StoreError


class DocsAdmin:
    def __init__(self, url: str, tokens: Tokens) -> None:
        self._client = httpx.Client(base_url=url, timeout=10)
        self._tokens = tokens

    def call(self, method: str, route: str, body: bytes | None = None) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self._tokens.issue('agent', admin=True)}"}
        try:
            reply = self._client.request(method, route, headers=headers, content=body)
            return reply.raise_for_status()
        except httpx.HTTPError as error:
            raise StoreError(
                "The docs server is down or refuses this one. Check [server] docs_url, "
                "and give both the same DOCSHELL_SECRET."
            ) from error

    def close(self) -> None:
        self._client.close()
