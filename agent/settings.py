"""The `[[models]]`, `[guardrail]`, `[agent]`, `[prompts]` and `[chat]` tables."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, field_validator

from agent.models.settings import ModelSettings, default_chain


class Table(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    pass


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


class PromptSettings(Table, frozen=True):
    folder: Path | None = None
    """Its files replace the built-in prompts of the same names."""
    hub: dict[str, str] = {}
    """For a prompt's name, the one on LangSmith that replaces it."""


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
    prompts: PromptSettings = PromptSettings()
    chat: ChatSettings = ChatSettings()

    def chain(self) -> tuple[ModelSettings, ...]:
        """The configured models, else the defaults of each provider whose key is set."""
        return self.models or default_chain()
