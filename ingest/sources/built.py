"""The files that a generator writes beside a site's pages, and that only repeat them."""

import posixpath
import re
from collections.abc import Collection

from ingest.files import join, upwards

BY_PRODUCTS = {
    "copy of a page's source": re.compile(r"(^|/)_sources/.*\.(txt|md|rst|ipynb)$"),
    "listing of source code": re.compile(r"(^|/)_modules/.*(\.html|/)$"),
    "index of the site": re.compile(r"(^|/)(genindex(-\w+)?|\w+-modindex)(\.html|/|/index\.html)$"),
    "all pages in one file": re.compile(r"(^|/)llms(-[\w-]+)?\.txt$"),
    "file of the theme": re.compile(r"(^|/)(_static|fonts)/.*\.txt$|\.js\.LICENSE\.txt$"),
}
ERROR_PAGE = "error page"
TWIN = "Markdown twin of a page"
SIGNS = (
    "404.html",
    "sitemap.xml",
    "sitemap-index.xml",
    "llms.txt",
    "llms-full.txt",
    "genindex.html",
    "searchindex.js",
)
"""One of these beside an index.html makes its folder a built site."""


def by_product(path: str) -> str:
    return next((reason for reason, names in BY_PRODUCTS.items() if names.search(path)), "")


def page_key(path: str) -> str:
    """The same for guide/, guide.html, guide.md, guide.html.md and guide/index.md."""
    return re.sub(r"(^|/)index$", "", re.sub(r"(\.html?)?(\.md)?$", "", path)).strip("/")


def repeats(names: Collection[str]) -> dict[str, str]:
    """Those of a folder's files that are no pages of a built site in it, with the reason."""
    tops = {posixpath.dirname(name) for name in names if f"/{name}".endswith("/index.html")}
    tops = {top for top in tops if any(join(top, sign) in names for sign in SIGNS)}
    if not tops:
        return {}
    pages = {page_key(name) for name in names if name.endswith(".html")}
    found = {name: ERROR_PAGE for top in tops if (name := join(top, "404.html")) in names}
    for name in names:
        if not tops.isdisjoint((*upwards(name), "")):
            is_twin = name.endswith(".md") and page_key(name) in pages
            if reason := TWIN if is_twin else by_product(name):
                found[name] = reason
    return found
