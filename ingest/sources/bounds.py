"""Which URLs of a site may be asked for: those under its path that robots.txt allows."""

import posixpath
from dataclasses import dataclass

import httpx
from protego import Protego

from ingest.sources import built
from ingest.sources.download import AGENT, MAX_WAIT, Downloader, DownloadError
from ingest.sources.location import is_list, shown
from store.errors import DocshellError

OUTSIDE = "outside the source's path (give a shorter URL to read it)"
FORBIDDEN = "forbidden by robots.txt (allow docshell there to read it)"


@dataclass(frozen=True)
class Bounds:
    top: str
    """A path that ends with a slash."""
    robots: Protego

    @staticmethod
    def of(downloader: Downloader) -> "Bounds":
        """A list that was given by its URL may name pages anywhere on its host."""
        site = downloader.site
        top = site.path.rstrip("/") + "/"
        if is_list(str(site)):
            top = "/"
        elif site.path.lower().endswith((".html", ".htm", ".md")):
            top = site.path.rpartition("/")[0] + "/"
        robots = _robots(downloader)
        downloader.delay = robots.crawl_delay(AGENT) or 0
        if not downloader.delay <= MAX_WAIT:
            raise DocshellError(
                f"The robots.txt of {downloader.address.host} has a Crawl-delay of over "
                f"{MAX_WAIT:g} s. Give `User-agent: {AGENT}` a shorter one there."
            )
        return Bounds(top, robots)

    @property
    def folders(self) -> list[str]:
        """The top, then each folder above it."""
        return [self.top[: at + 1] for at, mark in enumerate(self.top) if mark == "/"][::-1]

    def refusal(self, url: httpx.URL) -> str:
        # A server may resolve dots and backslashes that were escaped in the link.
        path = posixpath.normpath(url.path.replace("\\", "/"))
        is_top = built.page_key(path) == self.top.strip("/")
        if not (path.startswith(self.top) or is_top):
            return OUTSIDE
        return "" if self.allows(url) else FORBIDDEN

    def allows(self, url: httpx.URL) -> bool:
        return self.robots.can_fetch(str(url), AGENT)


def _robots(downloader: Downloader) -> Protego:
    """By RFC 9309, a missing robots.txt allows everything, and one that fails allows nothing."""
    url = downloader.address.join("/robots.txt")
    try:
        copy = downloader.get(url)
    except DownloadError as error:
        if error.may_pass:
            problem = f"Cannot read {url}: {error}. Check the URL, and that the site is up."
            raise DocshellError(shown(problem)) from None
        return Protego.parse("")
    return Protego.parse(copy.body(downloader.folder).decode("utf-8-sig", "replace"))
