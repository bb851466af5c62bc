"""MDX imports: snippets with their props, and the constants that other files export."""

import posixpath
import re
from typing import Any

from ingest.render.markdown import script
from ingest.render.markdown.elements import Block, Element
from ingest.render.markdown.scope import Scope
from ingest.render.reading.reading import Included, Reading
from ingest.render.text.placeholders import Expression
from ingest.values import string, table

MARKDOWN = (".md", ".mdx")
RAW = "raw-loader!"


class Props(dict[str, Any]):
    """Attribute names are kept in lower case, and expressions spell them in any."""

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(key, super().get(key.lower(), default))


def snippet(element: Element, reading: Reading, scope: Scope) -> str | None:
    """The content of the Markdown file that this tag was imported from, if it was."""
    name = element.tag.name
    module, _ = scope.imports.get(name, ("", ""))
    if name == "Snippet" and element.get("file"):
        module = "/snippets/" + element.get("file").lstrip("/").removeprefix("snippets/")
    if not module.lower().endswith(MARKDOWN) or RAW in module:
        return None
    if not (file := _load(module, reading, snippet=True)):
        return ""
    props = Props(element.attrs, children=element.body)
    text = scope.included(file, reading, Props(props, props=props)).strip()
    if element.body and "children}" not in file.text:
        text = f"{text}\n\n{element.body}".strip()
    inline = "\n" not in text and element.lead.strip()
    return text if inline else Block(text)


def value(attribute: Any, reading: Reading, scope: Scope) -> Any:
    if not isinstance(attribute, Expression):
        return attribute
    name = attribute.source.strip().partition(".")[0]
    if name in scope.imports and name not in scope.names:
        scope.names[name] = _exported(*scope.imports[name], reading)
    if name in ("frontMatter", "frontmatter"):
        return script.evaluate(attribute, {name: Props(reading.meta)})
    return script.evaluate(attribute, scope.names)


def expression(element: Element, reading: Reading, scope: Scope) -> str | None:
    """`{name}`, `{"text"}` or the site's `{{ variable }}`. What has no value stays as written."""
    asked = element.tag.attrs["value"]
    if isinstance(asked, Expression):
        found = value(asked, reading, scope)
        if found is None and asked.source.startswith(("props.", "children")):
            return ""
    else:
        *path, last = asked.split(".")
        found = table(reading.site.variables, *path).get(last)
    if found is None:
        return None
    # The children of a snippet are converted already, and carry placeholders.
    text = (
        found if isinstance(found, str) and found == scope.names.get("children") else string(found)
    )
    reading.spend(len(text))
    literal = isinstance(asked, Expression) and (asked.source[0] in "\"'`" or "\n" in text)
    return reading.stash(text) if literal and "\0" not in text and text.strip() else text


def _exported(module: str, name: str, reading: Reading) -> Any:
    if module.endswith("?raw"):  # Vite's way to ask for the same
        module = RAW + module.removesuffix("?raw")
    if not posixpath.splitext(module)[1] or not (file := _load(module, reading, RAW not in module)):
        return None
    if RAW in module:
        return file.text
    if module.endswith(".json"):
        return script.literal(file.text.strip())
    brackets = script.Brackets(file.text)
    constants: dict[str, Any] = {}
    end = 0
    while found := script.EXPORT.search(file.text, end):
        end = brackets.statement(found.start())
        constants |= script.constants(file.text[found.start() : end])
    return constants if name == "default" else constants.get(name)


def _load(module: str, reading: Reading, snippet: bool) -> Included | None:
    target = module.rpartition("!")[2].removeprefix("@site")
    target = re.sub(r"\\(.)", r"\1", re.sub("^[~@]/", "/src/", target))
    folders = (reading.site.base, reading.site.folder) if target.startswith("/") else ()
    return reading.include(target, *folders, snippet=snippet)
