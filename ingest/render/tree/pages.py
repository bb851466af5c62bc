"""Make the page that a placed draft becomes, once its links and its family are known."""

from dataclasses import replace

from ingest.render import flaws
from ingest.render.reading.catalog import Kind
from ingest.render.rendering import Problem
from ingest.render.text.chunks import cut
from ingest.render.tree import families, records
from ingest.render.tree.links import Placed, Targets
from ingest.render.tree.placing import Placing
from store.chunk import digest
from store.page import Page


def _includes(placed: Placed) -> tuple[str, ...]:
    """The other paths that a page's text comes from."""
    paths, name = placed.catalog.paths, placed.name
    included = [path for other in placed.record.includes for path in paths.as_include(other)]
    own = paths.as_include(name) if placed.is_generated else paths.as_page(name)[1:]
    return tuple(dict.fromkeys(included + own))


def flaws_of(placed: Placed, run: Placing) -> flaws.Flaws:
    if placed.entry.draft not in run.drafts:
        run.read(placed.name, placed.catalog)
    draft = run.drafts.get(placed.entry.draft)
    is_markup = placed.catalog.kind_of(placed.name) is Kind.MARKUP
    return flaws.flaws_of(draft, is_markup) if draft else flaws.Flaws()


def page_of(placed: Placed, targets: Targets, kin: families.Kin, run: Placing) -> Page | None:
    entry, record = placed.entry, placed.record
    (links, broken), includes = targets.resolve(placed), _includes(placed)
    facts = repr((links, broken, kin, placed.access, includes))
    fingerprint = digest(entry.draft, record.origin, records.chunker(), facts)
    old = run.known.get(entry.path)
    if old and (old.fingerprint, old.access) == (fingerprint, placed.access):
        # The fingerprint leaves the position out, or a new page would outdate all after it.
        return old if old.position == placed.position else replace(old, position=placed.position)
    if entry.draft not in run.drafts:
        run.read(placed.name, placed.catalog)
    if not (draft := run.drafts.get(entry.draft)):
        record.expires = 0
        run.out.failed.add(entry.path)
        run.out.problems.append(Problem(entry.path, "It changed while it was read."))
        return None
    draft = draft.linked(links)
    chunks = cut(draft.text, draft.title, draft.headings)
    ids = tuple(chunk.id for chunk in chunks)
    run.out.chunks.update(zip(ids, chunks, strict=True))
    return Page(
        entry.path,
        draft.title,
        ids,
        placed.access,
        url=entry.url,
        language=kin.language,
        headings=draft.headings,
        fingerprint=fingerprint,
        origin=digest(record.origin, draft.suffix) if draft.suffix else record.origin,
        groups=entry.groups,
        includes=includes,
        family=kin.family,
        archived=kin.archived,
        broken_links=tuple(broken),
        position=placed.position,
        boxes=draft.boxes,
        anchors=draft.anchors,
    )
