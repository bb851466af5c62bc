"""A website: the pages that its sitemap and llms.txt list, or else those that its links lead to."""

import re
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from ingest.files import SourceFiles
from ingest.settings import SourceSettings
from ingest.sources import built, lists, names, originals, pages
from ingest.sources.bounds import FORBIDDEN, Bounds
from ingest.sources.crawl import ELSEWHERE, Crawl
from ingest.sources.download import AGENT, HTML, Copy, Downloader, DownloadError
from ingest.sources.index import is_web_page
from ingest.sources.listing import clean_root
from ingest.sources.location import is_list, shown
from ingest.sources.visit import Visit
from store.errors import DocshellError

UNLISTED = "linked but not listed (add it to the sitemap or llms.txt)"
NOINDEX = "noindex in the X-Robots-Tag header"
FULL_TEXT = re.compile(r"/llms-(full|small)[\w-]*\.txt$")
POINTER = re.compile(rb"\A> ## Documentation Index\r?\n(?:>.*\n)+\s*")
"""Mintlify starts each Markdown twin with a note for models, which is not on the page."""


@contextmanager
def open_website(
    source: SourceSettings, folder: Path, reuse: bool, stored: Collection[str] = ()
) -> Iterator[SourceFiles]:
    visit = Visit.load(folder)
    if not (reuse and visit.pages):
        visit = _visit(source, folder, visit, stored)
        visit.save(folder)

    def read(name: str) -> bytes:
        if name not in visit.pages:
            raise FileNotFoundError(2, "not a page of this site", name)
        return POINTER.sub(b"", visit.pages[name].body(folder))

    urls = {name: visit.originals.get(copy.url, copy.url) for name, copy in visit.pages.items()}
    yield SourceFiles(
        {name: f"{copy.digest}:{copy.charset}:{urls[name]}" for name, copy in visit.pages.items()},
        read,
        shown(source.location),
        root=clean_root(source.root),
        urls=urls,
        order=visit.order,
        passed_over=visit.passed_over,
        unreadable=visit.unreadable,
        left_out=visit.left_out,
    )


def _visit(source: SourceSettings, folder: Path, last: Visit, stored: Collection[str]) -> Visit:
    try:
        site = httpx.URL(source.location)
    except httpx.InvalidURL:
        raise DocshellError(
            f"{shown(source.location)} is not a valid URL. Check its spelling."
        ) from None
    with closing(Downloader(site, folder, last.copies)) as downloader:
        crawl = Crawl(downloader, Bounds.of(downloader), names.wanted_by(source), stored)
        if FULL_TEXT.search(site.path):
            _read_full_text(downloader.address, crawl)
        elif is_list(source.location):
            _read_list(downloader.address, crawl)
        else:
            _read_site(downloader.address.copy_with(query=None), crawl)
        crawl.visit.originals = originals.find(crawl, last)
        _drop_unindexed(crawl.visit)
        if not (crawl.visit.pages or crawl.visit.unreadable):
            raise DocshellError(f"{shown(source.location)} lists no pages to read. {_fix(crawl)}")
    return crawl.visit


def _drop_unindexed(visit: Visit) -> None:
    """For a Markdown twin, the page that people open decides."""
    for name, copy in list(visit.pages.items()):
        if not visit.originals.get(copy.url, not copy.noindex):
            visit.leave_out(visit.pages.pop(name).url, NOINDEX)


def _read_list(url: httpx.URL, crawl: Crawl) -> None:
    listed = lists.read(url, crawl)
    if not (listed or crawl.visit.passed_over) and _find_full_text(
        url.join("llms-full.txt"), crawl
    ):
        return  # some llms.txt files link to nothing else
    crawl.download(listed)
    if _needs_scripts(crawl):
        raise _only_scripts(url)
    pages.name_downloads(crawl)
    if "llms" in url.path.rpartition("/")[2]:  # the order of a sitemap means nothing
        _put_in_order(listed, crawl)


def _read_site(start: httpx.URL, crawl: Crawl) -> None:
    sitemap, llms = lists.find(crawl, lists.SITEMAPS), lists.find(crawl, ("llms.txt",))
    front = crawl.get(start, HTML)
    fronts = []  # a folder need not have a front page
    if isinstance(front, Copy):
        crawl.visit.copies[str(start)] = front
        fronts = [httpx.URL(front.url)]
    is_listed = sitemap.is_own or llms.is_own
    if is_listed:
        crawl.download(sitemap.pages)
    elif isinstance(front, DownloadError) and front.may_pass:
        raise lists.cannot_read(start, front)  # the pages behind it would look removed
    else:
        crawl.download([*fronts, *sitemap.pages], follow_links=True)
    _add_twins(llms.pages, crawl)
    if not crawl.results or _needs_scripts(crawl):
        if _find_full_text(start.copy_with(path=f"{crawl.bounds.top}llms-full.txt"), crawl):
            return
        if crawl.results:
            raise _only_scripts(start)
        if crawl.admits(start) and isinstance(front, DownloadError):
            raise lists.cannot_read(start, front)
    if is_listed and isinstance(front, Copy):
        _report_unlisted(front, crawl)
    pages.name_downloads(crawl)
    _put_in_order(llms.pages, crawl)


def _add_twins(listed: list[httpx.URL], crawl: Crawl) -> None:
    """A page's HTML has its real anchors, so its twin is read only where the HTML is of no use."""
    had = {_key(url) for url in crawl.results if not crawl.outlines[url].needs_scripts}
    twins = {_key(url): url for url in listed if _key(url) not in had}
    for url in list(crawl.results):
        if twins.get(_key(url), url) != url:
            del crawl.results[url]
    crawl.download(twins.values())


def _read_full_text(url: httpx.URL, crawl: Crawl) -> None:
    try:
        copy = crawl.downloader.get(url)
    except DownloadError as error:
        raise lists.cannot_read(url, error) from None
    if is_web_page(copy.body(crawl.downloader.folder)):
        raise lists.cannot_read(url, ValueError("it is a web page, not a text file"))
    if not url.query:  # which may be a credential
        crawl.visit.copies[str(url)] = copy
    pages.name_parts(copy, crawl)


def _find_full_text(url: httpx.URL, crawl: Crawl) -> bool:
    copy = crawl.get(url, HTML)
    if isinstance(copy, Copy) and copy.media_type in ("text/plain", "text/markdown"):
        crawl.visit.copies[str(url)] = copy
        pages.name_parts(copy, crawl)
    return bool(crawl.visit.pages)


def _report_unlisted(front: Copy, crawl: Crawl) -> None:
    """A list may be a selection, or out of date. The front page's menu shows what it lacks."""
    had = set(map(_key, crawl.results))
    for url in crawl.outline(front, with_links=True).links:
        if _key(url) not in had and not crawl.bounds.refusal(url) and crawl.admits(url):
            crawl.visit.left_out.setdefault(shown(str(url)), UNLISTED)


def _put_in_order(listed: list[httpx.URL], crawl: Crawl) -> None:
    named = {built.page_key(name): name for name in crawl.visit.pages}
    crawl.visit.order = [named[key] for key in dict.fromkeys(map(_key, listed)) if key in named]


def _key(url: httpx.URL) -> str:
    return built.page_key(names.url_path(url))


def _needs_scripts(crawl: Crawl) -> bool:
    return bool(crawl.results) and all(crawl.outlines[url].needs_scripts for url in crawl.results)


def _only_scripts(url: httpx.URL) -> DocshellError:
    return DocshellError(
        f"{shown(str(url))} needs JavaScript to show its pages, and docshell runs none. "
        "Give the repository of its docs, or publish an llms.txt with Markdown pages."
    )


def _fix(crawl: Crawl) -> str:
    left_out = crawl.visit.left_out
    if FORBIDDEN in left_out.values():
        return (
            "Its robots.txt forbids them. "
            f"Add the lines `User-agent: {AGENT}` and `Allow: /` to it, or give the docs' folder."
        )
    if NOINDEX in left_out.values():
        return (
            "It sends them with `X-Robots-Tag: noindex`. Address that to search engines by name, "
            "as in `googlebot: noindex`, or give the docs' folder."
        )
    if crawl.visit.passed_over:
        return "Its pages all lie outside root, include and exclude. Check those."
    if elsewhere := [link for link, why in left_out.items() if why == ELSEWHERE]:
        return f"It links to {elsewhere[0]}: give the list on that site."
    return "Check that it is a site, an llms.txt or a sitemap."
