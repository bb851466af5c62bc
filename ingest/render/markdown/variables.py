"""The values that Jekyll and Hugo fill in before Markdown is read, and so in code too."""

import re
from contextlib import suppress
from typing import Any

from ingest.render.markdown import tags
from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import BRACE
from ingest.values import Unreadable, line, lowered, parse, string, table

OUTPUT = re.compile(
    r"(?s:\{%-? *raw *-?%\}(?P<raw>.*?)(?:(?P<end>\{%-? *endraw *-?%\})|\Z))"
    r"""|\{\{-? *+(?:(?P<name>(?:site|page|include)\.[\w.-]++)|["'](?P<text>[^"'{}\n]*+)["'])"""
    r"(?: *+\| *+(?:relative_url|absolute_url|escape|strip|prepend: *site\.\w+))*+ *+-?\}\}"
    r"|\{\{"
)
PARAM = re.compile(r"""\{\{[<%] *+param ++["'`]?([\w.-]++)["'`]? *+[>%]\}\}""")


def in_liquid(text: str, reading: Reading, arguments: dict[str, Any]) -> str:
    """`arguments` are those of the include that is being read. What has no value stays."""

    def replace(found: re.Match[str]) -> str:
        if found["end"]:
            return re.sub(r"\{(?=[{%#])", BRACE, found["raw"])
        if not found["name"]:
            reading.unbuilt += ["a Liquid expression"] * (found[0] == "{{")
            return found["text"] or found[0]
        if found["name"] == "site.baseurl" and text[found.start() - 1] in '("':
            return ""  # a link is resolved from the site's top
        *path, last = found["name"].split(".")
        known = {"site": reading.site.variables, "page": reading.meta, "include": arguments}
        if path[:2] == ["site", "data"] and path[2:]:
            known, path = _data(path[2], reading), path[3:]
        value = string(table(known, *path).get(last))
        reading.spend(len(value))
        if value or last in ("baseurl", "url"):
            return value
        reading.unbuilt.append("a Liquid expression")
        return found[0]

    return OUTPUT.sub(replace, text) if reading.site.generator == "jekyll" else text


def _data(name: str, reading: Reading) -> dict[str, Any]:
    """A file in _data, which passes the checks of an include."""
    for extension in "yml", "yaml", "json":
        target = f"/_data/{name}.{extension}"
        if reading.find(target, reading.site.folder):
            file = reading.include(target, reading.site.folder, snippet=False)
            with suppress(Unreadable):
                return table(parse(file.text, extension)) if file else {}
    return {}


def in_code(code: str, reading: Reading) -> str:
    if reading.site.generator == "jekyll":
        return code.replace(BRACE, "{")
    if "{" not in code:
        return code
    return tags.unescaped(PARAM.sub(lambda found: param(found[1], reading) or found[0], code))


def in_gitbook(expression: str, reading: Reading) -> str:
    """The value of a plain variable. Any other expression is JavaScript, and stays as it is."""
    *path, last = expression.strip().split(".")
    value = line(table(reading.site.variables | {"page": reading.meta}, *path).get(last))
    if not (value and path[1:] == ["vars"]):
        reading.unbuilt.append("an expression")
        return reading.stash.span(expression)
    reading.spend(len(value))
    return reading.stash(value)


def param(name: str, reading: Reading) -> str:
    """Hugo's, from the page or else from the site."""
    *path, last = name.lower().split(".")
    for place in reading.meta, lowered(reading.meta.get("params")), reading.site.variables:
        for key in path:
            place = lowered(place.get(key))
        if value := line(place.get(last)):
            reading.spend(len(value))
            return value
    return ""
