"""A `[[models]]` table, the providers that it can name, and the chains that a key alone gives."""

import os
import re
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator, model_validator

OPENAI = "https://api.openai.com/v1"
OPENROUTER = "https://openrouter.ai/api/v1"
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(frozen=True)
class Provider:
    package: str
    extra: str = ""
    """docshell's extra that installs the package, if docshell alone does not."""
    url: str = ""
    """Empty if each customer has an address of their own."""
    url_variable: str = ""
    key_variables: tuple[str, ...] = ()
    defaults: tuple[str, ...] = ()
    """The chain that its key alone gives."""

    @property
    def address(self) -> str:
        return os.environ.get(self.url_variable, "").strip().rstrip("/") or self.url

    @property
    def key_variable(self) -> str | None:
        given = (name for name in self.key_variables if os.environ.get(name, "").strip())
        return next(given, None) or next(iter(self.key_variables), None)


PROVIDERS = {
    "openai": Provider(
        "langchain_openai",
        url=OPENAI,
        url_variable="OPENAI_BASE_URL",
        key_variables=("OPENAI_API_KEY",),
        defaults=("gpt-5.4-mini", "gpt-5.2"),
    ),
    "openrouter": Provider(
        "langchain_openrouter",
        extra="openrouter",
        url=OPENROUTER,
        url_variable="OPENROUTER_BASE_URL",
        key_variables=("OPENROUTER_API_KEY",),
        defaults=("openai/gpt-5.4-mini", "anthropic/claude-haiku-4.5", "openrouter/auto"),
    ),
    "anthropic": Provider(
        "langchain_anthropic",
        url="https://api.anthropic.com",
        url_variable="ANTHROPIC_BASE_URL",
        key_variables=("ANTHROPIC_API_KEY",),
        defaults=("claude-haiku-4-5", "claude-sonnet-5"),
    ),
    "google_genai": Provider(
        "langchain_google_genai",
        url="https://generativelanguage.googleapis.com",
        url_variable="GOOGLE_GEMINI_BASE_URL",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        defaults=("gemini-flash-latest", "gemini-flash-lite-latest"),
    ),
    "azure_openai": Provider(
        "langchain_openai",
        url_variable="AZURE_OPENAI_ENDPOINT",
        key_variables=("AZURE_OPENAI_API_KEY",),
    ),
    "bedrock_converse": Provider(
        "langchain_aws", extra="bedrock", key_variables=("AWS_BEARER_TOKEN_BEDROCK",)
    ),
    "ollama": Provider("langchain_ollama", extra="ollama", url="http://localhost:11434"),
}


class ModelSettings(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    name: str = Field(min_length=1)
    """The provider's name for the model."""
    provider: str | None = None
    """Unset, the addresses of OpenAI, Anthropic and Google mean those, and any other `base_url`
    means plain Chat Completions."""
    base_url: str | None = None
    """Unset, the provider's, or else OpenAI's. A query string stays at the end."""
    api_key_env: str | None = None
    """The variable with the key. Unset, the provider's usual one, but no key is sent to a
    `base_url` that is not the provider's own."""
    timeout: float = Field(default=60, gt=0)
    """Seconds of silence after which a call has failed."""
    context_window: int | None = Field(default=None, ge=4000)
    """In tokens. Unset, it is looked up or asked for."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The limit on a reply, with its reasoning. Unset, 8,000 or what the window has left."""
    options: dict[str, Any] = {}
    """Arguments for LangChain's class, such as `{ top_k = 40 }`. For plain Chat Completions they
    are merged into the body."""
    headers: dict[str, str] = Field(default={}, repr=False)
    """Sent with each request, such as `{ X-Team = "docs" }`."""

    @field_validator("provider")
    @classmethod
    def _is_known(cls, value: str | None) -> str | None:
        if value is not None and value not in PROVIDERS:
            raise ValueError(
                f"must be one of {', '.join(PROVIDERS)}. For any other, give only its base_url"
            )
        return value

    @field_validator("base_url")
    @classmethod
    def _is_http(cls, value: str | None) -> str | None:
        if value is None:
            return None
        parts = urlsplit(value)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must be a URL such as http://localhost:11434/v1")
        return parts._replace(path=parts.path.rstrip("/")).geturl()

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(r"[A-Za-z_]\w*", value):
            raise ValueError("must be the name of an environment variable, not the key itself")
        return value

    @model_validator(mode="after")
    def _has_sound_headers(self) -> Self:
        for name, value in self.headers.items():
            if not (HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise ValueError(f"the header {name!r} must be one line of ASCII")
        return self

    @property
    def url(self) -> str:
        if self.base_url or not self.provider:
            return self.base_url or OPENAI
        provider = PROVIDERS[self.provider]
        # A variable that moves a provider takes only its usual key along.
        return provider.url if self.api_key_env else provider.address

    @property
    def owner(self) -> str | None:
        """The provider whose own address this is."""
        bare = self.url.removesuffix("/v1")
        owners = (name for name, one in PROVIDERS.items() if one.url.removesuffix("/v1") == bare)
        return next(owners, None) if bare else self.provider

    @property
    def integration(self) -> str | None:
        """None for plain Chat Completions. An address alone never calls for an extra."""
        if self.provider or not self.owner:
            return self.provider
        return None if PROVIDERS[self.owner].extra else self.owner

    @property
    def vendor(self) -> str | None:
        """Whose list of models has this one. Behind a proxy, the key still tells."""
        keyed = (name for name, one in PROVIDERS.items() if self.key_variable in one.key_variables)
        return self.integration or next(keyed, None)

    @property
    def key_variable(self) -> str | None:
        """An endpoint gets no key but the one named for it, or its provider's own."""
        if self.api_key_env:
            return self.api_key_env
        if self.provider and not (self.base_url and PROVIDERS[self.provider].url):
            return PROVIDERS[self.provider].key_variable
        return PROVIDERS[self.owner].key_variable if self.owner else None

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable or "", "").strip()

    @property
    def label(self) -> str:
        """For the owner's eyes. It leaves out the parts of a URL that can hold a secret."""
        host = urlsplit(self.url).netloc.rpartition("@")[2]
        return f"{self.name} ({host or self.provider})"

    @property
    def missing_package(self) -> str:
        """What to tell the owner, if the provider's package is not installed."""
        provider = PROVIDERS.get(self.provider or "")
        if not provider or not provider.extra or find_spec(provider.package):
            return ""
        return f"{self.name} needs a package: run `pip install 'docshell[{provider.extra}]'`."


def default_chain() -> tuple[ModelSettings, ...]:
    """The defaults of each provider whose key is set."""
    return tuple(
        ModelSettings(
            name=model,
            # Where these two are moved to, only Chat Completions can be counted on.
            provider=None if name in ("openai", "openrouter") else name,
            base_url=provider.address,
            api_key_env=provider.key_variable,
        )
        for name, provider in PROVIDERS.items()
        if os.environ.get(provider.key_variable or "", "").strip()
        for model in provider.defaults
    )
