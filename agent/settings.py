"""The `[[models]]`, `[guardrail]`, `[agent]` and `[chat]` tables."""

import os
import re
from typing import Literal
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


class Table(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    pass


class ModelSettings(Table, frozen=True):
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


class GuardrailSettings(Table, frozen=True):
    enabled: bool = True
    model: ModelSettings | None = None
    timeout: float = Field(default=3, gt=0)
    """Seconds for which a finished reply waits for the verdict."""
    undecided: Literal["allow", "refuse"] = "allow"
    """With "allow", an answer is shown only if the docs support all of it."""
    topic: str = ""
    """What the docs cover, in the owner's words, beside the map."""


class AgentSettings(Table, frozen=True):
    instructions: str = ""
    map_chars: int = Field(default=1500, ge=200, le=20_000)
    max_model_calls: int = Field(default=12, ge=1)
    max_tokens_read: int = Field(default=40_000, ge=1)
    max_seconds: float = Field(default=90, gt=0)
    cooldown: float = Field(default=30, ge=0)
    """Seconds for which a model that failed is skipped."""


class ChatSettings(Table, frozen=True):
    max_message: int = Field(default=8000, ge=1, le=100_000)
    questions_per_minute: int = Field(default=60, ge=0)
    retention_days: float = Field(default=30, gt=0)
    database_url: str | None = Field(default=None, repr=False)

    @field_validator("database_url")
    @classmethod
    def _is_postgres(cls, value: str | None) -> str | None:
        if value is not None and not value.startswith(("postgresql://", "postgres://")):
            raise ValueError("must begin with postgresql://; leave it out for SQLite")
        return value


class AssistantSettings(BaseModel, extra="forbid", frozen=True):
    models: tuple[ModelSettings, ...] = ()
    guardrail: GuardrailSettings = GuardrailSettings()
    agent: AgentSettings = AgentSettings()
    chat: ChatSettings = ChatSettings()

    def chain(self) -> tuple[ModelSettings, ...]:
        """The configured models, else the defaults of each provider whose key is set."""
        return self.models or tuple(
            ModelSettings(name=name, base_url=os.environ.get(moved) or url, api_key_env=variable)
            for variable, moved, url, names in DEFAULT_CHAINS
            if os.environ.get(variable, "").strip()
            for name in names
        )
