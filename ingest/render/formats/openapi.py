"""OpenAPI and Swagger: the file itself, for jq, and a page for each operation."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ingest.render import front_matter
from ingest.render.data import decode, line, parse, table, truthy
from ingest.render.finish import Draft, finish
from ingest.render.formats.code import unchanged
from ingest.render.formats.operation import Operation, describe
from ingest.render.reading import Reading

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
VERSION = re.compile(
    rb"""(?:^|[{,]\s*)(?:\xef\xbb\xbf)?["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]""", re.M
)
HIDING = ("x-hidden", "x-excluded", "x-internal")


def read(data: bytes, reading: Reading) -> list[Draft]:
    asked = reading.catalog.named(reading.name)
    if not ((b"openapi" in data or b"swagger" in data) and VERSION.search(data)):
        return [unchanged(data, reading, definitions=False)] if asked else []
    spec = _parse(decode(data), reading.name)
    file = unchanged(data, reading, definitions=False)
    if not (spec.get("openapi") or spec.get("swagger")):
        return [file] if asked else []
    drafts = []
    used: set[str] = set()
    for operation in _operations(spec):
        if _is_hidden(operation.body):
            continue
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
        drafts.append(replace(draft, groups=_groups(operation.body)))
    if any(key.encode() in data for key in (*HIDING, "groups")):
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
            file := reading.include(name, site.base, site.folder, snippet=False)
        ):
            continue
        spec = _parse(file.text, file.name)
        for operation in _operations(spec):
            if operation.path == found[3] and method in (operation.method, "webhook"):
                if _is_hidden(operation.body) or _groups(operation.body) not in (
                    (),
                    front_matter.groups(reading.meta),
                ):
                    return ""
                reading.meta.setdefault("title", operation.body.get("summary"))
                return describe(operation, spec, file.name, reading)
    return reading.hold.span(f"{method.upper()} {found[3]}")


@lru_cache(maxsize=4)
def _parse(text: str, name: str) -> dict[str, Any]:
    return table(parse(text, "json" if name.lower().endswith(".json") else "yaml", typed=True))


def _operations(spec: dict[str, Any]) -> Iterator[Operation]:
    for path, item in (table(spec, "paths") | table(spec, "webhooks")).items():
        for method in () if _is_hidden(table(item)) else METHODS:
            if isinstance(body := table(item).get(method), dict):
                yield Operation(method, line(path), body, item)


def _is_hidden(node: dict[str, Any]) -> bool:
    marked = any(truthy(node.get(key)) for key in HIDING)
    return marked or bool(front_matter.hidden(table(node, "x-mint", "metadata")))


def _groups(node: dict[str, Any]) -> tuple[str, ...]:
    return front_matter.groups(table(node, "x-mint", "metadata") | table(node, "x-mint"))


def _shown(node: Any, reading: Reading) -> Any:
    """The document without what it marks as hidden or restricted."""

    def is_open(child: Any) -> bool:
        return not (isinstance(child, dict) and (_is_hidden(child) or _groups(child)))

    reading.spend(4)  # YAML's aliases can make a small file a vast tree
    if isinstance(node, list):
        return [_shown(child, reading) for child in node if is_open(child)]
    if not isinstance(node, dict):
        return node
    kept = {key: _shown(child, reading) for key, child in node.items() if is_open(child)}
    # A path whose operations are all gone would still give its name away.
    emptied = [
        key
        for key, child in kept.items()
        if table(node[key]).keys() & METHODS and not table(child).keys() & METHODS
    ]
    return {key: child for key, child in kept.items() if key not in emptied}


def _dump(spec: dict[str, Any], name: str) -> str:
    if name.lower().endswith(".json"):
        text = json.dumps(spec, indent=2, ensure_ascii=False) + "\n"
        return text.encode(errors="replace").decode()
    import yaml

    return yaml.dump(spec, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)


def _slug(text: str) -> str:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", text).lower()
    return re.sub(r"[\W_]+", "-", words).strip("-")[:100]
