"""A `[[models]]` table, and the chains that a key alone gives."""

import os
import re
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator

OPENAI = "https://api.openai.com/v1"
OPENROUTER = "https://openrouter.ai/api/v1"

# The variable with the key, the one that moves the endpoint, the endpoint, and its models.
DEFAULT_CHAINS = (
    ("OPENAI_API_KEY", "OPENAI_BASE_URL", OPENAI, ("gpt-5.4-mini", "gpt-5.2")),
    (
        "OPENROUTER_API_KEY",
        "OPENROUTER_BASE_URL",
        OPENROUTER,
        ("openai/gpt-5.4-mini", "anthropic/claude-haiku-4.5", "openrouter/auto"),
    ),
)


class ModelSettings(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    name: str = Field(min_length=1)
    base_url: str = OPENAI
    api_key_env: str | None = None
    timeout: float = Field(default=60, gt=0)
    """Seconds of silence after which a call has failed."""
    context_window: int | None = Field(default=None, ge=4000)

    @field_validator("base_url")
    @classmethod
    def _is_http(cls, value: str) -> str:
        parts = urlsplit(value)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must be a URL such as http://localhost:11434/v1")
        return value.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(r"[A-Za-z_]\w*", value):
            raise ValueError("must be the name of an environment variable, not the key itself")
        return value

    @property
    def key_variable(self) -> str | None:
        """An endpoint gets no key but the one named for it, or its provider's own."""
        usual = {url: variable for variable, _, url, _ in DEFAULT_CHAINS}
        return self.api_key_env or usual.get(self.base_url)

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable or "", "").strip()


def default_chain() -> tuple[ModelSettings, ...]:
    return tuple(
        ModelSettings(name=name, base_url=os.environ.get(moved) or url, api_key_env=variable)
        for variable, moved, url, names in DEFAULT_CHAINS
        if os.environ.get(variable, "").strip()
        for name in names
    )
