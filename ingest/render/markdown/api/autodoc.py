"""Sphinx's autodoc: `automodule`, `autoclass`, `autofunction` and their kin."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from griffe import Class, Object

from ingest.render.markdown import entries
from ingest.render.markdown.api.objects import Objects
from ingest.render.markdown.api.sections import laid_out
from ingest.render.markdown.api.signatures import Call, call, signatures
from ingest.render.reading.reading import Reading
from ingest.values import clean, falsy, items, line, table

META = re.compile(r"(?m)^:meta (private|public):")
FIELDS = re.compile(r"(?m)(?:\n*+^:[^:\n]++:(?!`).*+\n(?:\n*+ .*+\n)*+)++")
SELECTORS = ("members", "inherited-members", "private-members", "special-members")


def convert(
    argument: str, options: dict[str, str], body: str, reading: Reading, inner: Callable[[str], str]
) -> str:
    name, bracket, parameters = argument.replace("::", ".").partition("(")
    objects = Objects(reading)
    for path in entries.meanings(name.strip(), reading):
        if found := objects.find(path):
            autodoc = Autodoc(reading, objects, _with_defaults(options, reading), inner)
            return autodoc.entry(found, path, body, bracket + parameters)
    return f"{entries.missing(argument, reading)}\n\n{inner(body)}"


def summary(name: str, reading: Reading, inner: Callable[[str], str]) -> str:
    """The first paragraph of an object's docstring, as `autosummary` lists it."""
    objects = Objects(reading)
    found = next(filter(None, map(objects.find, entries.meanings(name, reading))), None)
    if not found:
        entries.missing(name, reading)
    return inner(objects.docstring(found).partition("\n\n")[0]) if found else ""


def _with_defaults(options: dict[str, str], reading: Reading) -> dict[str, str]:
    defaults = table(reading.site.api_options, "autodoc_default_options")
    merged = {
        key: "" if value is True else ",".join(map(line, items(value)))
        for key, value in defaults.items()
        if not falsy(value) and f"no-{key}" not in options
    }
    for key, value in options.items():
        adds = value.startswith("+")
        merged[key] = f"{merged.get(key, '')},{value[1:]}" if adds else value
    return merged


def _with_types(text: str, own: Call) -> str:
    """The annotations become fields, among those that the docstring has."""
    fields = []
    for each in own.parameters:
        named = rf"(?m)^:%s (?:[^:\n]* )?[\\*]*{each.name}:"
        if each.annotation and not re.search(named % "type", text):
            fields += [f":param {each.name}:"] * (not re.search(named % r"(?:param|arg)\w*", text))
            fields.append(f":type {each.name}: ``{each.annotation}``")
    if own.returns and ":rtype:" not in text:
        fields.append(f":rtype: ``{own.returns}``")
    end = found.end() if (found := FIELDS.search(text := f"{text}\n")) else len(text)
    return text[:end] + clean("\n".join(["", *fields, "", ""])) + text[end:]


@dataclass
class Autodoc:
    reading: Reading
    objects: Objects
    options: dict[str, str]
    inner: Callable[[str], str]

    def entry(self, found: Object, path: str, body: str = "", parameters: str = "") -> str:
        reading = self.reading
        if found.is_module:
            parts = [entries.module(path, reading), self._text(found), self.inner(body)]
            return "\n\n".join([*parts, *self._members(found, path)])
        name = entries.shown_name(path, reading)
        is_indexed = entries.is_indexed(self.options)
        if found.is_class and found.name != path.rpartition(".")[2]:
            head = entries.head(path, [], reading, is_indexed=is_indexed)
            return f"{head}\n\nalias of {reading.stash.span(found.name)}\n\n{self.inner(body)}"
        types = reading.site.api_options.get("autodoc_typehints") not in ("description", "none")
        own = signatures(found, name, self.objects, types=types)
        declared = [name + parameters] if parameters else own
        parts = [entries.head(path, declared, reading, found.path, is_indexed)]
        if isinstance(found, Class) and "show-inheritance" in self.options:
            bases = map(str, found.bases or ["object"])
            parts.append("Bases: " + ", ".join(map(reading.stash.span, bases)))
        with entries.inside(path, found.is_class, reading):
            parts += [self._text(found), self.inner(body)]
            parts += self._members(found, path) if found.is_class else ()
        return "\n\n".join(filter(None, parts))

    def _text(self, found: Object) -> str:
        settings = self.reading.site.api_options
        texts = [self.objects.docstring(found)]
        content = self.options.get("class-doc-from") or settings.get("autoclass_content")
        init = found.members.get("__init__") if found.is_class else None
        if content in ("both", "init") and isinstance(init, Object) and init.docstring:
            texts = [*texts * (content == "both"), self.objects.docstring(init)]
        text = "\n\n".join(texts)
        self.reading.spend(len(text) + 100)
        text = laid_out(text) if settings.get("napoleon") else text
        is_described = settings.get("autodoc_typehints") in ("description", "both")
        if is_described and (own := call(found, self.objects)):
            text = _with_types(text, own)
        return self.inner(text)

    def _members(self, parent: Object, path: str) -> Iterator[str]:
        options, settings = self.options, self.reading.site.api_options
        if options.keys().isdisjoint(SELECTORS):
            return
        if named := self._names("members"):
            members = {name: self.objects.find(f"{path}.{name}") for name in named}
        elif settings.get("skips_members"):
            self.reading.problems.append(
                "Only a build can tell which members `autodoc-skip-member` hides, so they are "
                "left out. Name them in `:members:`, or serve the built site."
            )
            return
        else:
            flags = ("inherited-members" in options, "imported-members" in options)
            every = self.objects.members(parent, *flags).items()
            members = {name: each for name, each in every if self._is_shown(name, each)}
        order = options.get("member-order") or settings.get("autodoc_member_order")
        for name in members if order == "bysource" else sorted(members):
            if (member := members[name]) and name not in self._names("exclude-members"):
                # The names in `:members:` are those of this object, not of the classes in it.
                nested = Autodoc(self.reading, self.objects, options | {"members": ""}, self.inner)
                with self.reading.inside(self.reading.current):
                    yield nested.entry(member, f"{path}.{name}")

    def _is_shown(self, name: str, member: Object) -> bool:
        docstring = self.objects.docstring(member)
        if not docstring and "undoc-members" not in self.options:
            return False
        stated = META.search(docstring)
        if not (stated[1] == "private" if stated else name.startswith("_")):
            return True
        option = "special-members" if name.endswith("__") else "private-members"
        return option in self.options and name in (self._names(option) or [name])

    def _names(self, option: str) -> list[str]:
        return self.options.get(option, "").replace(",", " ").split()
