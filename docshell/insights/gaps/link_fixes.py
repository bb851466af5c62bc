"""The page that a broken link may have meant, and the edits that point the link there."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher, get_close_matches
from urllib.parse import quote, unquote, urlsplit

from msgspec import structs

from docshell.insights.gaps.patches import Edit, edited
from docshell.insights.gaps.source_files import EDITABLE, NotEditable, SourceFile
from fsserver.snapshot.view import View
from ingest.files import extension
from ingest.render.text.placeholders import Link
from ingest.render.tree.links import Targets
from store.page import Page, covers

ALIKE = 0.75
MAX_USES = 50
BY_ADDRESS = ("hugo", "jekyll", "mintlify", "starlight")
"""Generators that leave a link to a source file as it is, so that it breaks on the site."""


def likely_pages(view: View, page: Page, target: str) -> list[Page]:
    """Best first. A link must not tell its readers of a page that is hidden from them."""
    address = unquote(urlsplit(target.strip("<>").replace("[", "").replace("]", "")).path)
    meant = posixpath.normpath(posixpath.join(posixpath.dirname(page.path), address))
    number = re.sub(r"\D", "", _name(meant))
    named: dict[str, list[Page]] = {}
    for other in view.snapshot.pages:
        if other is not page and covers(page.access, other.access):
            for name in {_name(other.path), _name(other.title)}:
                # The guide to version 29 is no misspelling of the guide to version 28.
                if re.sub(r"\D", "", name) == number:
                    named.setdefault(name, []).append(other)
    ranks = {
        other: (other.archived != page.archived, other.language != page.language, n)
        for n, name in reversed(list(enumerate(get_close_matches(_name(meant), named, 5, ALIKE))))
        for other in named[name]
    }
    return sorted(ranks, key=lambda p: (ranks[p], -SequenceMatcher(None, meant, p.path).ratio()))


def relinking(file: SourceFile, target: str, to: SourceFile) -> list[Edit]:
    """Raises NotEditable unless the link then leads to that page, and nothing else changes."""
    placed, old = file.current()
    link = next((link for link in old.links if link.target == target), None)
    uses = [found.span() for found in re.finditer(re.escape(target), file.text)]
    if not link or not uses:
        raise NotEditable(
            f"{file.path} has no link to {target}. It is fixed already, or is in an included file."
        )
    if to.catalog is not file.catalog:
        raise NotEditable(f"{to.page.path} is in another source. Choose a page of the same one.")
    anchor = target.strip("<>").partition("#")[2]
    fragment = f"#{anchor}" if anchor and anchor in (h.anchor for h in to.page.headings) else ""
    targets = Targets([placed, to.current()[0]], {})
    for address in _addresses(link, file, to):
        edits = []
        for start, end in uses[:MAX_USES]:
            edit = Edit(start, end, address + fragment)
            # The same characters may stand in code, or in a longer link.
            trial = file.rendered(edited(file.text, [edit]))
            if trial and trial[1].text == old.text:
                pairs = zip(old.links, trial[1].links, strict=True)
                if {(a.target, b.target) for a, b in pairs if a != b} == {(target, edit.text)}:
                    edits.append(edit)
        moved = replace(link, target=address)
        alone = replace(placed, entry=structs.replace(placed.entry, links=(moved,)))
        if edits and targets.linked(alone) == {to.name}:
            return edits
    raise NotEditable(f"No link to {to.page.path} could be written in {file.path}. Fix it by hand.")


def _addresses(link: Link, file: SourceFile, to: SourceFile) -> Iterator[str]:
    """Ways to name the page, those most like the broken link first."""
    old = link.target.strip("<>").partition("#")[0]
    site, entry = file.catalog.site(file.name), to.current()[0].entry
    is_absolute = old.startswith("/")
    relative = posixpath.relpath(to.name, posixpath.dirname(file.name) or ".")
    relative = "./" * (old.startswith("./") and not relative.startswith("../")) + relative
    by_file = "/" + site.relative(to.name) if is_absolute else relative
    stem = posixpath.splitext(by_file)[0]
    base = urlsplit(site.url).path
    route = base * (not is_absolute or old.startswith(base + "/")) + entry.route
    if link.kind:
        yield stem
    elif "://" in old:
        yield entry.url
    elif extension(old) in EDITABLE:
        yield quote(by_file)
    elif extension(file.name) == "rst" or extension(old) == "html":
        yield quote(stem + ".html")
    elif is_absolute or site.generator in BY_ADDRESS:
        yield quote(route)
    if not link.kind:
        yield quote(relative)


def _name(path: str) -> str:
    """The last part that says something, whatever its case and its separators."""
    stem = re.sub(r"(?i)(?:/(?:_?index|readme))?(?:\.(?:mdx?|markdown|rst|html?))?/*$", "", path)
    return re.sub(r"[\W_]+", "", stem.rpartition("/")[2].lower())
