"""The order in which a source's own navigation lists its pages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from ingest.render.reading.catalog import Catalog
from ingest.render.tree.links import Placed, Targets

LISTS = ("SUMMARY.md", "llms.txt")
"""Files whose links are a table of contents."""
LINK = re.compile(r"<!--(?s:.*?)(?:-->|\Z)|\]\(\s*+(?:<([^<>\n]*+)>|([^()\s]++))")


def order(catalog: Catalog, placed: list[Placed]) -> list[str]:
    """The names of the files that it lists: those of the current, original docs first."""
    by_site: dict[str, dict[str, Placed]] = defaultdict(dict)
    for page in placed:
        if not page.is_generated:
            site = catalog.site(page.name)
            by_site[site.folder][site.relative(page.name)] = page
    pairs = [(catalog.site(next(iter(pages.values())).name), pages) for pages in by_site.values()]
    pairs.sort(key=lambda pair: (pair[0].archived, bool(pair[0].language), pair[0].folder))
    names = list(catalog.files.order)
    for site, pages in pairs:
        placements = {name: page.record.placement for name, page in pages.items()}
        listed = site.navigation(placements, catalog.configs)
        names += (pages[name].name for name in listed if name in pages)
    names += _linked(catalog, placed)
    served = {page.name for page in placed}
    return [name for name in dict.fromkeys(names) if name in served]


def _linked(catalog: Catalog, placed: list[Placed]) -> Iterator[str]:
    lists = [name for name in catalog.files.stamps if posixpath.basename(name) in LISTS]
    targets = Targets(placed if lists else [], {})
    for name in sorted(lists, key=lambda name: (name.endswith(".txt"), name.count("/"), name)):
        for groups in LINK.findall(catalog.configs.text(name, may_hide=False)):
            address = unquote(re.split("[#?]", "".join(groups))[0])
            parts = address.split("/")
            # A site's URLs may have folders in front that its source lacks.
            starts = range(3, len(parts)) if "://" in address else [0] * bool(address)
            folder = posixpath.dirname(name)
            found = (
                page for at in starts for page in targets.by_name(folder, "/".join(parts[at:]))
            )
            if page := next(found, None):
                yield page.name
