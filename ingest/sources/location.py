"""What kind of source a location names, and how to show it."""

import os
import re
from typing import Literal

from ingest.settings import SourceSettings

# The second form is a password with a slash in it, which should have been escaped.
_CREDENTIALS = re.compile(r"(?<=://)(?:[^/\s:\[]*:(?!\d*/)\S*|[^/\s]*)@")
_QUERY = re.compile(r"(://[^\s?]*)\?[^\s'\"]*")
_INDEX = re.compile(r"https?://[^?#]*/[^?#]*\.(txt|xml|xml\.gz)([?#].*)?", re.IGNORECASE)


def kind(source: SourceSettings) -> Literal["folder", "git", "web", "git or web"]:
    if is_list(source.location):
        return "web"
    if not source.is_folder:
        is_git = source.ref or source.location.rstrip("/").endswith(".git")
        return "git or web" if re.match("(?i)https?://", source.location) and not is_git else "git"
    bare = all(os.path.exists(f"{source.location}/{name}") for name in ("HEAD", "objects", "refs"))
    return "git" if source.ref or bare else "folder"


def is_list(location: str) -> bool:
    """Whether it is the URL of an llms.txt, an llms-full.txt or a sitemap."""
    return bool(_INDEX.fullmatch(location))


def shown(location: str) -> str:
    """A location, or any text with URLs in it, without what may be a credential."""
    return _QUERY.sub(r"\1", _CREDENTIALS.sub("", location))
