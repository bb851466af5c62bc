"""A config's tokens, and how its running servers are found."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from docshell.config.loading import Config
from fsserver.http.tokens import Tokens
from store.chunk import digest
from store.files import replace_file

log = logging.getLogger(__name__)


def open_tokens(config: Config) -> Tokens:
    return Tokens(config.secret, config.auth)


def site_id(config: Config) -> str:
    """Tells this site's server from another that took its port, or that has a copy of its data."""
    return digest("site", config.secret, str(config.data), config.store.model_dump_json())


def local_client(url: str, timeout: float | None) -> httpx.Client:
    """A client for plain HTTP on this machine: no proxy, and no certificates to load."""
    return httpx.Client(base_url=url, timeout=timeout, trust_env=False, verify=False)


@contextmanager
def noted(config: Config, url: str) -> Iterator[None]:
    """Note a server's address in the data folder while it runs."""
    file, note = config.data / "server.json", json.dumps({"url": url})
    replace_file(file, note.encode())
    try:
        yield
    finally:
        if file.exists() and file.read_text() == note:
            file.unlink()


def live_server(config: Config) -> str | None:
    """The noted address, if this site's server answers there."""
    try:
        url = json.loads((config.data / "server.json").read_text())["url"]
        with local_client(url, 3) as client:
            return url if client.get("/me").json()["site"] == site_id(config) else None
    except (OSError, ValueError, LookupError, TypeError, httpx.HTTPError):
        return None


def notify(config: Config, *, local: bool = True) -> None:
    """Ask servers to reload. They also poll, so a failure only delays them."""
    live = live_server(config) if local else None
    for url in filter(None, (live, *config.sync.notify)):
        token = open_tokens(config).issue("sync", admin=True)
        base = url.rstrip("/").removesuffix("/admin/reload")
        try:
            with local_client(base, 60) if url == live else httpx.Client(base_url=base) as client:
                headers = {"Authorization": f"Bearer {token}"}
                client.post("/admin/reload", headers=headers, timeout=60).raise_for_status()
        except httpx.HTTPError as error:
            reason = str(error).partition("\n")[0]
            log.warning(
                "Could not notify %s (%s). It will see the change when it polls.", url, reason
            )
