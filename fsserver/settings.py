"""The `[server]` and `[auth]` tables."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator


def site_address(text: str) -> str:
    """The address as browsers write it, with no slash at its end. Raises ValueError."""
    url = urlsplit(text)
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~-]+)*/?", text, re.ASCII | re.IGNORECASE):
        raise ValueError(f"{text!r} is not an address such as https://example.com/ask")
    usual_port = {"http": ":80", "https": ":443"}[url.scheme]
    return f"{url.scheme}://{url.netloc.lower().removesuffix(usual_port)}{url.path.rstrip('/')}"


class ServerSettings(BaseModel, extra="forbid", frozen=True):
    host: str = "127.0.0.1"
    port: int = Field(default=3333, ge=0, le=65535)
    allowed_hosts: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    poll: float = Field(default=2, gt=0)
    docs_url: str | None = None
    public_url: Annotated[str, AfterValidator(site_address)] | None = None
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
    required: bool = False
    issuer: str | None = None
    client_id: str | None = None
    client_secret_env: str | None = None
    scopes: tuple[str, ...] = ()
    audience: str | None = None
    jwks_url: str | None = Field(default=None, pattern="^https?://")
    header: str | None = Field(default=None, pattern="^[A-Za-z0-9-]+$")
    """Where a gateway in front puts its signed token."""
    groups_claim: str = "groups"
    admin_group: str | None = None

    @property
    def is_discoverable(self) -> bool:
        """Whether the provider's endpoints can be looked up at its issuer."""
        return (self.issuer or "").startswith(("http://", "https://"))

    @field_validator("client_secret_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        # The message that a variable is not set would otherwise print a pasted secret.
        if name is not None and not (name.isascii() and name.isidentifier()):
            raise ValueError("give the name of the variable that holds the secret, not the secret")
        return name

    @model_validator(mode="after")
    def _whole(self) -> Self:
        # Without them, a token that the provider issued for any other app would get in.
        for key in ("jwks_url", "header"):
            if getattr(self, key) and not (self.issuer and (self.audience or self.client_id)):
                raise ValueError(f"{key} needs issuer and audience beside it")
        if self.client_secret_env and not self.client_id:
            raise ValueError("client_secret_env needs client_id beside it")
        if (self.client_id or (self.issuer and not self.jwks_url)) and not self.is_discoverable:
            raise ValueError("issuer must be the provider's address, like https://id.example.com/")
        return self
