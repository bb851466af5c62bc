"""The `[ui]` table."""

import re
from pathlib import Path

from pydantic import BaseModel, Field, field_validator

LOGO_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".ico": "image/x-icon",
}


class UiSettings(BaseModel, extra="forbid", frozen=True):
    name: str = Field(default="Docs", min_length=1)
    """Shown in the sidebar and the tab's title."""
    logo: Path | None = None
    """An SVG, PNG, JPEG, WebP or ICO file, also the tab's icon. Unset, a mark in the accent
    colour."""
    accent: str = "#4f46e5"
    """A hex colour. Text in it is darkened or lightened to stay readable."""
    starters: tuple[str, ...] = ()
    """Questions offered on an empty chat, to every visitor unless `[auth] required` is set. Without
    any, they are made from the caller's page titles."""
    support_url: str | None = None
    """An `https`, `http` or `mailto` link, offered when the docs do not answer a question."""

    @field_validator("support_url")
    @classmethod
    def _web_or_mail(cls, url: str | None) -> str | None:
        if url is not None and not re.fullmatch(r"(?i)(?:https?://|mailto:)\S+", url):
            raise ValueError("give an address that begins with https://, http:// or mailto:")
        return url

    @field_validator("accent")
    @classmethod
    def _six_hex_digits(cls, accent: str) -> str:
        if not re.fullmatch(r"#(?:[0-9a-fA-F]{3}){1,2}", accent):
            raise ValueError('write the colour in hex, such as "#4f46e5"')
        return accent if len(accent) == 7 else re.sub(r"(\w)", r"\1\1", accent)

    @field_validator("logo")
    @classmethod
    def _local_image(cls, logo: Path | None) -> Path | None:
        if logo and (logo.parts[:1] in {("http:",), ("https:",)}):
            raise ValueError("the page loads nothing from other hosts; give the path of a file")
        if logo and logo.suffix.lower() not in LOGO_TYPES:
            raise ValueError(f"give an image file: {', '.join(LOGO_TYPES)}")
        return logo
