"""Hugo's shortcodes, and the statements of Liquid and Jinja. No template is ever run."""

import posixpath
import re

from ingest.render.markdown import components, html, variables
from ingest.render.markdown.elements import Block, Element, framed, labelled, link
from ingest.render.markdown.scope import Scope
from ingest.render.reading.reading import Reading
from ingest.values import line

CALLOUTS = {"note", "tip", "info", "warning", "caution", "important", "danger"}
BOXES = {"alert", "callout", "hint", "notice", "admonition", "pageinfo"}
INCLUDES = {"include", "include_relative", "include-markdown", "readfile", "insert", "partial"}
INCLUDES |= {"include_cached"}
CONTROL = {"when", "set", "assign", "import", "from", "embed"}
OPERATIONS = {"openapi", "openapi-operation", "swagger"}
PROSE = (".md", ".markdown", ".html")
TITLED = {"tab", "details", "expand", "card", "accordion", "step"}


def render(element: Element, closed: bool, reading: Reading, scope: Scope) -> str | None:
    name, first = element.tag.name[1:], element.get("0")
    if element.tag.closes:
        return ""
    is_liquid = element.tag.written.startswith("{%")
    if is_liquid and name in ("link", "post_url"):
        return posixpath.join("/", "_posts" * (name == "post_url"), first)
    if is_liquid and name in ("embed", "file") and (address := element.get("url", "src")):
        return Block(link(html.flat(element.body) or address, address))
    if is_liquid and name in OPERATIONS and element.get("path") and element.get("method"):
        return Block(_operation(element, reading))
    if name in ("ref", "relref", "link"):
        return element.get("path", "0")
    if name in INCLUDES and (target := element.get("0", "file", "path", "page")):
        return Block(_include(target, element, reading, scope))
    if name == "param":
        return variables.param(first, reading)
    if name in ("figure", "img", "image"):
        picture = html.image(element.get("alt"), element.get("src", "0"))
        parts = picture, element.get("title"), element.get("caption"), element.get("attr")
        return Block("\n\n".join(filter(None, (*parts, element.body))))
    if name in CALLOUTS or name in BOXES:
        kind = name if name in CALLOUTS else element.get("type", "style", "color", "0") or "note"
        return components.boxed(kind, element.get("title", "1"), element.body)
    if name in TITLED:
        label = element.get(*components.TITLES, "name", "tabname", "0")
        text = labelled(label, element.body)
        return framed("tab", text) if label and name not in ("card", "step") else text
    if name == "youtube":
        return components.COMPONENTS["%youtube"](element, reading)
    if is_liquid:
        return components.unknown(element, reading) if closed or name in CONTROL else None
    # The template is unknown, but `{{< new-in 0.146 >}}` says something by its words alone.
    words = " ".join(line(value) for key, value in element.attrs.items() if key.isdigit())
    words = words or element.get("text", "term_id", "name")
    note = f"({re.sub('[-_]', ' ', name)} {words})" if words else ""
    if not element.body and not components.WORDLESS.search(name):
        reading.unbuilt.append(f"the shortcode {name}")
    rest = components.unknown(element, reading)
    joined = f"{note}\n\n{rest}" if isinstance(rest, Block) else f"{note} {rest}"
    return type(rest)(joined.strip())


def _operation(element: Element, reading: Reading) -> str:
    """GitBook's. A specification that is not among the files is only linked to."""
    file, method, path = (element.get(key) for key in ("src", "method", "path"))
    if file and "://" not in file:
        text = reading.embedded("json", f"{file} {method} {path}")
        return text.replace("\n## ", "\n#### ")  # It stands inside a section of the page.
    return f"{reading.stash.span(f'{method.upper()} {path}')}\n\n{element.body}"


def _include(target: str, element: Element, reading: Reading, scope: Scope) -> str:
    site = reading.site
    folders = [*site.include_folders, site.folder, site.base]
    folders += [posixpath.join(top, name) for top in folders for name in ("_includes", "includes")]
    stem = target.rstrip("/")
    spellings = target, f"{stem}.md", f"{stem}/index.md", f"{stem}/_index.md"
    target = next((name for name in spellings if reading.find(name, *folders)), target)
    is_prose = element.get("code") != "true" and target.lower().endswith(PROSE)
    if not (file := reading.include(target, *folders, snippet=is_prose)):
        return ""
    if is_prose:
        return scope.included(file, reading, element.attrs).strip()
    language = element.get("lang") or posixpath.splitext(target)[1][1:]
    return reading.stash.code(file.text, language)
