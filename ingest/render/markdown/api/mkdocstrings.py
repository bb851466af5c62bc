"""The `::: package.object` blocks of mkdocstrings, and of mkautodoc before it."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from griffe import Object

from ingest.render.markdown import entries
from ingest.render.markdown.api.objects import Objects
from ingest.render.markdown.api.sections import laid_out
from ingest.render.markdown.api.signatures import signatures
from ingest.render.reading.reading import Reading
from ingest.values import Unreadable, falsy, items, line, parse, table, truthy

FLAG = re.compile(r"(?m)^\s*:(docstring|members):(.*)")
FILTERS = ["!^_[^_]"]


def convert(path: str, block: str, reading: Reading) -> str:
    objects = Objects(reading)
    if not (found := objects.find(path)):
        return entries.missing(path, reading)
    if flags := dict(FLAG.findall(block)):
        return entries.label(path, reading) + "\n\n".join(_mkautodoc(found, path, flags, objects))
    try:
        own = table(parse(textwrap.dedent(reading.stash.words(block)), "yaml"), "options")
        return "\n\n".join(_entry(found, path, reading.site.api_options | own, objects))
    except (Unreadable, re.error) as error:
        reading.problems.append(f"Left out {path}, whose options cannot be read: {error}.")
        return ""


def _entry(found: Object, path: str, options: dict[str, Any], objects: Objects) -> Iterator[str]:
    reading = objects.reading
    declared = [] if found.is_module else signatures(found, found.name, objects)
    yield entries.head(path, declared, reading, found.path)
    with entries.inside(path, True, reading), reading.inside(reading.current):
        yield _text(found, objects)
        inner = {key: value for key, value in options.items() if key != "members"}
        for name, member in _members(found, options, objects).items():
            yield from _entry(member, f"{path}.{name}", inner, objects)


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
    return {
        name: member
        for name, member in members.items()
        if truthy(asked) or _passes(name, filters)
        if truthy(options.get("show_if_no_docstring")) or _is_documented(member)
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
        yield _text(found, objects)
    if "members" in flags:
        members = objects.members(found, True, False)
        public = sorted(name for name in members if name[0] != "_")
        for name in filter(members.__contains__, flags["members"].split() or public):
            yield from _mkautodoc(members[name], name, {"docstring": ""}, objects)


def _text(found: Object, objects: Objects) -> str:
    docstring = objects.docstring(found)
    objects.reading.spend(len(docstring) + 100)
    text = objects.reading.embedded("md", laid_out(docstring))
    return re.sub(r"(?m)^#{1,3} ", "#### ", text)  # under the object's own heading
