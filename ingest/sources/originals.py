"""The page that a person would open, for each Markdown twin that a site serves."""

from multiprocessing.pool import ThreadPool

import httpx

from ingest.sources.crawl import Crawl
from ingest.sources.download import CONCURRENCY, Copy, DownloadError
from ingest.sources.visit import Visit


def find(crawl: Crawl, last: Visit) -> dict[str, str]:
    """By the twin's URL. The site is asked again only about twins that have changed."""
    before = {copy.url: copy.digest for copy in last.pages.values()}

    def original(twin: Copy) -> str | None:
        if before.get(twin.url) == twin.digest and twin.url in last.originals:
            return last.originals[twin.url]
        for url in _candidates(httpx.URL(twin.url)):
            try:
                if found := crawl.downloader.web_page_at(url, crawl.bounds.refusal):
                    return found
            except DownloadError:
                return last.originals.get(twin.url)
        return twin.url

    twins = [copy for copy in crawl.visit.pages.values() if copy.url.endswith(".md")]
    # An llms-full.txt may give addresses on another site, which is never asked.
    twins = [copy for copy in twins if crawl.is_on_site(copy.url)]
    with ThreadPool(CONCURRENCY) as pool:
        found = zip(twins, pool.map(original, twins, chunksize=1), strict=True)
    return {twin.url: url for twin, url in found if url}


def _candidates(twin: httpx.URL) -> list[httpx.URL]:
    stem = str(twin).removesuffix(".md")
    if stem.endswith(("/index", "/index.html")):
        return [httpx.URL(stem.rpartition("/")[0] + "/")]
    endings = ("",) if stem.endswith(".html") else ("", ".html", "/")
    return [httpx.URL(stem + ending) for ending in endings]
