"""How requests reach a model's server."""

import ssl
from functools import cache

import httpx2

from agent.models.settings import ModelSettings

CONNECT_SECONDS = 8
"""For a try at each address and a second at the last. A busy server is slow to connect too."""
NO_KEY = "none"
"""Given no key at all, an SDK would send the one in its usual variable to any endpoint."""


@cache
def certificates() -> ssl.SSLContext:
    """Each client would load them again, which takes longer than a turn's search."""
    return httpx2.create_ssl_context()


def model_client() -> httpx2.AsyncClient:
    """One for all the models of a process."""
    limits = httpx2.Limits(max_connections=1000, max_keepalive_connections=100)
    return httpx2.AsyncClient(limits=limits, follow_redirects=True, verify=certificates())


def time_limits(settings: ModelSettings, addresses: int) -> httpx2.Timeout:
    connect = min(settings.timeout, CONNECT_SECONDS / (addresses + 1))
    return httpx2.Timeout(settings.timeout, connect=connect)


def route(base_url: str, path: str) -> httpx2.URL:
    """A query string, such as Azure's `api-version`, stays last."""
    base = httpx2.URL(base_url)
    return base.copy_with(path=f"{base.path.rstrip('/')}/{path}")


def request_headers(settings: ModelSettings) -> dict[str, str]:
    own = {name.lower(): value for name, value in settings.headers.items()}
    return {"authorization": f"Bearer {settings.key or NO_KEY}"} | own
