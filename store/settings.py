"""The `[store]` table."""

from pydantic import BaseModel


class StoreSettings(BaseModel, extra="forbid", frozen=True):
    url: str | None = None
    prefix: str = "docshell"
