"""The `[[models]]`, `[guardrail]`, `[agent]`, `[prompts]` and `[chat]` tables."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, field_validator

from agent.models.settings import ModelSettings, default_chain


class Table(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    pass


class GuardrailSettings(Table, frozen=True):
    enabled: bool = True
    """Switches the topic check alone. Secrets are still redacted."""
    model: ModelSettings | None = None
    """A table with the keys of `[[models]]`, tried before the chain."""
    timeout: float = Field(default=3, gt=0)
    """Seconds for which a finished reply waits for the verdict."""
    undecided: Literal["allow", "refuse"] = "allow"
    """With a late, failed or unreadable verdict, "allow" shows an answer only if the docs support
    all of it, and "refuse" turns the question away."""
    topic: str = ""
    """What the docs cover, in your words."""


class AgentSettings(Table, frozen=True):
    instructions: str = ""
    """Your own words, added to the prompt. Facts in them count as read."""
    map_chars: int = Field(default=1500, ge=200, le=20_000)
    """The size of the map of the docs in the prompt."""
    max_model_calls: int = Field(default=12, ge=1)
    """For one question, researchers included. Retries, summaries and the topic check do not
    count."""
    max_tokens_read: int = Field(default=40_000, ge=1)
    """Tool results for one question, at three bytes a token."""
    max_seconds: float = Field(default=90, gt=0)
    """For the whole question. After 70% of it no more is read, and at its end the reply is the
    passages."""
    cooldown: float = Field(default=30, ge=0)
    """Seconds for which a model that failed rests."""


class PromptSettings(Table, frozen=True):
    folder: Path | None = None
    """Its files replace the built-in prompts of the same names."""
    hub: dict[str, str] = {}
    """For a prompt's name, the one on LangSmith that replaces it."""


class ChatSettings(Table, frozen=True):
    max_message: int = Field(default=8000, ge=1, le=100_000)
    """The characters in a question. More is 413."""
    questions_per_minute: int = Field(default=60, ge=0)
    """For each caller on each server. More is 429, and 0 lifts the limit."""
    retention_days: float = Field(default=30, gt=0)
    """A conversation is kept this long after its last turn. Checked every ten minutes."""
    database_url: str | None = Field(default=None, repr=False)
    """A `postgresql://` URL, which needs the `postgres` extra. Unset, conversations are in
    `conversations.sqlite` in the data folder."""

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
    prompts: PromptSettings = PromptSettings()
    chat: ChatSettings = ChatSettings()

    def chain(self) -> tuple[ModelSettings, ...]:
        """The configured models, else the defaults of each provider whose key is set."""
        return self.models or default_chain()
