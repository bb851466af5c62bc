"""The file name that a page on a website gets, and whether a source wants it."""

import hashlib
import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

import httpx

from ingest.access.patterns import chooser
from ingest.render.formats.table import suffixes
from ingest.render.reading.catalog import Kind
from ingest.settings import SourceSettings
from ingest.sources import built
from ingest.sources.listing import UNPRINTABLE, clean_root

TEXT_SUFFIXES = suffixes(Kind.MARKUP, Kind.TEXT)
_SUFFIXES = TEXT_SUFFIXES + suffixes(Kind.HTML, Kind.BINARY)
SUFFIX_OF = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/x-markdown": ".md",
    "text/plain": ".md",
    "application/pdf": ".pdf",
}
# Not worth a request. Anything else is judged by its content type: "/sdk/node.js" may be a page.
_DOWNLOAD = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|ico|mp[34]|webm|mov|woff2?|zip|t?gz|tar|whl|exe|dmg|iso)$", re.I
)


def why_no_page(url: httpx.URL, top: str) -> str:
    """`top` is the path of the site."""
    stem = url_path(url)
    if UNPRINTABLE.search(stem) or {"", ".", ".."} & set(stem.split("/")):
        return "URL that makes no file name"
    if url.path == f"{top}404.html":
        return built.ERROR_PAGE
    return "not a page" if _DOWNLOAD.search(stem) else built.by_product(url.path)


def url_path(url: httpx.URL) -> str:
    """The URL's path as a file name, which may lack a suffix."""
    path = unquote(url.raw_path.decode().partition("?")[0]).lstrip("/")
    if not path or path.endswith("/"):
        path += "index"
    if url.query:
        base, suffix = posixpath.splitext(path) if path.endswith(_SUFFIXES) else (path, "")
        path = f"{base}-{hashlib.sha256(url.query).hexdigest()[:8]}{suffix}"
    return path


def path_of(address: str) -> str:
    return re.sub(r"^https?://[^/]*", "", address) or "/"


def file_name(url: httpx.URL, suffix: str | None) -> str | None:
    stem = url_path(url)
    return stem if stem.lower().endswith(_SUFFIXES) else suffix and stem + suffix


def possible(url: httpx.URL) -> list[str]:
    """The names that a page may get, before its content type is known."""
    return sorted(filter(None, {file_name(url, suffix) for suffix in SUFFIX_OF.values()}))


def wanted_by(source: SourceSettings) -> Callable[[httpx.URL], bool]:
    """Tells the URLs that root, include and exclude may let through."""
    top = f"{clean_root(source.root)}/".lstrip("/")
    included, excluded = chooser(source)

    def wanted(url: httpx.URL) -> bool:
        inside = (name.removeprefix(top) for name in possible(url) if name.startswith(top))
        return any(included(name) and not excluded(name) for name in inside)

    return wanted
