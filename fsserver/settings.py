"""The `[server]` and `[auth]` tables."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator, model_validator


class ServerSettings(BaseModel, extra="forbid", frozen=True):
    host: str = "127.0.0.1"
    port: int = Field(default=3333, ge=0, le=65535)
    allowed_hosts: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    poll: float = Field(default=2, gt=0)
    docs_url: str | None = None
    log: Literal["text", "json"] = "text"

    @field_validator("origins")
    @classmethod
    def _bare_origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        for origin in origins:
            url = urlsplit(origin)
            plain = url.hostname and not set(origin) & set("*;,'\" \t\r\n")
            if url.scheme not in ("http", "https") or not plain or url.path.strip("/"):
                raise ValueError(f"{origin!r} is not an origin such as https://docs.example.com")
        return tuple(origin.lower().rstrip("/") for origin in origins)


class AuthSettings(BaseModel, extra="forbid", frozen=True):
    jwks_url: str | None = Field(default=None, pattern="^https?://")
    issuer: str | None = None
    audience: str | None = None
    groups_claim: str = "groups"
    admin_group: str | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        # Without them, a token that the provider issued for any other app would get in.
        if self.jwks_url and not (self.issuer and self.audience):
            raise ValueError("jwks_url needs issuer and audience beside it")
        return self
