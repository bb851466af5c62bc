"""The values that Jekyll and Hugo fill in before Markdown is read, and so in code too."""

import re
from typing import Any

from ingest.render.markdown import tags
from ingest.render.reading.reading import Reading
from ingest.values import line, lowered, string, table

OUTPUT = re.compile(
    r"(?s:\{%-? *raw *-?%\}.*?(?:\{%-? *endraw *-?%\}|\Z))"
    r"""|\{\{-? *+(?:(?P<name>(?:site|page|include)\.[\w.-]++)|["'](?P<text>[^"'{}\n]*+)["'])"""
    r"(?: *+\| *+(?:relative_url|absolute_url|escape|strip|prepend: *site\.\w+))*+ *+-?\}\}"
)
RAW = re.compile(r"(?m)^[ \t]*\{%-? *(?:end)?raw *-?%\}[ \t]*(?:\n|\Z)|\{%-? *(?:end)?raw *-?%\}")
PARAM = re.compile(r"""\{\{[<%] *+param ++["'`]?([\w.-]++)["'`]? *+[>%]\}\}""")


def in_liquid(text: str, reading: Reading, arguments: dict[str, Any]) -> str:
    """`arguments` are those of the include that is being read. What has no value stays."""

    def replace(found: re.Match[str]) -> str:
        if not found["name"]:
            return found["text"] or found[0]
        if found["name"] == "site.baseurl" and text[found.start() - 1] in '("':
            return ""  # a link is resolved from the site's top
        *path, last = found["name"].split(".")
        known = {"site": reading.site.variables, "page": reading.meta, "include": arguments}
        value = string(table(known, *path).get(last))
        reading.spend(len(value))
        return value if value or last in ("baseurl", "url") else found[0]

    return OUTPUT.sub(replace, text) if reading.site.generator == "jekyll" else text


def in_code(code: str, reading: Reading) -> str:
    if "{" not in code:
        return code
    if reading.site.generator == "jekyll":
        return RAW.sub("", code)
    return tags.unescaped(PARAM.sub(lambda found: param(found[1], reading) or found[0], code))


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
