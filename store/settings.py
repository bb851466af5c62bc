"""The `[store]` table."""

import os
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator

from store.errors import StoreError


class StoreSettings(BaseModel, extra="forbid", frozen=True):
    url: str | None = None
    """Unset, the store is Chroma embedded in the data folder."""
    engine: Literal["chroma", "opensearch"] = "chroma"
    """What runs at `url`."""
    prefix: str = Field(default="docshell", pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")
    """Starts each collection's name, so that sites can share a server. Lower-case letters, digits,
    `-` and `_`. A dot ends it in a name, so no prefix covers another's names."""
    api_key_env: str | None = None
    """The variable with the key. Chroma gets it as `X-Chroma-Token`. For OpenSearch it holds
    `user:password` or a bearer token."""
    tenant: str | None = None
    """Unset, Chroma's default. On Chroma Cloud, the key names the tenant."""
    database: str | None = None
    """Unset, Chroma's default."""
    lease_seconds: float = Field(default=30, ge=1)
    """How long the lock of a dead or stalled sync lasts."""
    timeout_seconds: float = Field(default=30, gt=0)
    """For each request."""

    @field_validator("url")
    @classmethod
    def _is_http(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("must be an http(s) URL, such as http://localhost:8000")
        return url

    def key(self) -> str:
        """Empty if the store needs none."""
        name = self.api_key_env
        key = os.environ.get(name or "", "").strip()
        if name and not key:
            raise StoreError(f"{name} is not set. [store] api_key_env names it for the key.")
        return key
