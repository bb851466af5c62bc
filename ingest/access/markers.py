"""What a page's metadata says about who may see it, in every spelling."""

import re
from collections.abc import Callable, Iterable, Iterator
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
KEYS = (*WHEN_TRUE, *WHEN_FALSE, "groups", "password", "visibility", "robots")
"""All the keys that may restrict a page."""
LABELS = ("visibility", "status", "state", "access", "audience")
CLOSED = WHEN_TRUE | dict.fromkeys(("restricted", "secret", "staff", "employees"), "private")
"""The values of those labels that hide a page. Others, such as `status: beta`, mean nothing."""
FLAGS = ("restricted", "secret")
"""These hide a page when they are true. With other values they are likely to be its data."""
USUAL_GROUPS = word_set("staff employees internal private confidential")
NESTS = ("params", "extra", "seo", "meta", "metadata", "metatags", "html_meta")
"""Tables in which generators keep further settings of a page."""
EMPTY = (None, "", "null", "~")
DATE = re.compile(r"\b\d{4}\b|\d[-./]\d+[-./]\d")


def hidden(meta: Meta) -> str:
    """Why the page is left out, if it is."""
    for key, value in _stated(meta):
        if key in WHEN_TRUE and truthy(value):
            return WHEN_TRUE[key]
        if key in FLAGS and truthy(value):
            return "private"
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
        if key in ("groups", "password") and value in EMPTY:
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


def of_tags(tags: Iterable[tuple[str, str]]) -> Meta:
    """From the name and content of each <meta> tag. Repeated tags add up."""
    meta: Meta = {}
    for name, content in tags:
        if (name := name.lower()) in ("robots", "groups"):
            meta.setdefault(name, []).append(content)
        elif name in _spellings() or name in ("group", "description"):
            meta[name] = content
    return meta


def _stated(meta: Meta) -> list[tuple[str, Any]]:
    meant = _spellings()
    return [(meant[key], level[key]) for level in _levels(meta) for key in level if key in meant]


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
        slips |= {f"{word}{joint}groups": "groups" for word in ("access", "allowed")}
    return slips | {key: key for key in (*KEYS, *LABELS, *FLAGS)}


def _group_lists(meta: Meta) -> set[tuple[str, ...]]:
    return {_names(value) for key, value in _stated(meta) if key == "groups"} - {()}


def _names(value: Any) -> tuple[str, ...]:
    names = {name.strip() for entry in items(value) for name in line(entry).split(",")}
    return tuple(sorted(names.difference(EMPTY)))
