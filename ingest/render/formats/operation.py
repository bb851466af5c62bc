"""One operation of an API as Markdown: its parameters, body and responses."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote

from ingest.render import markers
from ingest.render.data import items, line, parse, string, table, truthy
from ingest.render.markdown.convert import markdown
from ingest.render.markdown.elements import item
from ingest.render.placeholders import clean
from ingest.render.reading import Reading

MAX_DEPTH = 6
MAX_FIELDS = 2000
"""Of one operation. Past either limit a schema is named, not spelled out."""
ORIGIN = object()
"""The key under which a merged schema notes which one it came from."""
MARKUP = re.compile(r"[\n`<{&\\]|^[:/!?[]")
HIDING = ("x-hidden", "x-excluded", "x-internal")
LIMITS = ("default", "minimum", "maximum", "minLength", "maxLength", "pattern", "example")


class Operation(NamedTuple):
    method: str
    path: str
    body: dict[str, Any]
    path_item: dict[str, Any]


def is_hidden(node: Any) -> bool:
    marked = any(truthy(table(node).get(key)) for key in HIDING)
    return marked or ("x-mint" in table(node) and bool(markers.hidden(_mint(node))))


def groups(node: Any) -> tuple[str, ...]:
    return markers.groups(_mint(node))


def is_open(node: Any) -> bool:
    return not (is_hidden(node) or ("x-mint" in table(node) and groups(node)))


def pointed(document: Any, pointer: str) -> dict[str, Any]:
    keys = (unquote(key).replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:])
    return table(document, *keys)


def _mint(node: Any) -> dict[str, Any]:
    return table(node, "x-mint", "metadata") | table(node, "x-mint")


def describe(operation: Operation, spec: dict[str, Any], name: str, reading: Reading) -> str:
    return "\n\n".join(filter(None, _Describer(spec, name, reading).parts(operation)))


class _Describer:
    def __init__(self, spec: dict[str, Any], name: str, reading: Reading) -> None:
        self.spec, self.name, self.reading = spec, name, reading
        self.span = reading.hold.span
        self.files: dict[str, Any] = {"": spec}
        self.spelled: set[int] = set()
        self.fields = 0

    def parts(self, operation: Operation) -> Iterator[str]:
        body, spec = operation.body, self.spec
        yield self.span(f"{operation.method.upper()} {operation.path}")
        yield "**Deprecated**" * truthy(body.get("deprecated"))
        yield self._prose(table(body, "x-mint").get("content"))
        yield self._prose(body.get("description"))
        servers = items(body.get("servers") or spec.get("servers"))
        hosts = [line(table(server).get("url")) for server in servers]
        hosts = hosts or [line(spec.get("host")) + line(spec.get("basePath"))]
        facts = {
            "Operation ID": [line(body.get("operationId"))],
            "Tags": [line(tag) for tag in items(body.get("tags"))],
            "Server": hosts,
        }
        yield "\n".join(
            f"- {key}: {', '.join(map(self.span, values))}"
            for key, values in facts.items()
            if any(values)
        )
        yield from self._section(
            "Authorization", self._security(body.get("security", spec.get("security")))
        )
        listed = [*items(operation.path_item.get("parameters")), *items(body.get("parameters"))]
        parameters = {
            (line(p.get("in")), line(p.get("name"))): p
            for p in map(self._resolve, filter(is_open, listed))
        }
        yield from self._section(
            "Parameters",
            [
                self._field(
                    name, each.get("schema", each), truthy(each.get("required")), 0, each, place
                )
                for (place, name), each in parameters.items()
            ],
        )
        if (request := self._resolve(body.get("requestBody"))) and is_open(request):
            yield "## Request body"
            yield from self._payload(request)
        if responses := table(body, "responses"):
            yield "## Responses"
        for status, response in responses.items():
            if is_open(response) and is_open(response := self._resolve(response)):
                yield f"### {line(status)}"
                yield from self._payload(response)

    def _section(self, title: str, entries: list[str]) -> Iterator[str]:
        if text := "\n".join(filter(None, entries)):
            yield f"## {title}\n\n{text}"

    def _security(self, requirements: Any) -> list[str]:
        schemes = table(self.spec, "components", "securitySchemes") | table(
            self.spec, "securityDefinitions"
        )
        entries = []
        for requirement in items(requirements):
            for name, scopes in table(requirement).items():
                scheme = self._resolve(schemes.get(name))
                facts = [
                    *(scheme.get(key) for key in ("type", "scheme", "in", "name")),
                    *items(scopes),
                ]
                entries.append(
                    self._entry(line(name), list(map(line, facts)), scheme.get("description"))
                )
        return entries

    def _payload(self, node: dict[str, Any]) -> Iterator[str]:
        yield self._prose(node.get("description"))
        yield "\n".join(
            self._field(line(name), header.get("schema", header), False, 0, header, "header")
            for name, header in ((n, self._resolve(h)) for n, h in table(node, "headers").items())
        )
        media = table(node, "content") or ({"body": node} if "schema" in node else {})
        for kind, content in media.items():
            if not is_open(content := table(content)):
                continue
            yield self._field(line(kind), content.get("schema"), truthy(node.get("required")), 0)
            examples = map(self._resolve, table(content, "examples").values())
            named = [each.get("value") for each in examples if is_open(each)]
            for example in (content.get("example"), *named):
                if example is not None:
                    yield self.reading.hold.code(self._json(example, 2), "json")

    def _field(
        self,
        name: str,
        node: Any,
        required: bool,
        depth: int,
        about: dict[str, Any] | None = None,
        place: str = "",
    ) -> str:
        self.fields += 1
        schema = self._merged(node)
        element = self._merged(schema["items"]) if "items" in schema else schema
        if not all(map(is_open, (schema, about, element))):
            return ""
        kind = self._kind(node, schema)
        if element is not schema:
            kind = f"array of {self._kind(schema['items'], element) or 'any'}"
        facts = [place, kind, "required" * required]
        facts += [flag for flag in ("deprecated", "nullable") if truthy(schema.get(flag))]
        facts += [
            f"{key}: {self.span(self._json(schema[key]))}"
            for key in (*LIMITS, "const")
            if key in schema
        ]
        if choices := items(element.get("enum")):
            facts.append("one of " + ", ".join(self.span(line(choice)) for choice in choices))
        children = self._children(element, depth + 1)
        description = (about or {}).get("description") or schema.get("description")
        return self._entry(name, facts, description, children)

    def _children(self, schema: dict[Any, Any], depth: int) -> list[str]:
        """A schema is spelled out once in an operation, which ends one that refers to itself."""
        properties = table(schema, "properties")
        options = items(schema.get("oneOf") or schema.get("anyOf"))
        identity = schema.get(ORIGIN)
        if identity in self.spelled or depth > MAX_DEPTH or self.fields > MAX_FIELDS:
            return []
        if identity and (properties or options):
            self.spelled.add(identity)
        required = items(schema.get("required"))
        children = [
            self._field(line(key), child, key in required, depth)
            for key, child in properties.items()
        ]
        children += [self._field("", option, False, depth, place="either") for option in options]
        if extra := table(schema, "additionalProperties"):
            children.append(self._field("", extra, False, depth, place="any other key"))
        return children

    def _entry(
        self, name: str, facts: list[str], description: Any, children: list[str] | None = None
    ) -> str:
        about = ", ".join(filter(None, facts))
        head = f"{self.span(name)} ({about})" if name and about else self.span(name) or about
        prose = self._prose(description)
        return item(
            "- ",
            "\n".join(filter(None, [f"{head}: {prose}" if prose else head, *(children or [])])),
        )

    def _kind(self, node: Any, schema: dict[str, Any]) -> str:
        kinds = " or ".join(map(line, items(schema.get("type"))))
        named = line(table(node).get("$ref")).rpartition("/")[2]
        return " ".join(filter(None, (named, kinds, line(schema.get("format")))))

    def _merged(self, node: Any, depth: int = 0) -> dict[Any, Any]:
        """A schema with its `allOf` folded in."""
        self.reading.spend(20)
        resolved = self._resolve(node)
        schema = {
            **resolved,
            **{k: v for k, v in table(node).items() if k != "$ref"},
            ORIGIN: id(resolved),
        }
        for part in items(resolved.get("allOf")) if depth < MAX_DEPTH else ():
            other = self._merged(part, depth + 1)
            properties = table(other, "properties") | table(schema, "properties")
            required = items(other.get("required")) + items(schema.get("required"))
            schema = other | schema | {"properties": properties, "required": required}
        return schema

    def _resolve(self, node: Any) -> dict[str, Any]:
        for _ in range(20):
            if not (reference := line(table(node).get("$ref"))):
                return table(node)
            target, _, pointer = reference.partition("#")
            node = pointed(self._file(target), pointer)
        return {}

    def _file(self, target: str) -> Any:
        if target not in self.files:
            folder = posixpath.dirname(self.name)
            include = partial(self.reading.include, snippet=False, parsed=True)
            file = None if "://" in target else include(target, folder)
            syntax = "json" if target.endswith(".json") else "yaml"
            self.files[target] = parse(file.text, syntax, typed=True) if file else {}
        return self.files[target]

    def _prose(self, value: Any) -> str:
        text = string(value).strip().replace("\r\n", "\n")
        self.reading.spend(len(text))
        return markdown(text, self.reading).strip() if MARKUP.search(text) else text

    def _json(self, value: Any, indent: int | None = None) -> str:
        if isinstance(value, str):
            return clean(value)
        parts = []
        encoder = json.JSONEncoder(indent=indent, ensure_ascii=False, default=str, skipkeys=True)
        for part in encoder.iterencode(value):
            self.reading.spend(len(part) + 10)
            parts.append(part)
        return clean("".join(parts))
