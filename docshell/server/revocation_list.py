"""Where a config's revoked tokens are kept: somewhere that all of its servers can read."""

from collections.abc import Set

from docshell.config.loading import Config
from docshell.server.discovery import open_tokens
from docshell.server.docs_admin import DocsAdmin
from fsserver.http.revocations import FolderRevocations, RevocationList, StoreRevocations
from store.store import open_store


def open_revocation_list(config: Config) -> RevocationList:
    if config.server.docs_url:
        return DocsServerRevocations(DocsAdmin(config.server.docs_url, open_tokens(config)))
    if config.store.url:
        return StoreRevocations(open_store(config.store, config.data).records)
    # Beside the secret, which all of the folder's sites share. Deleting a store must not undo it.
    return FolderRevocations(config.folder.path / "revoked")


class DocsServerRevocations:
    def __init__(self, docs: DocsAdmin) -> None:
        self._docs = docs

    def read(self) -> Set[str]:
        return set(self._docs.call("GET", "/admin/revoked").json())

    def add(self, entry: str) -> None:
        self._docs.call("PUT", f"/admin/revoked/{entry}")
