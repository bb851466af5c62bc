"""Downloads a site's pages, and those that they lead to."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.pool import ThreadPool

import httpx

from ingest.render.formats import html_page
from ingest.sources import built, limits, names
from ingest.sources.bounds import FORBIDDEN, Bounds
from ingest.sources.download import CONCURRENCY, HTML, MARKDOWN, Copy, Downloader, DownloadError
from ingest.sources.location import shown
from ingest.sources.visit import Visit
from store.errors import DocshellError

ELSEWHERE = "link to another site"
SAME_PAGE = "another URL for the same page"


@dataclass(frozen=True)
class Outline:
    """What the crawl needs to know of an HTML page."""

    title: str = ""
    links: tuple[httpx.URL, ...] = ()
    canonical: httpx.URL | None = None
    redirect: httpx.URL | None = None
    needs_scripts: bool = False


@dataclass
class Crawl:
    downloader: Downloader
    bounds: Bounds
    wanted: Callable[[httpx.URL], bool]
    stored: Collection[str] = ()
    """The addresses of the pages that the store has."""
    visit: Visit = field(default_factory=Visit)
    results: dict[httpx.URL, Copy | DownloadError] = field(default_factory=dict)
    outlines: dict[httpx.URL, Outline] = field(default_factory=dict)

    def on_site(self, base: str, links: Iterable[str], report: bool = False) -> Iterator[httpx.URL]:
        start = httpx.URL(base)
        for link in links:
            try:
                url, reason = self.downloader.on_site(start.join(link.strip())), ELSEWHERE
            except (httpx.InvalidURL, ValueError):
                url, reason = None, "not a valid URL"
            if url:
                yield url
            elif report:
                self.visit.leave_out(link, reason)

    def is_on_site(self, url: str) -> bool:
        """Whether it may be asked for just as it is written."""
        return list(map(str, self.on_site(str(self.downloader.address), [url]))) == [url]

    def admits(self, url: httpx.URL) -> bool:
        """Whether it is worth a request. If not, the reason is noted."""
        reason = self.bounds.refusal(url) or names.why_no_page(url, self.bounds.top)
        if reason in ("", FORBIDDEN) and not self.wanted(url):
            self.visit.passed_over += names.possible(url)
            return False
        if reason:
            self.visit.leave_out(url, reason)
        return not reason

    def check_count(self, pages: int) -> None:
        if pages > limits.MAX_PAGES:
            raise DocshellError(
                f"{shown(str(self.downloader.site))} has over {limits.MAX_PAGES:,} pages. "
                "Narrow it with a longer path, root or include, or give a smaller sitemap."
            )

    def download(self, urls: Iterable[httpx.URL], follow_links: bool = False) -> None:
        """Canonical links and redirects are followed in any case."""
        listed = dict.fromkeys(urls)
        seen = {*self.results, *listed}
        wave = [url for url in listed if url not in self.results]
        bodies: set[str] = set()
        # A Markdown twin has no menu, so it would not lead to the other pages.
        accept = HTML if follow_links else MARKDOWN
        with ThreadPool(CONCURRENCY) as pool:
            while wave:
                self.check_count(len(self.results) + len(wave))
                results = pool.map(lambda url: self.get(url, accept), wave, chunksize=1)
                found: list[httpx.URL] = []
                for url, result in zip(wave, results, strict=True):
                    if url not in listed and (reason := _why_dropped(url, result, bodies)):
                        self.visit.leave_out(url, reason)
                        continue
                    self.results[url] = result
                    found += self._onward(url, result, follow_links)
                    if isinstance(result, Copy):
                        bodies.add(result.digest)
                new = [url for url in dict.fromkeys(found) if url not in seen]
                seen.update(new)
                wave = list(filter(self.admits, new))
        self._drop_copies_of_canonical_pages()

    def get(self, url: httpx.URL, accept: str) -> Copy | DownloadError:
        try:
            return self.downloader.get(url, accept, self.bounds.refusal)
        except DownloadError as error:
            return error

    def outline(self, copy: Copy, with_links: bool) -> Outline:
        if names.SUFFIX_OF.get(copy.media_type) != ".html":
            return Outline()
        root = html_page.parse(copy.body(self.downloader.folder).decode("utf-8-sig", "replace"))
        base = str(next(self.on_site(copy.url, root.xpath("//base/@href")), copy.url))
        links = root.xpath("//a/@href | //iframe/@src | //frame/@src") if with_links else []
        canonical = root.xpath("/html/head/link[@rel='canonical']/@href")
        return Outline(
            " ".join(map(html_page.words, root.xpath("/html/head/title | (//h1)[1]"))),
            tuple(self.on_site(base, dict.fromkeys(link.partition("#")[0] for link in links))),
            next(self.on_site(base, canonical), None),
            next(self.on_site(base, filter(None, [html_page.redirect(root)])), None),
            html_page.needs_scripts(root),
        )

    def _onward(
        self, url: httpx.URL, result: Copy | DownloadError, follow_links: bool
    ) -> list[httpx.URL]:
        # The pages behind one that fails must not look removed, so its last copy leads to them.
        copy = result if isinstance(result, Copy) else self.downloader.last.get(str(url))
        outline = Outline()
        with suppress(OSError):
            outline = self.outline(copy, follow_links) if copy else outline
        # Only the links are large, and they are needed only once.
        self.outlines[url] = replace(outline, links=())
        onward = [other for other in (outline.canonical, outline.redirect) if other]
        if follow_links and not copy and str(url) in self.stored:
            # With no copy, as on a new machine, any stored page may lie behind it.
            stored = self.on_site(str(url), self.stored)
            onward += [other for other in stored if not self.bounds.refusal(other)]
        for link in outline.links:
            if url.query and link.query and link != url:
                # Calendars and sorted tables have no last page.
                self.visit.leave_out(link, "link from one query to another (list it in a sitemap)")
            else:
                onward.append(link)
        return onward

    def _drop_copies_of_canonical_pages(self) -> None:
        for url, outline in self.outlines.items():
            target = outline.canonical
            if not target or url not in self.results or target == url:
                continue
            # Some themes name the front page as the canonical one of every page.
            is_there = isinstance(self.results.get(target), Copy)
            if is_there and self.outlines[target].title == outline.title:
                result = self.results.pop(url)
                self.visit.leave_out(url, SAME_PAGE)
                if isinstance(result, Copy):
                    self.visit.copies[str(url)] = result


def _why_dropped(url: httpx.URL, result: Copy | DownloadError, bodies: set[str]) -> str:
    """No list vouches for a page that is only linked to, so its absence is no failure."""
    if isinstance(result, DownloadError):
        if result.target:
            return "redirect out of the source"
        return "broken link" if result.status == 404 else ""
    if result.digest in bodies:
        return SAME_PAGE
    if result.media_type == "text/plain" and not url.path.endswith(names.TEXT_SUFFIXES):
        return "not a page"
    return built.by_product(httpx.URL(result.url).path)
