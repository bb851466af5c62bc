"""OpenAPI and Swagger: the file itself, for jq, and a page for each operation."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ingest.render import markers
from ingest.render.data import decode, items, line, parse, table
from ingest.render.finish import UnlinkedPage, finish
from ingest.render.formats.code import unchanged
from ingest.render.formats.operation import (
    HIDING,
    Operation,
    describe,
    groups,
    is_hidden,
    is_open,
    pointed,
)
from ingest.render.reading import Reading

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
VERSION = re.compile(
    rb"""(?:^|[{,]\s*)(?:\xef\xbb\xbf)?["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]""", re.M
)


def read(data: bytes, reading: Reading) -> list[UnlinkedPage]:
    asked = reading.catalog.named(reading.name)
    if not ((b"openapi" in data or b"swagger" in data) and VERSION.search(data)):
        return [unchanged(data, reading, definitions=False)] if asked else []
    spec = _parse(decode(data), reading.name)
    file = unchanged(data, reading, definitions=False)
    if not (spec.get("openapi") or spec.get("swagger")):
        return [file] if asked else []
    if _is_withheld(spec):
        reading.hidden = "hidden"
        return []
    drafts = []
    used: set[str] = set()
    for operation in _operations(spec):
        stem = _slug(line(operation.body.get("operationId"))) or _slug(
            f"{operation.method} {operation.path}"
        )
        names = (f"{stem}-{n}.md" if n > 1 else f"{stem}.md" for n in range(1, len(used) + 2))
        used.add(name := next(name for name in names if name not in used))
        title = (
            line(operation.body.get("summary")) or f"{operation.method.upper()} {operation.path}"
        )
        reading.renew()
        draft = finish(describe(operation, spec, reading.name, reading), reading, title, name)
        drafts.append(replace(draft, groups=_groups(operation)))
    if any(key.encode() in data for key in (*HIDING, "x-mint")):
        reading.renew()
        if (shown := _shown(spec, reading)) != spec:
            file = replace(file, text=_dump(shown, reading.name))
    return [replace(file, title=line(table(spec, "info").get("title")) or file.title), *drafts]


def embedded(reading: Reading) -> str:
    """The operation that a Mintlify page names in its front matter: `openapi: FILE GET /users`."""
    found = re.fullmatch(r"(?:(.+) )?([A-Za-z]+) (\S+)", line(reading.meta["openapi"]))
    if not found:
        return ""
    site, method = reading.site, found[2].lower()
    names = (
        [found[1]]
        if found[1]
        else ["/" + site.relative(name) for name in reading.catalog.specs(site)]
    )
    for name in names:
        if "://" in name or not (
            file := reading.include(name, site.base, site.folder, snippet=False, parsed=True)
        ):
            continue
        spec = _parse(file.text, file.name)
        for operation in _operations(spec):
            if operation.path == found[3] and method in (operation.method, "webhook"):
                if _groups(operation) not in ((), markers.groups(reading.meta)):
                    return ""
                reading.meta.setdefault("title", operation.body.get("summary"))
                return describe(operation, spec, file.name, reading)
    return reading.hold.span(f"{method.upper()} {found[3]}")


@lru_cache(maxsize=4)
def _parse(text: str, name: str) -> dict[str, Any]:
    return table(parse(text, "json" if name.lower().endswith(".json") else "yaml", typed=True))


def _operations(spec: dict[str, Any]) -> Iterator[Operation]:
    """Those that are not hidden."""
    tags = _hidden_tags(spec)
    for path, item in (table(spec, "paths") | table(spec, "webhooks")).items():
        for method in () if is_hidden(item) or _is_withheld(spec) else METHODS:
            body = table(item).get(method)
            if isinstance(body, dict) and not is_hidden(body) and not _is_tagged(body, tags):
                yield Operation(method, line(path), body, item)


def _is_withheld(spec: dict[str, Any]) -> bool:
    return not (is_open(spec) and is_open(spec.get("info")))


def _hidden_tags(spec: dict[str, Any]) -> set[str]:
    return {line(tag.get("name")) for tag in items(spec.get("tags")) if not is_open(tag)}


def _is_tagged(node: Any, tags: set[str]) -> bool:
    return bool(tags) and not tags.isdisjoint(map(line, items(table(node).get("tags"))))


def _groups(operation: Operation) -> tuple[str, ...]:
    return groups(operation.body) or groups(operation.path_item)


def _shown(spec: dict[str, Any], reading: Reading) -> Any:
    """The document without what it marks as hidden or restricted."""
    tags = _hidden_tags(spec)

    def stays(child: Any) -> bool:
        file, _, pointer = line(table(child).get("$ref")).partition("#")
        meant = pointed(spec, pointer) if pointer and not file else None
        return is_open(child) and is_open(meant) and not _is_tagged(child, tags)

    def pruned(node: Any) -> Any:
        reading.spend(4)  # YAML's aliases can make a small file a vast tree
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


def _dump(spec: dict[str, Any], name: str) -> str:
    if name.lower().endswith(".json"):
        text = json.dumps(spec, indent=2, ensure_ascii=False) + "\n"
        return text.encode(errors="replace").decode()
    import yaml

    return yaml.dump(spec, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)


def _slug(text: str) -> str:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", text).lower()
    return re.sub(r"[\W_]+", "-", words).strip("-")[:100]
