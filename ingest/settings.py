"""The `[[sources]]`, `[access]` and `[sync]` tables."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, field_validator

from store.embedding.settings import EmbeddingSettings
from store.page import normal_path
from store.settings import StoreSettings


def _absolute(path: str) -> str:
    return normal_path(unicodedata.normalize("NFC", path).strip())


TreePath = Annotated[str, AfterValidator(_absolute)]


class SourceSettings(BaseModel, extra="forbid", frozen=True):
    location: str = Field(min_length=1)
    """A folder, a git URL, or the URL of a website."""
    ref: str | None = None
    """For git: a branch, a tag or a full commit id. Unset, the default branch."""
    root: str | None = None
    """The folder that holds the pages, which may include files from outside it. Unset, the top, or
    for git what the generator's config names."""
    mount: TreePath = "/"
    """Where the pages appear. Two pages on one path are an error that names both."""
    site_url: str | None = None
    """The published site, which citations link to. It overrides the generator's config."""
    include: tuple[str, ...] = ()
    """If given, only matching files are pages. Patterns are as in `.gitignore`, from `root`."""
    exclude: tuple[str, ...] = ()
    """Patterns of files to leave out."""

    @property
    def is_folder(self) -> bool:
        return "://" not in self.location and not self.location.startswith("git@")


class SyncSettings(BaseModel, extra="forbid", frozen=True):
    schedule: str = "*/10 * * * *"
    """When `serve` syncs: five cron fields in local time, where weekday 0 is Sunday, or `@hourly`,
    `@daily`, `@weekly`, `@monthly` or `@yearly`."""
    notify: tuple[str, ...] = ()
    """The URLs of servers on other machines, which are told of each new revision."""
    keep: int = Field(default=2, ge=1, le=20)
    """How many revisions the store retains, the head included."""
    upcoming: tuple[TreePath, ...] = ()
    """The `[access]` rules and `exclude` patterns that may match nothing yet."""


class IngestSettings(BaseModel, extra="forbid", frozen=True):
    sources: tuple[SourceSettings, ...] = ()
    access: dict[str, tuple[str, ...]] = {}
    sync: SyncSettings = SyncSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    store: StoreSettings = StoreSettings()

    @property
    def fault(self) -> str:
        """What is wrong with the config, if these settings are only the part that could be read."""
        return ""

    @field_validator("access")
    @classmethod
    def _by_path(cls, table: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        rules: dict[str, tuple[str, ...]] = {}
        for key, groups in table.items():
            if "*" in key or "?" in key or "\\" in key:
                raise ValueError(f'{key!r} is no path. Name a folder or a page, as in "/internal"')
            path = _absolute(key)
            names = tuple(sorted({group.strip() for group in groups}))
            if rules.setdefault(path, names) != names:
                raise ValueError(f"{path} has two rules. Keep one")
        return rules
