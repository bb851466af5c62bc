"""The page that a person would open, for each Markdown twin that a site serves."""

from multiprocessing.pool import ThreadPool

import httpx

from ingest.sources.crawl import Crawl
from ingest.sources.download import CONCURRENCY, Copy, DownloadError
from ingest.sources.visit import Visit


def find(crawl: Crawl, last: Visit) -> dict[str, str]:
    """By the twin's URL, and empty for a page whose header says noindex.

    The site is asked again only about twins that have changed or say noindex themselves. Many say
    so only to keep a second copy of their page out of search engines.
    """
    before = {copy.url: copy.digest for copy in last.pages.values()}

    def original(twin: Copy) -> str | None:
        if (
            before.get(twin.url) == twin.digest
            and last.originals.get(twin.url)
            and not twin.noindex
        ):
            return last.originals[twin.url]
        for url in _candidates(httpx.URL(twin.url)):
            try:
                if found := crawl.downloader.web_page_at(url, crawl.bounds.refusal):
                    return "" if found.noindex else found.url
            except DownloadError:
                return last.originals.get(twin.url)
        return "" if twin.noindex else twin.url

    twins = [copy for copy in crawl.visit.pages.values() if _is_twin(copy)]
    # An llms-full.txt may give addresses on another site, which is never asked.
    twins = [copy for copy in twins if crawl.is_on_site(copy.url)]
    with ThreadPool(CONCURRENCY) as pool:
        found = zip(twins, pool.map(original, twins, chunksize=1), strict=True)
    return {twin.url: url for twin, url in found if url is not None}


def _is_twin(copy: Copy) -> bool:
    return copy.url.endswith(".md") or (copy.noindex and "markdown" in copy.media_type)


def _candidates(twin: httpx.URL) -> list[httpx.URL]:
    stem = str(twin).removesuffix(".md")
    if stem.endswith(("/index", "/index.html")):
        return [httpx.URL(stem.rpartition("/")[0] + "/")]
    endings = ("",) if stem.endswith(".html") else ("", ".html", "/")
    return [httpx.URL(stem + ending) for ending in endings]
