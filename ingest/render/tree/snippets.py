"""Files that other pages include, and so may be no pages, or no more open than those."""

from collections import defaultdict
from collections.abc import Mapping

from ingest.access.policy import Policy, composed
from ingest.render.reading.catalog import Kind
from ingest.render.tree.links import Placed, Targets
from ingest.render.tree.records import FileRecord
from store.page import Access, covers


def only_included(records: Mapping[str, FileRecord]) -> set[str]:
    """The files that are included whole and have no title of their own."""
    # Pages that include each other in a circle are not snippets, or all of them would vanish.
    return {
        name
        for owner, record in records.items()
        for name, is_snippet in record.includes.items()
        if is_snippet and record.includes.get(owner, True)
    }


def of_closed_pages(
    placed: list[Placed], records: Mapping[str, FileRecord], policy: Policy
) -> list[tuple[Placed, list[Access]]]:
    """The pages that only less open ones include, each with the access of those that are served.

    A title does not make such a file a page of its own. The navigation, a link or a rule does.
    """
    pages = {page.name: page for page in placed if not page.is_generated}
    included = {name for record in records.values() for name in record.includes}
    shown_in: dict[str, list[Access]] = defaultdict(list)
    for name, record in records.items():
        owner = pages.get(name)
        if name not in included or (owner and _stands_alone(owner, policy)):
            for part in filter(pages.__contains__, record.includes):
                shown_in[part] += [owner.access] if owner else []
    parts = {
        name: accesses
        for name, accesses in shown_in.items()
        if not _stands_alone(pages[name], policy)
        and not any(covers(pages[name].access, access) for access in accesses)
    }
    if parts:
        targets = Targets(placed, {})
        for linker in [page for page in pages.values() if page.name not in parts]:
            for name in targets.linked(linker) & parts.keys():
                if covers(pages[name].access, linker.access):
                    del parts[name]
    return [(pages[name], accesses) for name, accesses in parts.items()]


def _stands_alone(page: Placed, policy: Policy) -> bool:
    has_rule = policy.key(page.entry.path) == composed(page.entry.path)
    is_prose = page.catalog.kind_of(page.name) not in (Kind.DATA, Kind.CODE)
    return bool(page.position or page.entry.groups or has_rule or not is_prose)
