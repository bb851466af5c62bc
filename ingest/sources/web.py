"""A website, by the pages that its llms.txt or sitemap lists."""

import posixpath
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from pathlib import Path

import httpx
import msgspec

from ingest.files import SourceFiles
from ingest.settings import SourceSettings
from ingest.sources import names
from ingest.sources.download import CONCURRENCY, Copy, Downloader, DownloadError
from ingest.sources.index import is_web_page, read_index
from ingest.sources.listing import clean_root
from ingest.sources.location import shown
from store.errors import DocshellError
from store.files import replace_file

MAX_PAGES = 50_000
MAX_INDEXES = 500
_MANIFEST = "manifest.json"


@dataclass
class _Visit:
    """What one sync found. Kept, so that the next asks only what has changed."""

    copies: dict[str, Copy] = field(default_factory=dict)
    """By the URL that was listed."""
    pages: dict[str, Copy] = field(default_factory=dict)
    """By name."""
    order: list[str] = field(default_factory=list)
    """The names in the order of their URLs in the lists."""
    unreadable: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)


@contextmanager
def open_website(source: SourceSettings, folder: Path, reuse: bool) -> Iterator[SourceFiles]:
    try:
        visit = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=_Visit)
    except (OSError, msgspec.DecodeError):
        visit = _Visit()
    if not (reuse and visit.pages):
        visit = _visit(source, folder, visit.copies)
        _remember(visit, folder)

    def read(name: str) -> bytes:
        if name not in visit.pages:
            raise FileNotFoundError(2, "not a page of this site", name)
        return _body(visit.pages[name], folder)

    yield SourceFiles(
        {name: f"{copy.digest}:{copy.charset}" for name, copy in visit.pages.items()},
        read,
        shown(source.location),
        root=clean_root(source.root),
        urls={name: copy.url for name, copy in visit.pages.items()},
        # The order of a sitemap means nothing.
        order=visit.order if "llms" in posixpath.basename(shown(source.location)) else (),
        unreadable=visit.unreadable,
        left_out=visit.left_out,
    )


def _visit(source: SourceSettings, folder: Path, last: dict[str, Copy]) -> _Visit:
    try:
        site = httpx.URL(source.location)
    except httpx.InvalidURL:
        raise DocshellError(
            f"{shown(source.location)} is not a valid URL. Check its spelling."
        ) from None
    with closing(Downloader(site, folder, last)) as downloader, ThreadPool(CONCURRENCY) as pool:

        def get(url: httpx.URL) -> Copy | DownloadError:
            try:
                return downloader.get(url)
            except DownloadError as error:
                return error

        visit = _Visit()
        urls = _listed(downloader, names.wanted_by(source), visit)
        results = dict(zip(urls, pool.map(get, urls, chunksize=1), strict=True))
    _name_pages(results, downloader, visit)
    return visit


def _listed(
    downloader: Downloader, wanted: Callable[[httpx.URL], bool], visit: _Visit
) -> list[httpx.URL]:
    """The pages that the index and those below it list, each once."""
    site = downloader.site

    def on_site(base: str, links: list[str]) -> Iterator[httpx.URL]:
        for link in links:
            try:
                url = downloader.on_site(httpx.URL(base).join(link))
            except (httpx.InvalidURL, ValueError):
                visit.left_out[shown(link)] = "not a valid URL"
                continue
            if url:
                yield url
            else:
                visit.left_out[shown(link)] = "link to another site"

    indexes = [site.copy_with(userinfo=b"", fragment=None)]
    pages: dict[httpx.URL, None] = {}
    passed_over = 0
    for url in indexes:  # grows as it is read
        try:
            copy = downloader.get(url)
            index = read_index(_body(copy, downloader.folder))
        except (DownloadError, ValueError) as error:
            status = getattr(error, "status", 0)
            gone = status == 410 or (status == 404 and str(url) not in downloader.last)
            if gone and url != indexes[0]:
                visit.left_out[shown(str(url))] = "list of pages that does not exist"
                continue
            # Without this list, its pages would look removed.
            raise DocshellError(shown(f"Cannot read {url}: {error}. {_fix(error)}")) from None
        # The location's own query may be a credential, and is not written to disk.
        if not (site.query and url == indexes[0]):
            visit.copies[str(url)] = copy
        for page in on_site(copy.url, index.pages):
            if reason := names.why_no_page(page):
                visit.left_out[shown(str(page))] = reason
            elif wanted(page):
                pages[page] = None
            else:
                passed_over += 1
        below = dict.fromkeys(on_site(copy.url, index.indexes))
        indexes += [new for new in below if new not in indexes][: MAX_INDEXES + 1]
        if len(pages) > MAX_PAGES or len(indexes) > MAX_INDEXES:
            raise DocshellError(
                f"{shown(str(site))} lists over {MAX_PAGES:,} pages or {MAX_INDEXES} sitemaps. "
                "Narrow it with root or include, or give a smaller sitemap."
            )
    if not pages:
        elsewhere = [link for link, why in visit.left_out.items() if "another site" in why]
        if passed_over:
            fix = "Its pages all lie outside root, include and exclude. Check those."
        elif elsewhere:
            fix = f"It links to {elsewhere[0]}: give the list on that site."
        else:
            fix = "Check that it is an llms.txt or a sitemap."
        raise DocshellError(f"{shown(str(site))} lists no pages to read. {fix}")
    return list(pages)


def _fix(error: Exception) -> str:
    if not isinstance(error, DownloadError):
        return "Give the URL of an llms.txt or a sitemap."
    if error.status in (401, 403):
        return "If the site needs a login, give it as https://USER:PASSWORD@HOST/..."
    return "Check the URL, and that the site is up."


def _name_pages(
    results: dict[httpx.URL, Copy | DownloadError], downloader: Downloader, visit: _Visit
) -> None:
    failed: dict[httpx.URL, str] = {}
    served: dict[str, str] = {}
    suffixes: set[str] = set()

    def redirected(url: httpx.URL) -> tuple[bool, str]:
        return getattr(results[url], "url", str(url)) != str(url), str(url)

    # Of several URLs for one page, the one that serves it names it.
    for url in sorted(results, key=redirected):
        copy = results[url]
        if isinstance(copy, DownloadError):
            if copy.status == 410:
                visit.left_out[shown(str(url))] = "gone from the site"
            else:
                failed[url] = shown(f"{url} failed ({copy})")
            continue
        name = names.file_name(url, names.SUFFIX_OF.get(copy.media_type))
        if name and name.endswith(names.TEXT_SUFFIXES) and _is_error_page(copy, downloader.folder):
            failed[url] = shown(f"{url} answered with a web page instead")
            continue
        visit.copies[str(url)] = copy
        if name is None:
            visit.left_out[shown(str(url))] = "not a page"
        elif copy.url in served or name in visit.pages:
            visit.left_out[shown(str(url))] = "another URL for the same page"
        else:
            visit.pages[name] = copy
            served[copy.url] = name
            if name != names.url_path(url):
                suffixes.add(posixpath.splitext(name)[1])
    copies = (copy for copy in results.values() if isinstance(copy, Copy))
    visit.order = [served[copy.url] for copy in copies if copy.url in served]
    for url, reason in failed.items():
        # With no earlier copy at hand, the store may still have the page, under any suffix
        # that this site's pages get.
        possible: set[str | None] = {*suffixes} or {".html"}
        if copy_before := downloader.last.get(str(url)):
            visit.copies[str(url)] = copy_before
            possible = {names.SUFFIX_OF.get(copy_before.media_type)}
        for suffix in possible:
            if (name := names.file_name(url, suffix)) and name not in visit.pages:
                visit.unreadable[name] = reason


def _is_error_page(copy: Copy, folder: Path) -> bool:
    """Many hosts answer a missing file with status 200 and their front page."""
    return copy.media_type == "text/html" and is_web_page(_body(copy, folder))


def _body(copy: Copy, folder: Path) -> bytes:
    body = (folder / copy.digest).read_bytes()
    if copy.charset not in (None, "utf-8") and copy.media_type.startswith("text/"):
        # The header outranks a <meta> tag, and so does the byte order mark that stands in for it.
        with suppress(LookupError, ValueError):
            return BOM_UTF8 + body.decode(copy.charset).removeprefix("\ufeff").encode()
    return body


def _remember(visit: _Visit, folder: Path) -> None:
    replace_file(folder / _MANIFEST, msgspec.json.encode(visit))
    kept = {_MANIFEST, *(copy.digest for copy in visit.copies.values())}
    for file in folder.iterdir():
        if file.name not in kept:
            file.unlink()
