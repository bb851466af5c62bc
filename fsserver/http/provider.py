"""The team's identity provider: its endpoints, its keys, and what its tokens say."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import httpx
import jwt

from fsserver.settings import AuthSettings
from store.errors import DocshellError

log = logging.getLogger(__name__)

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "ES512", "EdDSA"]
# Providers behind Cloudflare refuse the name that urllib gives itself.
HEADERS = {"User-Agent": "docshell"}
TIMEOUT = 5
RETRY_SECONDS = 2
LEEWAY = 30
SCOPES = ("profile", "email", "groups")
FAILURES = httpx.HTTPError, jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, OSError, ValueError

Claims = dict[str, Any]


class ProviderDown(DocshellError):
    def __init__(self) -> None:
        # The cause may name internal hosts, so it goes only to the log.
        super().__init__("The identity provider cannot be reached. Try again.")


class IdentityProvider:
    """Every method may block on the provider, and raises ProviderDown if it fails."""

    def __init__(self, auth: AuthSettings) -> None:
        self.auth = auth
        self._issuer = (auth.issuer or "").rstrip("/")
        self._lock = threading.Lock()
        self._retry_at = 0.0

    @cached_property
    def metadata(self) -> dict[str, Any]:
        url = f"{self._issuer}/.well-known/openid-configuration"
        with self._fetching():
            reply = httpx.get(url, headers=HEADERS, timeout=TIMEOUT, follow_redirects=True)
            metadata = reply.raise_for_status().json()
            if not (isinstance(metadata, dict) and "jwks_uri" in metadata):
                raise ValueError(f"{url} is no OpenID configuration")
            if metadata.get("issuer") not in self._spellings:
                raise ValueError(f"{url} gives the issuer as {metadata.get('issuer')}")
        return metadata

    @property
    def scopes(self) -> Sequence[str]:
        """Some providers refuse a scope that they do not know, so only listed ones are used."""
        if self.auth.scopes:
            return list(dict.fromkeys(["openid", *self.auth.scopes]))
        offered = self.metadata.get("scopes_supported") or ()
        return ["openid", *(scope for scope in SCOPES if scope in offered)]

    def claims(self, token: str, audiences: Sequence[str]) -> Claims:
        """Raises PyJWTError unless the provider signed it for one of `audiences`."""
        keys = self._keys
        with self._fetching():
            key = keys.get_signing_key_from_jwt(token)
        return jwt.decode(
            token,
            key,
            ALGORITHMS,
            {"require": ["exp", "sub"]},
            issuer=self._spellings,
            audience=audiences,
            leeway=LEEWAY,
        )

    def groups(self, claims: Claims) -> frozenset[str]:
        """The claim of that name (Auth0's are URLs), else that at the dotted path (Keycloak)."""
        name = self.auth.groups_claim
        value: Any = claims
        for key in [name] if name in claims else name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        values = value if isinstance(value, list) else [value]
        return frozenset(group for group in values if isinstance(group, str))

    @property
    def _spellings(self) -> list[str]:
        """Some providers end their name in a slash and some do not, and owners cannot tell."""
        return [self._issuer, f"{self._issuer}/"]

    @cached_property
    def _keys(self) -> jwt.PyJWKClient:
        url = self.auth.jwks_url or self.metadata["jwks_uri"]
        return jwt.PyJWKClient(url, headers=HEADERS, timeout=TIMEOUT)

    @contextmanager
    def _fetching(self) -> Iterator[None]:
        """After a failure, callers are refused at once for a while. Each would tie up a thread."""
        with self._lock:
            if time.monotonic() < self._retry_at:
                raise ProviderDown
            try:
                yield
            except FAILURES as error:
                self._retry_at = time.monotonic() + RETRY_SECONDS
                log.warning("The identity provider failed: %r. Check [auth] issuer.", error)
                raise ProviderDown from None
