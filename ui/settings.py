"""The `[ui]` table."""

from pathlib import Path

from pydantic import BaseModel


class UiSettings(BaseModel, extra="forbid", frozen=True):
    name: str = "Docs"
    logo: Path | None = None
    accent: str = "#4f46e5"
