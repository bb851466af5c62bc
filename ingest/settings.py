"""The `[[sources]]`, `[access]` and `[sync]` tables."""

from pydantic import BaseModel

from store.embedding.settings import EmbeddingSettings
from store.settings import StoreSettings


class SourceSettings(BaseModel, extra="forbid", frozen=True):
    location: str
    ref: str | None = None
    root: str | None = None
    mount: str = "/"
    site_url: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @property
    def is_folder(self) -> bool:
        return "://" not in self.location and not self.location.startswith("git@")


class SyncSettings(BaseModel, extra="forbid", frozen=True):
    schedule: str = "*/10 * * * *"
    notify: tuple[str, ...] = ()
    keep: int = 2


class IngestSettings(BaseModel, extra="forbid", frozen=True):
    sources: tuple[SourceSettings, ...] = ()
    access: dict[str, tuple[str, ...]] = {}
    sync: SyncSettings = SyncSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    store: StoreSettings = StoreSettings()
