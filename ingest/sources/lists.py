"""Finds a site's llms.txt and sitemap, and follows them to the lists below them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import httpx

from ingest.sources import limits
from ingest.sources.crawl import Crawl
from ingest.sources.download import DownloadError
from ingest.sources.index import LinkList, is_web_page, read_index
from ingest.sources.location import shown
from store.errors import DocshellError

SITEMAPS = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml")


@dataclass
class FoundList:
    pages: list[httpx.URL] = field(default_factory=list)
    is_own: bool = False
    """A list above the source's path is about a larger site, and may name few of its pages."""


def find(crawl: Crawl, names: tuple[str, ...]) -> FoundList:
    """The nearest list by one of these names that has pages under the source's path."""
    top = crawl.bounds.top
    for url in _candidates(crawl, names):
        if crawl.bounds.allows(url) and (index := _if_any(url, crawl)):
            pages = _pages(url, index, crawl)
            if pages:
                return FoundList(pages, url.path.startswith(top))
    return FoundList()


def read(url: httpx.URL, crawl: Crawl) -> list[httpx.URL]:
    """The pages of a list that must exist."""
    try:
        return _pages(url, _index(url, crawl), crawl)
    except (DownloadError, ValueError) as error:
        raise cannot_read(url, error) from None


def cannot_read(url: httpx.URL, error: Exception) -> DocshellError:
    fix = "Check the URL, and that the site is up."
    if not isinstance(error, DownloadError):
        fix = "Give the URL of the site, of an llms.txt or of a sitemap."
    elif error.status in (401, 403):
        fix = "If the site needs a login, give it as https://USER:PASSWORD@HOST/..."
    elif error.target:
        fix = "If the docs are there, give that URL."
    return DocshellError(shown(f"Cannot read {url}: {error}. {fix}"))


def _candidates(crawl: Crawl, names: tuple[str, ...]) -> Iterable[httpx.URL]:
    site = crawl.downloader.address
    paths = (folder + name for folder in crawl.bounds.folders for name in names)
    urls = [site.copy_with(path=path, query=None) for path in paths]
    if names == SITEMAPS:
        urls[len(names) : len(names)] = crawl.on_site(str(site), crawl.bounds.robots.sitemaps)
    return dict.fromkeys(urls)


def _if_any(url: httpx.URL, crawl: Crawl) -> tuple[str, LinkList] | None:
    try:
        return _index(url, crawl)
    except DownloadError as error:
        if error.may_pass:
            raise cannot_read(url, error) from None  # without it, its pages would look removed
    except ValueError as error:
        copy = crawl.visit.copies[str(url)]
        if not is_web_page(copy.body(crawl.downloader.folder)):
            crawl.visit.leave_out(url, f"list of pages that cannot be read, as {error}")
    return None


def _index(url: httpx.URL, crawl: Crawl) -> tuple[str, LinkList]:
    """With the URL that its links are relative to."""
    copy = crawl.downloader.get(url)
    # The location's own query may be a credential, and is not written to disk.
    if not (url.query and url == crawl.downloader.address):
        crawl.visit.copies[str(url)] = copy
    return copy.url, read_index(copy.body(crawl.downloader.folder))


def _pages(url: httpx.URL, index: tuple[str, LinkList], crawl: Crawl) -> list[httpx.URL]:
    pages: dict[httpx.URL, None] = {}
    for base, links in _with_those_below(url, index, crawl):
        pages |= dict.fromkeys(filter(crawl.admits, crawl.on_site(base, links.pages, report=True)))
        crawl.check_count(len(pages))
    return list(pages)


def _with_those_below(
    url: httpx.URL, index: tuple[str, LinkList], crawl: Crawl
) -> Iterator[tuple[str, LinkList]]:
    seen, indexes = {url}, [index]
    for base, links in indexes:  # grows as it is read
        yield base, links
        below = dict.fromkeys(crawl.on_site(base, links.indexes, report=True))
        new = [other for other in below if other not in seen]
        seen.update(new)
        if len(seen) > limits.MAX_LISTS:
            raise DocshellError(
                f"{shown(str(url))} leads to over {limits.MAX_LISTS} lists of pages. "
                "Give the URL of a smaller sitemap."
            )
        for other in new:
            try:
                indexes.append(_index(other, crawl))
            except (DownloadError, ValueError) as error:
                status = getattr(error, "status", 0)
                if status != 410 and (status != 404 or str(other) in crawl.downloader.last):
                    raise cannot_read(other, error) from None
                crawl.visit.leave_out(other, "list of pages that does not exist")
