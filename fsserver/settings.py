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
    """The address that the server listens on. `--host` overrides it."""
    port: int = Field(default=3333, ge=0, le=65535)
    """The port that the server listens on. `--port` overrides it."""
    allowed_hosts: tuple[str, ...] = ()
    """The names that this server is reached by."""
    origins: tuple[str, ...] = ()
    """The sites that may embed the widget or call the API."""
    poll: float = Field(default=2, gt=0)
    """Seconds between looks at the store's head."""
    docs_url: str | None = None
    """Run the agent and the chat page alone, and read the docs from this server."""
    public_url: Annotated[str, AfterValidator(site_address)] | None = None
    """The address that people use, with any sub-path."""
    log: Literal["text", "json"] = "text"
    """With "json", each line of the log is one object."""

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
    """Refuse every caller who has neither a session nor a token."""
    issuer: str | None = None
    """The identity provider's address. Its endpoints and keys are looked up there."""
    client_id: str | None = None
    """Turns on sign-in for browsers."""
    client_secret_env: str | None = None
    """The variable with the client's secret. Leave it out for a public client."""
    scopes: tuple[str, ...] = ()
    """Asked for beside `openid`. Unset, those of `profile`, `email` and `groups` that the provider
    lists."""
    audience: str | None = None
    """One more audience that the provider's tokens may name."""
    jwks_url: str | None = Field(default=None, pattern="^https?://")
    """The provider's keys, if not found from `issuer`. Needs `audience` or `client_id`."""
    header: str | None = Field(default=None, pattern="^[A-Za-z0-9-]+$")
    """Where a gateway in front puts its signed token. Needs `audience` or `client_id`."""
    groups_claim: str = "groups"
    """A claim's name, or a dotted path such as `realm_access.roles`."""
    admin_group: str | None = None
    """Its members may use the admin page."""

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
