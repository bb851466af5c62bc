"""How a command reaches its site: the running server, or else one in this process."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

import httpx

from docshell.config.loading import Config
from docshell.server.discovery import live_server, local_client, open_tokens
from fsserver.fair_share import RateSettings
from fsserver.http.tokens import DAY
from store.errors import DocshellError

if TYPE_CHECKING:
    from fsserver.snapshot.snapshot import Snapshot


@contextmanager
def connect(
    config: Config, groups: Iterable[str] | None = (), admin: bool = False, *, chat: bool = True
) -> Iterator[httpx.Client]:
    """A client that acts for `groups`. Without `chat`, a server of our own starts sooner."""
    live = live_server(config)
    token = open_tokens(config).issue(None, groups or (), admin, seconds=365 * DAY)
    with (
        nullcontext(live) if live else _own_server(config, chat) as url,
        local_client(url, None) as client,
    ):
        client.headers["Authorization"] = f"Bearer {token}"
        try:
            yield client
        except httpx.TransportError as error:
            raise DocshellError(f"The server at {url} went away ({error}). Try again.") from None


def check(response: httpx.Response) -> httpx.Response:
    """Raises the server's own one-line reason as a DocshellError."""
    if response.is_error:
        response.read()
        is_json = response.headers.get("content-type") == "application/json"
        raise DocshellError(response.json()["detail"] if is_json else response.text)
    return response


def _load_embedder(snapshot: "Snapshot") -> None:
    """A local model can load on another core while langchain is imported."""
    with suppress(DocshellError):  # The search reports it.
        if snapshot.embedding and not snapshot.embedding.base_url and snapshot.embedder:
            snapshot.embedder.query("warm")


@contextmanager
def _own_server(config: Config, chat: bool) -> Iterator[str]:
    from docshell.server.docs_app import build_docs_app
    from docshell.server.listen import address, http_server, listen

    # Its only caller is the owner's own command.
    config = config.model_copy(update={"rate": RateSettings(per_minute=0)})
    if chat or config.server.docs_url:
        from docshell.server.app import build_app

        app = build_app(config, sync=False)
    else:
        app = build_docs_app(config)
    if app.state.site:
        app.state.site.reload()
        app.state.site.settled.set()
        snapshot = app.state.site.current()
        if chat:
            threading.Thread(target=_load_embedder, args=[snapshot], daemon=True).start()
    server, listener = http_server(app), listen("127.0.0.1", 0)

    def run() -> None:
        # If the app cannot start, closing the socket fails the request that waits on it.
        with listener:
            server.run([listener])

    url, thread = address(listener), threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield url
    finally:
        server.should_exit = True
        if chat:
            thread.join(10)
