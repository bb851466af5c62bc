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
    prefix: str = Field(default="docshell", pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")
    """Has no dot, which ends it in a collection's name: no prefix covers another's names."""
    api_key_env: str | None = None
    tenant: str | None = None
    database: str | None = None
    lease_seconds: float = Field(default=30, ge=1)
    timeout_seconds: float = Field(default=30, gt=0)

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
