"""OpenAPI and Swagger: the file itself, for jq, and a page for each operation."""

import json
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

import yaml

from ingest.access import api_markers
from ingest.access.api_markers import Operation
from ingest.render.formats.code import unchanged
from ingest.render.formats.operation import describe
from ingest.render.reading.finish import finish
from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.values import decode, line, parse, table

VERSION = re.compile(
    rb"""(?:^|[{,]\s*)(?:\xef\xbb\xbf)?["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]""", re.M
)


def read(reading: Reading) -> list[UnlinkedPage]:
    data, asked = reading.data, reading.catalog.named(reading.name)
    if not ((b"openapi" in data or b"swagger" in data) and VERSION.search(data)):
        return [unchanged(reading, definitions=False)] if asked else []
    spec = _parse(decode(data), reading.name)
    file = unchanged(reading, definitions=False)
    if not (spec.get("openapi") or spec.get("swagger")):
        return [file] if asked else []
    if not api_markers.is_published(spec):
        reading.hidden = "hidden"
        return []
    drafts, restricted = [], set()
    for name, operation in _named(spec).items():
        if not reading.may_show(reading.name, name, ()):
            restricted.add(id(operation.body))
        title = line(operation.body.get("summary")) or _address(operation)
        reading.renew()
        draft = finish(describe(operation, spec, reading.name, reading), reading, title)
        drafts.append(replace(draft, groups=operation.groups, suffix=name))
    if restricted or b"x-mint" in data or api_markers.MARKER.search(decode(data)):
        reading.problems += api_markers.doubts(spec)
        if (shown := api_markers.open_part(spec, restricted)) != spec:
            file, reading.is_abridged = replace(file, text=_dump(shown, reading.name)), True
    return [replace(file, title=line(table(spec, "info").get("title")) or file.title), *drafts]


def embedded(reference: str, reading: Reading) -> str:
    """The operation that a page names, as Mintlify's front matter does: `FILE GET /users`."""
    found = re.fullmatch(r"(?:(.+) )?([A-Za-z]+) (\S+)", reference)
    if not found:
        return ""
    site, method = reading.site, found[2].lower()
    named_alike = ("/" + site.relative(name) for name in reading.catalog.specs(site))
    for name in [found[1]] if found[1] else named_alike:
        if "://" in name or not (
            file := reading.include(name, site.base, site.folder, snippet=False, parsed=True)
        ):
            continue
        spec = _parse(file.text, file.name)
        for page, operation in _named(spec).items():
            if operation.path == found[3] and method in (operation.method, "webhook"):
                reading.operations.append(reading.catalog.paths.generated(file.name, page))
                if not reading.may_show(file.name, page, operation.groups):
                    return ""
                if "openapi" in reading.meta:
                    reading.meta.setdefault("title", operation.body.get("summary"))
                return describe(operation, spec, file.name, reading)
    return reading.stash.span(f"{method.upper()} {found[3]}")


@lru_cache(maxsize=4)
def _parse(text: str, name: str) -> dict[str, Any]:
    return table(parse(text, "json" if name.lower().endswith(".json") else "yaml", typed=True))


def _named(spec: dict[str, Any]) -> dict[str, Operation]:
    """The operations that are not hidden, by the names of their pages."""
    named: dict[str, Operation] = {}
    for operation in api_markers.operations(spec):
        stem = _slug(line(operation.body.get("operationId"))) or _slug(_address(operation))
        names = (f"{stem}-{n}.md" if n > 1 else f"{stem}.md" for n in range(1, len(named) + 2))
        named[next(name for name in names if name not in named)] = operation
    return named


def _address(operation: Operation) -> str:
    return f"{operation.method.upper()} {operation.path}"


def _dump(spec: dict[str, Any], name: str) -> str:
    if name.lower().endswith(".json"):
        text = json.dumps(spec, indent=2, ensure_ascii=False) + "\n"
        return text.encode(errors="replace").decode()
    return yaml.dump(spec, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)


def _slug(text: str) -> str:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", text).lower()
    return re.sub(r"[\W_]+", "-", words).strip("-")[:100]
