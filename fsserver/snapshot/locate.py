"""Which page a visitor of the docs' own site is on."""

import re
from urllib.parse import unquote

from fsserver.snapshot.view import View

ADDRESS = re.compile(r"(?:\w+://([^/?#]*))?([^?#]*)[^#]*(?:#!?(/[^?#]*))?")
"""The host, the path, and the route of a site that keeps that in the fragment."""
ENDING = re.compile(r"(?i)(?:/(?:_?index|readme))?(?:\.(?:html?|mdx?|rst|adoc|ipynb|txt))?/*\Z")


def locate(view: View, address: str) -> str | None:
    """The visible page with that path, or with that URL on any host, such as a preview's.

    A page whose URL is not known is found by its path at the end of the address.
    """
    if address in view.numbers:
        return address
    host, route = _parts(address)
    best: tuple[tuple[bool, bool, int], str | None] = (False, False, 0), None
    for path in view.numbers:
        url = view.page(path).url
        its_host, its_route = _parts(url or path)
        if its_route == route or (not url and its_route and route.endswith(its_route)):
            fit = its_route == route, bool(url) and its_host == host, len(its_route)
            best = (fit, path) if fit > best[0] else best
    return best[1]


def _parts(address: str) -> tuple[str, str]:
    found = ADDRESS.match(address)
    host, path, fragment = found.groups("") if found else ("", "", "")
    route = ENDING.sub("", path, count=1) + ENDING.sub("", fragment, count=1)
    return host.lower(), unquote(route)
