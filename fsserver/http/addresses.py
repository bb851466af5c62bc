"""The addresses of this site: those it answers at, those that may call it, and its public one."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Scope

from fsserver.settings import ServerSettings, site_address

LOOPBACK = {"localhost", "127.0.0.1", "::1"}
BASE = "x-docshell-base"
"""An agent that runs apart gives its own address in this header, for the links in a reply."""


class Addresses:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.public = public = urlsplit(settings.public_url or "")
        self.public_origin = public.netloc and f"{public.scheme}://{public.netloc}"
        self.named_hosts = {hostname(f"//{host}") for host in settings.allowed_hosts}
        self.hosts = LOOPBACK | self.named_hosts | {settings.host, public.hostname}

    def check(self, headers: Headers) -> None:
        """Raises HTTPException for a foreign Host or Origin."""
        name = hostname(f"//{headers.get('host', '')}")
        # Another site can point its own name at this server (DNS rebinding), so names are checked.
        # An IP address cannot be misused in that way.
        if name not in self.hosts and not (self.settings.host not in LOOPBACK and _is_ip(name)):
            raise HTTPException(421, "Unknown Host. Add it to [server] allowed_hosts.")
        origin = headers.get("origin", "")
        if not (
            self._has_own_origin(headers)
            or origin in self.settings.origins
            # A proxy may have put its own name in Host, while Origin still has the public one.
            or (name not in self.named_hosts and hostname(origin) in self.named_hosts)
        ):
            raise HTTPException(403, "Unknown Origin. Add it to [server] origins.")

    def is_cross_site(self, scope: Scope, headers: Headers) -> bool:
        """Whether another origin's page made the request. Following a link from one is fine."""
        if "sec-fetch-site" not in headers:
            return not self._has_own_origin(headers)
        followed_link = scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
        return headers["sec-fetch-site"] not in ("same-origin", "none") and not followed_link

    def resources(self, port: int | None) -> list[str]:
        """The addresses that a provider's token may name as its audience.

        None is taken from the request, or a token for any other server would pass with its Host.
        """
        bases = [f"https://{host}" for host in self.settings.allowed_hosts]
        if self.settings.public_url:
            bases = [self.settings.public_url]
        elif self.settings.host in LOOPBACK and port:
            bases += [f"http://{name}:{port}" for name in ("localhost", "127.0.0.1")]
        return [base + path for base in bases for path in ("", "/", "/mcp")]

    def make_public(self, scope: Scope, headers: Headers) -> None:
        """Rewrite the scope, so that `request.base_url` is the address that callers use."""
        base = self.public
        # Some proxies take the sub-path off a request, and some leave it on.
        if base.path and scope["path"].startswith(f"{base.path}/"):
            scope["path"] = scope["path"].removeprefix(base.path)
            scope["raw_path"] = scope["raw_path"].removeprefix(base.path.encode())
        if BASE in headers:
            with suppress(ValueError):
                base = urlsplit(site_address(headers[BASE]))
        if base.netloc and scope["type"] == "http":
            others = [header for header in scope["headers"] if header[0] != b"host"]
            scope["headers"] = [(b"host", base.netloc.encode()), *others]
            scope["scheme"], scope["app_root_path"] = base.scheme, base.path

    def _has_own_origin(self, headers: Headers) -> bool:
        origin = headers.get("origin")
        return (
            origin is None
            or origin.partition("://")[2] == headers.get("host", "").lower()
            or (bool(origin) and origin == self.public_origin)
        )


def hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_ip(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
