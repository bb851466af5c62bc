"""Makes named pages of a site's downloads."""

import posixpath
from itertools import count
from pathlib import Path

import httpx

from ingest.render.text.anchors import github
from ingest.sources import built, full_text, names
from ingest.sources.bounds import FORBIDDEN
from ingest.sources.crawl import SAME_PAGE, Crawl
from ingest.sources.download import Copy, DownloadError, keep
from ingest.sources.index import is_web_page
from ingest.sources.location import shown


def name_downloads(crawl: Crawl) -> None:
    results, downloader, visit = crawl.results, crawl.downloader, crawl.visit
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
                visit.leave_out(url, "gone from the site")
            elif copy.target and not crawl.bounds.allows(httpx.URL(copy.target)):
                visit.leave_out(url, FORBIDDEN)
            else:
                failed[url] = shown(f"{url} failed ({copy})")
            continue
        name = names.file_name(url, names.SUFFIX_OF.get(copy.media_type))
        if name and name.endswith(names.TEXT_SUFFIXES) and _is_error_page(copy, downloader.folder):
            failed[url] = shown(f"{url} answered with a web page instead")
            continue
        visit.copies[str(url)] = copy
        if name is None:
            visit.leave_out(url, "not a page")
        elif copy.url in served or name in visit.pages:
            visit.leave_out(url, SAME_PAGE)
        else:
            visit.pages[name] = copy
            served[copy.url] = name
            if name != names.url_path(url):
                suffixes.add(posixpath.splitext(name)[1])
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
    return copy.media_type == "text/html" and is_web_page(copy.body(folder))


def name_parts(whole: Copy, crawl: Crawl) -> None:
    """The pages in an llms-full.txt. One that states no address is cited as that file."""
    folder, visit = crawl.downloader.folder, crawl.visit
    parts = full_text.split(whole.body(folder).decode("utf-8-sig", "replace"))
    crawl.check_count(len(parts))
    file = httpx.URL(shown(whole.url))
    numbers = count(2)
    for part in parts:
        # The file may be a mirror's or a preview's, and still give the public site's addresses.
        stated = next(crawl.on_site(str(file), [names.path_of(part.address)]), file)
        url = stated if part.address else file.join(github(part.title)[:80] or "index")
        if not crawl.admits(url):
            continue
        name = stem = names.url_path(url)
        if stem.endswith((".html", ".htm", ".md")):
            name = stem = built.page_key(stem) or "index"
        while f"{name}.md" in visit.pages:
            name = f"{stem}-{next(numbers)}"
        cited = (
            part.address
            if part.address.startswith("http")
            else str(stated if part.address else file)
        )
        digest = keep(part.text.encode(), folder)
        visit.pages[f"{name}.md"] = Copy(cited, digest, "text/markdown", None, {})
        visit.order.append(f"{name}.md")
