"""Notices a proxy that makes all visitors look like one, and tells the owner how to fix it."""

import logging

from starlette.datastructures import Headers
from starlette.types import Scope

from fsserver.http.addresses import LOOPBACK, hostname

log = logging.getLogger(__name__)

MAX_WARNINGS = 5
"""Anyone can send a proxy's headers, and must not be able to fill the log."""
SIGNS = ("forwarded", "via", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
SHARED = "so all anonymous visitors behind it share one allowance"


class ProxyWatch:
    def __init__(self) -> None:
        self.warnings: list[str] = []

    def notice(self, scope: Scope, headers: Headers) -> None:
        warning = scope.get("client") and _warning(scope, headers)
        if warning and warning not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(warning)
            log.warning("%s", warning)


def _warning(scope: Scope, headers: Headers) -> str | None:
    client = scope["client"][0]
    if forwarded := ",".join(headers.getlist("x-forwarded-for")):
        # The server has put one of these in place of the client's address if it trusts the proxy.
        addresses = [address.strip() for address in forwarded.split(",")]
        if any(client in (address, hostname(f"//{address}")) for address in addresses):
            return None
        return (
            f"{client} forwards requests but is not trusted, {SHARED}. "
            f"If it is your proxy, start docshell with FORWARDED_ALLOW_IPS={client}"
        )
    # Until it is told otherwise, nginx adds no header and speaks HTTP/1.0.
    proxied = (
        any(sign in headers for sign in SIGNS)
        or scope.get("http_version") == "1.0"
        or (client in LOOPBACK and hostname(f"//{headers.get('host', '')}") not in LOOPBACK)
    )
    # Health checks look the same, and they only GET.
    if proxied and scope.get("method") == "POST":
        return (
            f"The proxy at {client} sends no X-Forwarded-For, {SHARED}. In nginx, add: "
            "proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;"
        )
    return None
