"""What a page's metadata says about who may see it, in every spelling."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from ingest.values import falsy, items, line, lowered, table, truthy, word_set

Meta = dict[str, Any]

WHEN_TRUE = {
    **{marker: marker for marker in ("draft", "hidden", "unlisted")},
    **dict.fromkeys(("noindex", "no_index", "no-index", "nosearch", "no-search"), "noindex"),
    **dict.fromkeys(("private", "internal", "confidential"), "private"),
    **dict.fromkeys(("unpublished", "isdraft", "is_draft"), "draft"),
}
"""The keys that hide a page when they are true, each with the reason that a sync gives."""
WHEN_FALSE = {**dict.fromkeys(("published", "publish", "dg-publish"), "draft"), "public": "private"}
READERS = ("groups", "roles")
KEYS = (*WHEN_TRUE, *WHEN_FALSE, *READERS, "password", "visibility", "robots")
"""The keys that have no other use than to restrict a page."""
LABELS = ("visibility", "status", "state", "access", "audience")
CLOSED = WHEN_TRUE | dict.fromkeys(
    ("restricted", "secret", "protected", "staff", "employees"), "private"
)
"""The values of those labels that hide a page. Others, such as `status: beta`, mean nothing."""
FLAGS = {**dict.fromkeys(("restricted", "secret", "protected"), "private"), "hide": "hidden"}
"""These hide a page when they are true. With other values they are its data, or its layout."""
ALL_KEYS = (*KEYS, *LABELS, *FLAGS, "group")
ROBOTS = word_set("robots x-robots-tag docshell googlebot bingbot msnbot slurp yandex baiduspider")
"""The names under which a page may speak to search engines."""
EVERYONE = word_set("* ** all any everyone public anonymous guest")
USUAL_GROUPS = word_set("staff employees internal private confidential")
NESTS = ("params", "extra", "seo", "meta", "metadata", "metatags", "html_meta")
"""Tables in which generators keep further settings of a page."""
NOT_ABOUT_READERS = re.compile(r"cascade|taxonomies|toc|.*(?:sidebar|menu|nav).*")
"""Tables whose `groups` sort links, or are meant for other pages."""
EMPTY = (None, "", "null", "~")
DATE = re.compile(r"\b\d{4}\b|\d[-./]\d+[-./]\d")


def hidden(meta: Meta) -> str:
    """Why the page is left out, if it is."""
    for key, value in _stated(meta):
        if key in WHEN_TRUE and truthy(value):
            return WHEN_TRUE[key]
        if key in FLAGS and truthy(value):
            return FLAGS[key]
        if key in WHEN_FALSE and falsy(value):
            return WHEN_FALSE[key]
        if key == "password" and line(value).lower() != "false":
            return "password"
        words = {name.lower() for name in _names(value)} if key in LABELS else ()
        if words and all(word in CLOSED for word in words):
            return CLOSED[min(words)]
        if key == "robots" and (
            forbids(" ".join(map(line, items(value)))) or falsy(table(value).get("index"))
        ):
            return "noindex"
    return "noindex" if truthy(table(meta, "search").get("exclude")) else ""


def groups(meta: Meta) -> tuple[str, ...]:
    return min(_group_lists(meta), default=())


def with_group(meta: Meta, is_known: Callable[[str], bool]) -> Meta:
    """Themes sort their menus by `group`, so it is a slip for `groups` only if it names readers."""
    for level in _levels(meta):
        names = _names(level.get("group"))
        if any(is_known(name) or name.lower() in USUAL_GROUPS for name in names):
            return meta if groups(meta) or fault(meta) else meta | {"groups": list(names)}
    return meta


def fault(meta: Meta) -> str:
    """What is wrong with a marker, if its meaning cannot be told."""
    for key, value in _stated(meta):
        # A value that starts with # is a comment to YAML, which leaves the key empty.
        if key in (*READERS, "password") and value in EMPTY:
            return f"Its `{key}` is empty. Give it a value, in quotes if that starts with #"
        if key == "groups" and not all(_names([entry]) for entry in items(value)):
            return "Its `groups` is not a list of names"
        is_date = key in WHEN_FALSE and DATE.search(line(value))
        is_clear = truthy(value) or falsy(value) or value in EMPTY or is_date
        if (key in WHEN_TRUE or key in WHEN_FALSE) and not is_clear:
            return f"Its `{key}` is neither true nor false"
    return "It has two different lists of `groups`" if len(_group_lists(meta)) > 1 else ""


def restricts(meta: Meta) -> bool:
    return bool(hidden(meta) or groups(with_group(meta, lambda _: False)) or fault(meta))


def forbids(robots: str) -> bool:
    return bool(re.search(r"(?i)noindex|(?:^|,)\s*none\s*(?:,|$)", robots))


def of_elements(elements: Iterable[Mapping[str, Any]]) -> Meta:
    """From the attributes of each <meta> element."""
    return of_tags(
        (name, line(attrs.get("content")))
        for attrs in elements
        for key in ("name", "property", "http-equiv", "httpequiv")
        if (name := line(attrs.get(key)).lower()) in ROBOTS or key == "name"
    )


def of_tags(tags: Iterable[tuple[str, str]]) -> Meta:
    """From the name and content of each <meta> tag. Repeated tags add up."""
    meta: Meta = {}
    for name, content in tags:
        if (name := name.lower()) in ROBOTS or name in READERS:
            meta.setdefault(name, []).append(content)
        elif name in _spellings() or name in ("group", "description"):
            meta[name] = content
    return meta


def _stated(meta: Meta) -> list[tuple[str, Any]]:
    meant = _spellings()
    own = [(meant[key], level[key]) for level in _levels(meta) for key in level if key in meant]
    stated = (*own, *_readers_in_tables(meta))
    return [(key, value) for key, value in stated if key != "roles" or _are_readers(value)]


def _readers_in_tables(meta: Meta) -> Iterator[tuple[str, Any]]:
    """In a table that no generator is known for, only a list of names is taken for a marker."""
    waiting = list(meta.items())
    for key, value in waiting:
        if NOT_ABOUT_READERS.fullmatch(key.partition(".")[0]):
            continue
        if (meant := _spellings().get(key.rpartition(".")[2], "")) in READERS and _names(value):
            yield meant, value
        for inner in items(value):
            waiting += lowered(inner).items()


def _are_readers(roles: Any) -> bool:
    """`roles` may also hold a page's data, or admit everyone."""
    is_data = any(isinstance(entry, dict | list) for entry in items(roles))
    return not is_data and EVERYONE.isdisjoint(name.lower() for name in _names(roles))


def _levels(meta: Meta) -> Iterator[Meta]:
    yield meta
    for key, value in meta.items():
        nest, dot, inner = key.partition(".")  # TOML's dotted keys, which YAML does not have
        for level in ([{inner: value}] if dot else items(value)) if nest in NESTS else ():
            yield from _levels(lowered(level))


@cache
def _spellings() -> dict[str, str]:
    """Each marker, also as in `isPrivate`, or with an inner letter left out, doubled or swapped."""
    slips = {
        key[:n] + typed + key[n + 2 :]: key
        for key in KEYS
        for n in range(1, len(key) - 1)
        for typed in (key[n + 1], key[n] + key[n : n + 2], key[n + 1] + key[n])
    }
    flags = (*WHEN_TRUE, *WHEN_FALSE, *FLAGS)
    for joint in "", "_", "-":
        slips |= {f"is{joint}{key}": key for key in flags}
        for key in READERS:
            slips |= {f"{word}{joint}{key}": key for word in ("access", "allowed", "required")}
    slips |= dict.fromkeys(ROBOTS, "robots")
    return slips | {key: key for key in (*KEYS, *LABELS, *FLAGS)}


def _group_lists(meta: Meta) -> set[tuple[str, ...]]:
    return {_names(value) for key, value in _stated(meta) if key in READERS} - {()}


def _names(value: Any) -> tuple[str, ...]:
    names = {name.strip() for entry in items(value) for name in line(entry).split(",")}
    return tuple(sorted(names.difference(EMPTY)))
