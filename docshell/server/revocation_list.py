"""Where a config's revoked tokens are kept: somewhere that all of its servers can read."""

from collections.abc import Set

import httpx

from docshell.config.loading import Config
from docshell.server.discovery import open_tokens
from fsserver.http.revocations import FolderRevocations, RevocationList, StoreRevocations
from fsserver.http.tokens import Tokens
from store.errors import StoreError
from store.store import open_store


def open_revocation_list(config: Config) -> RevocationList:
    if config.server.docs_url:
        return DocsServerRevocations(config.server.docs_url, open_tokens(config))
    if config.store.url:
        return StoreRevocations(open_store(config.store, config.data).records)
    # Beside the secret, which all of the folder's sites share. Deleting a store must not undo it.
    return FolderRevocations(config.folder.path / "revoked")


class DocsServerRevocations:
    def __init__(self, url: str, tokens: Tokens) -> None:
        self._client = httpx.Client(base_url=url, timeout=10)
        self._tokens = tokens

    def read(self) -> Set[str]:
        return set(self._call("GET", "/admin/revoked").json())

    def add(self, entry: str) -> None:
        self._call("PUT", f"/admin/revoked/{entry}")

    def _call(self, method: str, route: str) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self._tokens.issue('agent', admin=True)}"}
        try:
            return self._client.request(method, route, headers=headers).raise_for_status()
        except httpx.HTTPError as error:
            raise StoreError(
                "The docs server is down or refuses this one. Check [server] docs_url, "
                "and give both the same DOCSHELL_SECRET."
            ) from error
