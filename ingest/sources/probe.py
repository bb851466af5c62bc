"""Tells a git repository from a website, where the URL could be either."""

import re
from contextlib import closing
from pathlib import Path

import httpx

from ingest.sources.download import Downloader, DownloadError

BROWSED = re.compile(r"(/[^/]+/.+?)/-/(?:tree|blob)/.+|(/[^/]+/[^/]+)/(?:tree|blob)/.+")
"""A folder in a repository, as a code host shows it. Git's error then says what to give."""
REFS = re.compile(rb"[0-9a-f]{4}# service=git-|[0-9a-f]{40,64}\t")


def is_repository(location: str, scratch: Path) -> bool:
    """Asks as git would. In doubt it is one, since git may have credentials or rules of its own,
    and a code host's web pages must never take the place of a repository's docs.
    """
    try:
        site = httpx.URL(location)
    except httpx.InvalidURL:
        return False
    browsed = BROWSED.fullmatch(site.path)
    path = (browsed[1] or browsed[2]) if browsed else site.path.rstrip("/")
    with closing(Downloader(site, scratch, {})) as downloader:
        refs = downloader.address.copy_with(
            path=f"{path}/info/refs", query=b"service=git-upload-pack"
        )
        try:
            copy = downloader.get(refs, "*/*")
        except DownloadError as error:
            if error.may_pass or error.status == 401 or ".git/info/refs" in error.target:
                return True
            return bool(browsed) and not _is_there(downloader)
    return "x-git-" in copy.media_type or bool(REFS.match(copy.body(scratch)))


def _is_there(downloader: Downloader) -> bool:
    try:
        downloader.get(downloader.address)
    except DownloadError:
        return False
    return True
