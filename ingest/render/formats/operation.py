"""One operation of an API as Markdown: its parameters, body and responses."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from ingest.access.api_markers import Operation, is_open, pointed
from ingest.render.markdown.convert import markdown
from ingest.render.markdown.elements import item
from ingest.render.reading.reading import Reading
from ingest.values import clean, items, line, parse, string, table, truthy

MAX_DEPTH = 6
MAX_FIELDS = 2000
"""Of one operation. Past either limit a schema is named, not spelled out."""
ORIGIN = object()
"""The key under which a merged schema notes which one it came from."""
MARKUP = re.compile(r"[\n`<{&\\]|^[:/!?[]")
LIMITS = ("default", "minimum", "maximum", "minLength", "maxLength", "pattern", "example")


def describe(operation: Operation, spec: dict[str, Any], name: str, reading: Reading) -> str:
    return "\n\n".join(filter(None, _Describer(spec, name, reading).parts(operation)))


def _section(title: str, entries: Iterator[str]) -> str:
    text = "\n".join(filter(None, entries))
    return text and f"## {title}\n\n{text}"


class _Describer:
    def __init__(self, spec: dict[str, Any], name: str, reading: Reading) -> None:
        self.spec, self.name, self.reading = spec, name, reading
        self.span = reading.stash.span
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
        yield _section("Authorization", self._security(body.get("security", spec.get("security"))))
        yield _section("Parameters", self._parameters(operation))
        if (request := self._resolve(body.get("requestBody"))) and is_open(request):
            yield "## Request body"
            yield from self._payload(request)
        if responses := table(body, "responses"):
            yield "## Responses"
        for status, response in responses.items():
            if is_open(response) and is_open(response := self._resolve(response)):
                yield f"### {line(status)}"
                yield from self._payload(response)

    def _parameters(self, operation: Operation) -> Iterator[str]:
        """Those of the operation replace those of its path."""
        owners = operation.path_item, operation.body
        listed = (each for owner in owners for each in items(owner.get("parameters")))
        resolved = map(self._resolve, filter(is_open, listed))
        unique = {(line(each.get("in")), line(each.get("name"))): each for each in resolved}
        for (place, name), each in unique.items():
            required = truthy(each.get("required"))
            yield self._field(name, each.get("schema", each), required, 0, each, place)

    def _security(self, requirements: Any) -> Iterator[str]:
        schemes = table(self.spec, "components", "securitySchemes")
        schemes = schemes | table(self.spec, "securityDefinitions")
        for requirement in items(requirements):
            for name, scopes in table(requirement).items():
                scheme = self._resolve(schemes.get(name))
                facts = [*map(scheme.get, ("type", "scheme", "in", "name")), *items(scopes)]
                yield self._entry(line(name), list(map(line, facts)), scheme.get("description"))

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
                    yield self.reading.stash.code(self._json(example, 2), "json")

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
        lines = [f"{head}: {prose}" if prose else head, *(children or [])]
        return item("- ", "\n".join(filter(None, lines)))

    def _kind(self, node: Any, schema: dict[str, Any]) -> str:
        kinds = " or ".join(map(line, items(schema.get("type"))))
        named = line(table(node).get("$ref")).rpartition("/")[2]
        return " ".join(filter(None, (named, kinds, line(schema.get("format")))))

    def _merged(self, node: Any, depth: int = 0) -> dict[Any, Any]:
        """A schema with its `allOf` folded in."""
        self.reading.spend(20)
        resolved = self._resolve(node)
        beside = {key: value for key, value in table(node).items() if key != "$ref"}
        schema: dict[Any, Any] = {**resolved, **beside, ORIGIN: id(resolved)}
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
            file = None
            if "://" not in target:
                file = self.reading.include(target, folder, snippet=False, parsed=True)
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
