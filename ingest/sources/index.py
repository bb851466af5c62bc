"""Reads the links in an llms.txt or a sitemap."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass

from lxml import etree
from markdown_it import MarkdownIt

from ingest.sources import limits

_BARE_URL = re.compile(r"^\s*(?:[-*+] +)?(https?://\S+?):?(?:\s|$)", re.MULTILINE)
_LLMS_TXT = re.compile(r"(^|/)(llms\.txt([?#]|$)|_llms/)")
"""Mintlify splits a long llms.txt into lists under /_llms/."""
_WHOLE_SITE = re.compile(r"(^|/)(llms-[\w-]+\.txt|sitemap[\w-]*\.xml(\.gz)?)([?#]|$)")
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(!doctype html|html)\b", re.IGNORECASE)


@dataclass(frozen=True)
class LinkList:
    pages: list[str]
    indexes: list[str]
    """Further lists of pages."""


def read_index(body: bytes) -> LinkList:
    """Raises ValueError, with the reason, if it is neither kind of file."""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limits.MAX_FILE_BYTES + 1)
            limits.check_size(len(body))
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"cannot be unpacked: {error}") from error
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if is_web_page(body):
        raise ValueError("it is a web page, not a list of pages")
    if re.match(rb"<(\?xml|!DOCTYPE|(\w+:)?(urlset|sitemapindex))|<!--(?s:.*?)<urlset", body):
        return _read_sitemap(body)
    return _read_text(body.decode(errors="replace"))


def is_web_page(body: bytes) -> bool:
    return bool(_WEB_PAGE.match(body))


def _read_sitemap(body: bytes) -> LinkList:
    try:
        top = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        # Half a sitemap must not pass for a site with half the pages.
        raise ValueError(f"it is not well-formed XML ({error.msg})") from error

    def locations(parent: str) -> list[str]:
        found = (loc.text or "" for loc in top.iterfind(f"{{*}}{parent}/{{*}}loc"))
        return [text.strip() for text in found if text.strip()]

    return LinkList(locations("url"), locations("sitemap"))


def _read_text(text: str) -> LinkList:
    """An llms.txt, or a sitemap with one URL a line."""
    links = []
    for block in MarkdownIt().parse(text):
        if block.type == "inline":
            links += [str(t.attrs["href"]) for t in block.children or () if t.type == "link_open"]
            links += _BARE_URL.findall(block.content)
    # llms-full.txt and its like repeat the pages.
    links = [link for link in links if not _WHOLE_SITE.search(link) and not link.startswith("#")]
    return LinkList(
        [link for link in links if not _LLMS_TXT.search(link)],
        [link for link in links if _LLMS_TXT.search(link)],
    )
