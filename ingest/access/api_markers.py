"""What an OpenAPI specification marks as hidden or restricted."""

import re
from collections.abc import Iterator, Set
from typing import Any, NamedTuple
from urllib.parse import unquote

from ingest.access import markers
from ingest.values import falsy, items, line, table, truthy

Address = tuple[str, ...]
"""The keys that lead to a component, or "tags" and the name of a tag."""
METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
HIDING = ("x-hidden", "x-excluded", "x-internal", "x-private", "x-draft")
API = re.compile(r"""["']?(?:openapi|swagger)["']?\s*:""")
MARKER = re.compile(rf"(?i)\b(?:{'|'.join(HIDING)})\b|x-mint\W+(?:metadata|groups)")


class Operation(NamedTuple):
    method: str
    path: str
    body: dict[str, Any]
    path_item: dict[str, Any]

    @property
    def groups(self) -> tuple[str, ...]:
        return markers.groups(_mint(self.body)) or markers.groups(_mint(self.path_item))


def occur_in(text: str) -> bool:
    return bool(API.search(text) and MARKER.search(text))


def is_open(node: Any) -> bool:
    return not (_is_hidden(node) or ("x-mint" in table(node) and markers.groups(_mint(node))))


def is_published(spec: dict[str, Any]) -> bool:
    return is_open(spec) and is_open(spec.get("info"))


def operations(spec: dict[str, Any]) -> Iterator[Operation]:
    """Those that are not hidden."""
    tags = _hidden_tags(spec)
    for path, item in (table(spec, "paths") | table(spec, "webhooks")).items():
        for method in METHODS if is_published(spec) and not _is_hidden(item) else ():
            body = table(item).get(method)
            if isinstance(body, dict) and not _is_hidden(body) and not _is_tagged(body, tags):
                yield Operation(method, line(path), body, item)


def doubts(node: Any) -> Iterator[str]:
    """What is wrong with each marker that cannot be understood, and so hides what it is on."""
    for part in _parts(node):
        if fault := _fault(part):
            yield f"Part of the API is left out. {fault}."


def open_part(spec: dict[str, Any], restricted: Set[int]) -> Any:
    """The document without what is hidden or restricted, and without all that only that uses.

    `restricted` has the ids of the operations that an access rule restricts.
    """
    tags = _hidden_tags(spec)
    removed = []

    def stays(child: Any) -> bool:
        file, _, pointer = line(table(child).get("$ref")).partition("#")
        meant = pointed(spec, pointer) if pointer and not file else None
        is_marked = not (is_open(child) and is_open(meant)) or _is_tagged(child, tags)
        if goes := is_marked or id(child) in restricted:
            removed.append(child)
        return not goes

    def pruned(node: Any) -> Any:
        if isinstance(node, list):
            return [pruned(child) for child in node if stays(child)]
        if not isinstance(node, dict):
            return node
        kept = {key: pruned(child) for key, child in node.items() if stays(child)}
        # A required field or a path that is gone would still give its name away.
        gone = table(node, "properties").keys() - table(kept, "properties").keys()
        if gone and isinstance(required := kept.get("required"), list):
            kept["required"] = [name for name in required if line(name) not in gone]
        for key in list(kept):
            if table(node[key]).keys() & METHODS and not table(kept[key]).keys() & METHODS:
                removed.append(kept.pop(key))
        return kept

    shown = pruned(spec)
    suspects = _used_by(removed, spec)
    unused = suspects - _used_by(_without(shown, suspects), shown)
    return _without(shown, unused)


def _used_by(node: Any, spec: dict[str, Any]) -> set[Address]:
    """The components and tags that `node` leads to, directly or through others."""
    used: set[Address] = set()
    pending = [node]
    while pending:
        for part in _parts(pending.pop()):
            for address in set(_mentions(part)) - used:
                used.add(address)
                pending.append(table(spec, *address))
    return used


def _mentions(part: Any) -> Iterator[Address]:
    if isinstance(part, str) and part.startswith("#/"):
        keys = _keys(part)
        yield keys[:3] if keys[0] == "components" else keys[:2]
    for tag in map(line, items(table(part).get("tags"))):
        yield "tags", tag
    for name in (name for each in items(table(part).get("security")) for name in table(each)):
        yield from (("components", "securitySchemes", name), ("securityDefinitions", name))


def _without(node: Any, addresses: set[Address], at: Address = ()) -> Any:
    if at == ("tags",):
        return [tag for tag in items(node) if (*at, line(table(tag).get("name"))) not in addresses]
    if not isinstance(node, dict) or len(at) > 2 or at in (("paths",), ("webhooks",)):
        return node
    kept = (key for key in node if (*at, key) not in addresses)
    return {key: _without(node[key], addresses, (*at, key)) for key in kept}


def _parts(node: Any) -> Iterator[Any]:
    """The node and all that is in it."""
    pending = [node]
    while pending:
        yield (part := pending.pop())
        pending += part if isinstance(part, list) else table(part).values()


def pointed(document: Any, pointer: str) -> dict[str, Any]:
    return table(document, *_keys(pointer))


def _keys(pointer: str) -> Address:
    return tuple(
        unquote(key).replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]
    )


def _mint(node: Any) -> dict[str, Any]:
    return table(node, "x-mint", "metadata") | table(node, "x-mint")


def _hiding_keys(node: Any) -> list[str]:
    return [key for key in table(node) if str(key).lower() in HIDING]


def _is_hidden(node: Any) -> bool:
    marked = any(truthy(node[key]) for key in _hiding_keys(node)) or bool(_fault(node))
    return marked or ("x-mint" in table(node) and bool(markers.hidden(_mint(node))))


def _fault(node: Any) -> str:
    for key in _hiding_keys(node):
        if line(node[key]) and not (truthy(node[key]) or falsy(node[key])):
            return f"Its `{key}` is neither true nor false"
    return markers.fault(_mint(node)) if "x-mint" in table(node) else ""


def _hidden_tags(spec: dict[str, Any]) -> set[str]:
    return {line(tag.get("name")) for tag in items(spec.get("tags")) if not is_open(tag)}


def _is_tagged(node: Any, tags: set[str]) -> bool:
    return bool(tags) and not tags.isdisjoint(map(line, items(table(node).get("tags"))))
