"""Group a page with its translations and its versions, and settle each one's language."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ingest.render.generators.site import SiteRules
from ingest.render.text import languages
from ingest.render.tree.links import Placed
from ingest.render.tree.records import PageRecord
from store.chunk import digest
from store.page import covers

VERSION = re.compile(
    r"(?:v|version[-_]?)\d{1,6}(?:\.(?:\d{1,6}|x))*|\d{1,6}(?:\.(?:\d{1,6}|x))+", re.I
)
# Under these a number names what the pages are about, and each of them is current.
SUBJECT = re.compile(
    r"(?i)(?:^|[-_])(?:apis?|rest|endpoints?|releases?|changelogs?|migrations?|upgrad\w+)(?:$|[-_])"
)
CURRENT = ("latest", "stable", "current")
UNRELEASED = ("next", "nightly")


class Kin(NamedTuple):
    path: str
    language: str
    family: str
    archived: bool


class _Place(NamedTuple):
    key: str
    """Its name with no language and no version in it."""
    edition: str = ""
    """The folder or suffix that names its language."""
    language: str = ""
    rank: tuple[float, ...] = (float("inf"),)


def relate(pages: Sequence[Placed]) -> dict[str, Kin]:
    """By path. `pages` are those of one source."""
    sites = [page.catalog.site(page.name) for page in pages]
    # A folder that only looks like a language, as hr/ does, is an ordinary part of a page's name.
    ordinary: frozenset[str] = frozenset()
    while True:
        places = [_place(page, site, ordinary) for page, site in zip(pages, sites, strict=True)]
        real = _real_editions(places, [page.entry for page in pages])
        if not (unreal := {place.edition for place in places} - real):
            break
        ordinary |= unreal
    families: dict[str, list[tuple[Placed, SiteRules, _Place]]] = defaultdict(list)
    for page, site, place in zip(pages, sites, places, strict=True):
        key = f"{site.generator}:{place.key}"
        families[key].append((page, site, place))
    kin = {}
    for key, members in families.items():
        family = digest(pages[0].catalog.source.mount, key)[:16] if len(members) > 1 else ""
        versions = {(place.rank, page.access) for page, _, place in members}
        for page, site, place in members:
            placed = site.language or place.language
            language = page.entry.stated_language or placed or page.entry.detected_language
            # A newer version that its readers cannot see does not make a page old.
            archived = site.archived or any(
                rank > place.rank and covers(page.access, access) for rank, access in versions
            )
            kin[page.entry.path] = Kin(
                page.entry.path, language or site.default_language or "en", family, archived
            )
    return kin


def _place(page: Placed, site: SiteRules, ordinary: frozenset[str]) -> _Place:
    folder, _, file = site.relative(page.name).rpartition("/")
    place = _folder(folder, ordinary)
    stem = file.rpartition(".")[0]
    if page.is_generated:
        stem += "/" + page.entry.path.rpartition("/")[2]
    bare, dot, suffix = stem.rpartition(".")
    if dot and dot + suffix not in ordinary and (language := languages.tag(suffix)):
        return _Place(f"{place.key}/{bare}", dot + suffix, language, place.rank)
    return _Place(f"{place.key}/{stem}", *place[1:])


@lru_cache(maxsize=256)
def _folder(folder: str, ordinary: frozenset[str]) -> _Place:
    place = _Place("")
    kept: list[str] = []
    for part in folder.split("/"):
        edition = "/".join([*kept, part])
        if not place.language and edition not in ordinary and (language := languages.tag(part)):
            place = place._replace(edition=edition, language=language)
        elif VERSION.fullmatch(part) and not any(map(SUBJECT.search, kept)):
            place = place._replace(rank=tuple(map(float, re.findall(r"\d+", part))))
        elif part in UNRELEASED:
            place = place._replace(rank=(-1.0,))
        elif part and part not in CURRENT:
            kept.append(part)
    return place._replace(key="/".join(kept))


def _real_editions(places: list[_Place], entries: list[PageRecord]) -> set[str]:
    """A folder named "it" or "id" may be about anything, so its pages must be in that language."""
    sizes = Counter(place.key for place in places)
    votes: dict[str, float] = defaultdict(float)
    for place, entry in zip(places, entries, strict=True):
        if place.edition:
            detected = entry.detected_language[:2]
            if detected == place.language[:2]:
                votes[place.edition] += 5  # a translation may have many pages still in English
            elif detected == "en":
                votes[place.edition] -= 1
            elif sizes[place.key] > 1:
                votes[place.edition] += 0.5
    return {"", *(edition for edition, vote in votes.items() if vote > 0)}
