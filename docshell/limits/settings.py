"""The `[limits]` table."""

from pydantic import BaseModel, Field


class LimitSettings(BaseModel, extra="forbid", frozen=True):
    tokens_per_day: int = Field(default=5_000_000, ge=0)
    """For the whole site, from midnight UTC. 0 lifts the limit."""
