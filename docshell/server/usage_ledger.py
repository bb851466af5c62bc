"""Where a config's use of tokens is kept: the first place that all of its servers share."""

import msgspec

from agent.chat.database import Postgres, Sqlite
from docshell.config.loading import Config
from docshell.limits.ledger import SCHEMA, DatabaseLedger, Ledger, StoreLedger
from docshell.limits.tally import Tally
from docshell.server.discovery import open_tokens
from docshell.server.docs_admin import DocsAdmin
from store.store import open_store


def open_ledger(config: Config) -> Ledger:
    """Touches nothing until it is used."""
    if config.server.docs_url:
        return DocsServerLedger(DocsAdmin(config.server.docs_url, open_tokens(config)))
    if config.chat.database_url:
        return DatabaseLedger(Postgres(config.chat.database_url, SCHEMA, "usage"))
    if config.store.url:
        return StoreLedger(open_store(config.store, config.data).records)
    # Apart from the conversations, so that losing those gives no tokens back.
    return DatabaseLedger(Sqlite(config.data / "usage.sqlite", SCHEMA, "usage"))


class DocsServerLedger:
    def __init__(self, docs: DocsAdmin) -> None:
        self._docs = docs

    def read(self, day: str = "") -> dict[str, Tally]:
        reply = self._docs.call("GET", f"/admin/ledger?day={day}")
        return msgspec.convert(reply.json(), dict[str, Tally])

    def write(self, entry: str, tally: Tally) -> None:
        self._docs.call("PUT", f"/admin/ledger/{entry}", msgspec.json.encode(tally))

    def close(self) -> None:
        self._docs.close()
