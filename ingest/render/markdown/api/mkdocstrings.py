"""The `::: package.object` blocks of mkdocstrings, and of mkautodoc before it."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from griffe import Class, Function, Object

from ingest.render.markdown import entries
from ingest.render.markdown.api import section_tables
from ingest.render.markdown.api.objects import Objects
from ingest.render.markdown.api.signatures import call, signatures, wrapped
from ingest.render.markdown.elements import labelled
from ingest.render.reading.reading import Reading
from ingest.render.text.anchors import SLUGS
from ingest.render.text.placeholders import Anchor
from ingest.values import Unreadable, clean, falsy, items, line, parse, table, truthy

FLAG = re.compile(r"(?m)^\s*:(docstring|members):(.*)")
FILTERS = ["!^_[^_]"]
HEADING = re.compile(r"(?m)^(#{1,6}) (.+)")
KINDS = ("attribute", "type alias", "class", "function")
"""In the order in which an object's members are grouped."""


def convert(path: str, block: str, reading: Reading) -> str:
    objects = Objects(reading)
    if not (found := objects.find(path)):
        return entries.missing(path, reading)
    if flags := dict(FLAG.findall(block)):
        return entries.label(path, reading) + "\n\n".join(_mkautodoc(found, path, flags, objects))
    try:
        own = parse(textwrap.dedent(reading.stash.words(block)), "yaml")
        options = reading.site.api_options | table(own, "rendering") | table(own, "options")
        reading.unbuilt += ["the extensions of mkdocstrings"] * bool(options.get("extensions"))
        if found.is_module and truthy(options.get("show_submodules")):
            reading.unbuilt.append(f"the submodules of {path}")
        return "\n\n".join(filter(None, _entry(found, path, options, objects)))
    except (Unreadable, re.error) as error:
        reading.problems.append(f"Left out {path}, whose options cannot be read: {error}.")
        return ""


def _entry(found: Object, path: str, options: dict[str, Any], objects: Objects) -> Iterator[str]:
    reading = objects.reading
    merges = found.is_class and truthy(options.get("merge_init_into_class"))
    init = objects.find(f"{found.path}.__init__") if merges else None
    yield entries.head(path, [], reading, found.path)
    yield from () if found.is_module else _declaration(found, options, objects)
    with entries.inside(path, True, reading), reading.inside(reading.current):
        yield _text(found, path, options, objects)
        if init and init.parent is found:
            yield _text(init, path, options, objects)
        yield _source(init if merges else found, options, objects)
        inner = {key: value for key, value in options.items() if key != "members"}
        for name, member in _members(found, options, objects).items():
            if not (merges and name == "__init__"):
                yield from _entry(member, f"{path}.{name}", inner, objects)


def _declaration(found: Object, options: dict[str, Any], objects: Objects) -> Iterator[str]:
    stash = objects.reading.stash
    if not falsy(options.get("show_labels")):
        yield " ".join(map(stash.span, sorted(found.labels)))
    declared = signatures(found, found.name, objects, keywords=False, implementation=True)
    if truthy(options.get("separate_signature")):
        stated = line(options.get("line_length"))[:4]
        width = int(stated) if stated.isdecimal() else 60
        yield from (stash.code(wrapped(each, width), "python") for each in declared)
    else:
        yield from map(stash.span, declared)
    if isinstance(found, Class) and found.bases and not falsy(options.get("show_bases")):
        yield "Bases: " + ", ".join(stash.span(clean(str(base))) for base in found.bases)


def _source(found: Object | None, options: dict[str, Any], objects: Objects) -> str:
    if not isinstance(found, Class | Function) or not truthy(options.get("show_source", True)):
        return ""
    reading = objects.reading
    code = clean(found.source)
    reading.spend(len(code))
    label = f"Source code in {reading.stash.span(str(found.filepath))}"
    return labelled(label, reading.stash.code(code, "python"))


def _members(parent: Object, options: dict[str, Any], objects: Objects) -> dict[str, Object]:
    asked = options.get("members")
    if falsy(asked) or not (parent.is_class or parent.is_module):
        return {}
    if isinstance(asked, list):
        found = {name: objects.find(f"{parent.path}.{name}") for name in map(line, asked)}
        return {name: member for name, member in found.items() if member}
    members = objects.members(parent, truthy(options.get("inherited_members")), False)
    stated = options.get("filters", FILTERS)
    filters = ["!^_"] if stated == "public" else [line(each) for each in items(stated)]
    names = list(members) if options.get("members_order") else sorted(members)
    if not falsy(options.get("group_by_category")):
        names.sort(key=lambda name: KINDS.index(members[name].kind.value))
    return {
        name: members[name]
        for name in names
        if truthy(asked) or _passes(name, filters)
        if truthy(options.get("show_if_no_docstring")) or _is_documented(members[name])
    }


def _passes(name: str, filters: list[str]) -> bool:
    """The last filter that matches decides. With none, a name passes unless all of them keep."""
    verdicts = [each[:1] != "!" for each in filters if re.search(each.removeprefix("!"), name)]
    return verdicts[-1] if verdicts else not filters or any(each[:1] == "!" for each in filters)


def _is_documented(member: Object) -> bool:
    inner = (each for each in member.members.values() if isinstance(each, Object))
    return bool(member.docstring) or (member.is_class and any(map(_is_documented, inner)))


def _mkautodoc(found: Object, path: str, flags: dict[str, str], objects: Objects) -> Iterator[str]:
    """It makes no headings and no anchors."""
    span = objects.reading.stash.span
    yield from map(span, signatures(found, path, objects))
    if "docstring" in flags:
        yield _text(found, "", {"docstring_style": "none"}, objects)
    if "members" in flags:
        members = objects.members(found, True, False)
        public = sorted(name for name in members if name[0] != "_")
        for name in filter(members.__contains__, flags["members"].split() or public):
            yield from _mkautodoc(members[name], name, {"docstring": ""}, objects)


def _text(found: Object, path: str, options: dict[str, Any], objects: Objects) -> str:
    reading = objects.reading
    docstring = objects.docstring(found)
    reading.spend(len(docstring) + 100)
    laid_out = section_tables.laid_out(docstring, found, options, call(found, objects))
    text = reading.embedded("md", laid_out)

    def under_entry(heading: re.Match[str]) -> str:
        slug = SLUGS[reading.site.anchors](reading.stash.words(heading[2]))
        anchor = reading.stash(Anchor(f"{path}--{slug}")) if path else ""
        return f"{heading[1].ljust(4, '#')} {heading[2]}{anchor}"

    return HEADING.sub(under_entry, text)
