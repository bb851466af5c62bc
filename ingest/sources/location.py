"""What kind of source a location names, and how to show it."""

import os
import re
from typing import Literal

from ingest.settings import SourceSettings

# The second form is a password with a slash in it, which should have been escaped.
_CREDENTIALS = re.compile(r"(?<=://)(?:[^/\s:\[]*:(?!\d*/)\S*|[^/\s]*)@")
_QUERY = re.compile(r"(://[^\s?]*)\?[^\s'\"]*")
_INDEX = re.compile(r"https?://[^?#]*/[^?#]*\.(txt|xml|xml\.gz)([?#].*)?", re.IGNORECASE)


def kind(source: SourceSettings) -> Literal["folder", "git", "web"]:
    if not source.is_folder:
        return "web" if _INDEX.fullmatch(source.location) else "git"
    bare = all(os.path.exists(f"{source.location}/{name}") for name in ("HEAD", "objects", "refs"))
    return "git" if source.ref or bare else "folder"


def shown(location: str) -> str:
    """A location, or any text with URLs in it, without what may be a credential."""
    return _QUERY.sub(r"\1", _CREDENTIALS.sub("", location))
