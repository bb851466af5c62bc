"""Whether `[access]` says what the owner means. A slip there must not publish a page."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import PurePath
from posixpath import basename, splitext
from urllib.parse import unquote

from ingest.access.patterns import hiding
from ingest.access.policy import Policy, folded, prefixes, spellings
from ingest.settings import IngestSettings, SourceSettings
from store.format.head import Carryover, Rules
from store.page import PUBLIC, Page, normal_path

HOST = re.compile(r"/https?:/[^/]+")
"""The start of a URL that was read as a path."""


def ruled_paths(pages: Mapping[str, Page]) -> set[str]:
    """All that a rule can be about: the pages, and the files that they include."""
    return set(pages).union(*[page.includes for page in pages.values() if page.includes])


def as_meant(rules: Rules, settings: IngestSettings, paths: Collection[str]) -> Rules:
    """The rules, with each that names a page's file or URL moved to that page's path."""
    meant = dict(rules)
    for key in unmatched(rules, paths):
        readings = {each for source in settings.sources for each in _readings(key, source)}
        found = readings.difference(unmatched(readings, paths), meant)
        if found and PUBLIC not in rules[key]:
            meant |= dict.fromkeys(sorted(found), meant.pop(key))
    return meant


def unmatched(keys: Collection[str], paths: Collection[str]) -> list[str]:
    """The keys that cover no path."""
    waiting = set(map(folded, keys)) - {"/"}
    for path in paths:
        if not waiting:
            break
        waiting.difference_update(spellings(path))
    return [key for key in keys if folded(key) in waiting]


def doubt(
    rules: Rules,
    settings: IngestSettings,
    paths: Collection[str],
    pages: Collection[str],
    moved: Mapping[str, str],
) -> str:
    """Why these rules cannot be trusted, or "". `moved` maps former paths to present ones."""
    excluded = excluded_by(settings.sources)
    for key in unmatched([key for key in rules if key not in settings.sync.upcoming], paths):
        if PUBLIC not in rules[key] and not (excluded(key) or excluded(f"{key}/index.md")):
            # The rule was meant for pages that would be served, and that no other rule names.
            free = [path for path in pages if len(Policy(rules).key(path)) <= 1] or pages
            meant = " or ".join(f'"{place}"' for place in nearest(key, free, moved))
            return (
                f'The [access] rule for "{key}" matches no page, so no page is added or opened. '
                f"Did you mean {meant}? If it is yet to come, add "
                f'upcoming = ["{key}"] to [sync].'
            )
    return ""


def lost_table(settings: IngestSettings, last: Carryover) -> str:
    """A config that was emptied, cut short or not found has not asked for pages to be opened."""
    keys = [key for rules in last.rules for key in rules if PUBLIC not in rules[key]]
    if not keys or "access" in settings.model_fields_set:
        return ""
    return (
        f'The config has no [access] table, but the last sync had a rule for "{keys[0]}", so no '
        "page is added or opened. Put the table back. To open every page, write [access] with no "
        "rule under it."
    )


def excluded_by(sources: Iterable[SourceSettings]) -> Callable[[str], bool]:
    """Tells the paths that a source's `exclude` rules out."""
    tests = [(source.mount.rstrip("/") + "/", hiding(source.exclude)) for source in sources]
    return lambda path: any(
        path.startswith(top) and hidden(path.removeprefix(top)) for top, hidden in tests
    )


def _readings(key: str, source: SourceSettings) -> Iterator[str]:
    """The paths that the key stands for, if it starts with the source's folder or its address."""
    folder = PurePath(source.location if source.is_folder else "", source.root or "").parts
    starts = ["/".join(folder[n:]) for n in range(len(folder))]
    starts += [source.site_url or "", *HOST.findall(key)]
    for start in map(normal_path, filter(None, starts)):
        if folded(start) in prefixes(folded(key)) and start != "/":
            rest = key[len(start) :]
            if HOST.match(key):
                rest = unquote(rest).removesuffix(".html").removesuffix("/index")
            yield normal_path(source.mount + rest)


def nearest(key: str, paths: Collection[str], moved: Mapping[str, str]) -> list[str]:
    """Several if none is like the key, as after a rename that no store remembers."""
    for former, present in moved.items():
        if key in prefixes(former):
            return [present.removesuffix(former.removeprefix(key)) or "/"]
    places = sorted({place for path in paths for place in prefixes(path)} - {"/"})
    name = splitext(basename(folded(key)))[0]
    namesakes = [place for place in places if splitext(basename(folded(place)))[0] == name]
    if alike := get_close_matches(key, namesakes or places, 1, 0 if namesakes else 0.7):
        return alike
    same_kind = [place for place in places if bool(splitext(place)[1]) == bool(splitext(key)[1])]
    return get_close_matches(key, same_kind or places or ["/"], 4, 0)
