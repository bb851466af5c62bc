"""Group a page with its translations and its versions, and settle each one's language."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ingest.render import languages
from ingest.render.generators.site import Site
from ingest.render.records import Entry
from store.chunk import digest

VERSION = re.compile(
    r"(?:v|version[-_]?)\d{1,6}(?:\.(?:\d{1,6}|x))*|\d{1,6}(?:\.(?:\d{1,6}|x))+", re.I
)
CURRENT = ("latest", "stable", "current")
UNRELEASED = ("next", "nightly")


class Kin(NamedTuple):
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


def relate(pages: Sequence[tuple[str, Site, Entry]], mount: str) -> list[Kin]:
    """`pages` are those of one source, each under its name in its site."""
    folder_of = cache(_folder)
    places = []
    for name, _, _ in pages:
        folder, _, file = name.rpartition("/")
        place = folder_of(folder)
        stem, suffix = posixpath.splitext(file.rpartition(".")[0])
        if suffix and (language := languages.tag(suffix[1:])):
            places.append(_Place(f"{place.key}/{stem}", suffix, language, place.rank))
        else:
            places.append(_Place(f"{place.key}/{stem}{suffix}", *place[1:]))
    real = _real_editions(places, [entry for _, _, entry in pages])
    keys = [
        f"{site.generator}:{place.key}" + ("" if place.edition in real else place.edition)
        for place, (_, site, _) in zip(places, pages, strict=True)
    ]
    sizes = Counter(keys)
    newest: dict[str, tuple[float, ...]] = {}
    for key, place in zip(keys, places, strict=True):
        newest[key] = max(newest.get(key, ()), place.rank)
    kin = []
    for key, place, (_, site, entry) in zip(keys, places, pages, strict=True):
        placed = site.language or (place.language if place.edition in real else "")
        language = entry.stated_language or placed or entry.detected_language
        family = digest(mount, key)[:16] if sizes[key] > 1 else ""
        archived = site.archived or place.rank < newest[key]
        kin.append(Kin(language or site.default_language or "en", family, archived))
    return kin


def _folder(folder: str) -> _Place:
    place, kept = _Place(""), []
    for part in folder.split("/"):
        if not place.language and (language := languages.tag(part)):
            place = place._replace(edition="/".join([*kept, part]), language=language)
        elif VERSION.fullmatch(part):
            place = place._replace(rank=tuple(map(float, re.findall(r"\d+", part))))
        elif part in UNRELEASED:
            place = place._replace(rank=(-1.0,))
        elif part and part not in CURRENT:
            kept.append(part)
    return place._replace(key="/".join(kept))


def _real_editions(places: list[_Place], entries: list[Entry]) -> set[str]:
    """A folder named "it" or "id" may be about anything: its pages must bear the name out."""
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
