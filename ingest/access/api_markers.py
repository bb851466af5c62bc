"""What an OpenAPI specification marks as hidden or restricted."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from ingest.access import markers
from ingest.values import items, line, table, truthy

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
HIDING = ("x-hidden", "x-excluded", "x-internal")
API = re.compile(r"""["']?(?:openapi|swagger)["']?\s*:""")
MARKER = re.compile(rf"\b(?:{'|'.join(HIDING)})\b|x-mint\W+(?:metadata|groups)")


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


def open_part(spec: dict[str, Any], spend: Callable[[int], None]) -> Any:
    """The document without what it marks as hidden or restricted."""
    tags = _hidden_tags(spec)

    def stays(child: Any) -> bool:
        file, _, pointer = line(table(child).get("$ref")).partition("#")
        meant = pointed(spec, pointer) if pointer and not file else None
        return is_open(child) and is_open(meant) and not _is_tagged(child, tags)

    def pruned(node: Any) -> Any:
        spend(4)  # YAML's aliases can make a small file a vast tree
        if isinstance(node, list):
            return [pruned(child) for child in node if stays(child)]
        if not isinstance(node, dict):
            return node
        kept = {key: pruned(child) for key, child in node.items() if stays(child)}
        # A required field or a path that is gone would still give its name away.
        gone = table(node, "properties").keys() - table(kept, "properties").keys()
        if gone and isinstance(required := kept.get("required"), list):
            kept["required"] = [name for name in required if line(name) not in gone]
        return {
            key: child
            for key, child in kept.items()
            if table(child).keys() & METHODS or not table(node[key]).keys() & METHODS
        }

    return pruned(spec)


def pointed(document: Any, pointer: str) -> dict[str, Any]:
    keys = (unquote(key).replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:])
    return table(document, *keys)


def _mint(node: Any) -> dict[str, Any]:
    return table(node, "x-mint", "metadata") | table(node, "x-mint")


def _is_hidden(node: Any) -> bool:
    marked = any(truthy(table(node).get(key)) for key in HIDING)
    return marked or ("x-mint" in table(node) and bool(markers.hidden(_mint(node))))


def _hidden_tags(spec: dict[str, Any]) -> set[str]:
    return {line(tag.get("name")) for tag in items(spec.get("tags")) if not is_open(tag)}


def _is_tagged(node: Any, tags: set[str]) -> bool:
    return bool(tags) and not tags.isdisjoint(map(line, items(table(node).get("tags"))))
