"""The `[[models]]`, `[guardrail]`, `[agent]` and `[chat]` tables."""

from pydantic import BaseModel


class ModelSettings(BaseModel, extra="forbid", frozen=True):
    name: str
    base_url: str = "https://api.openai.com/v1"
    api_key_env: str | None = None


class GuardrailSettings(BaseModel, extra="forbid", frozen=True):
    enabled: bool = True


class AssistantSettings(BaseModel, extra="forbid", frozen=True):
    models: tuple[ModelSettings, ...] = ()
    guardrail: GuardrailSettings = GuardrailSettings()
