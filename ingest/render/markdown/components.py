"""The components of Mintlify and Docusaurus. Any other keeps its title and its content."""

import re
from collections.abc import Callable

from ingest.render.markdown import html
from ingest.render.markdown.elements import (
    Block,
    Element,
    admonition,
    framed,
    item,
    labelled,
    link,
    tight,
)
from ingest.render.reading.reading import Reading
from ingest.values import falsy, items, line, string

Component = Callable[[Element, Reading], str]
TITLES = ("title", "label", "heading", "header", "summary", "headline")
VERSIONS = ("v", "version", "since", "until")
STATING = re.compile(
    r"v|since|until|from|in|on|for|name|value|date|status|stage|type|kind|level|tier|plans?|os"
    r"|platforms?|editions?|products?|features?|roles?|keys|min|max|default|.*version"
)
"""The attributes that say something. Others set the looks, or may never be shown."""
NO_LABEL = re.compile(r"(?m)\]\(|^ *(?:[|>]|(?:[-*+]|\d+[.)]) )")
"""Another link, a table, a quotation or a list, which a link around it would break."""
WORDLESS = re.compile(r"(?i)icon|logo|toc|cardlist|spacer|divider|separator|fragment|^br$")


def boxed(kind: str, title: str, body: str) -> Block:
    """A short note reads as one paragraph."""
    label = admonition(kind, title)
    if title or not re.match(r"[^\W\d]|[`[\"]|\0s", body):
        return framed(kind, labelled(label, body))
    return framed(kind, f"**{label}** {body}")


def unknown(element: Element, reading: Reading) -> str:
    title = link(
        element.get(*TITLES, "file-name", "filename"), element.get("href", "to", "url", "link")
    )
    notes = element.get("description", "subtitle"), element.body, element.get("caption", "hint")
    body = "\n\n".join(filter(None, notes))
    if (version := element.get(*VERSIONS)) and (title or body):
        body = f"({_spelled(element.tag.name)} {version}) {body}".strip()
    if title:
        return labelled(title, body)
    if element.get("src") and not body:
        return html.image(element.get("alt"), element.get("src"))
    if "\n" in "".join(element.parts):
        target = element.get("href", "to")
        return Block(html.linked(body, target) if target and not NO_LABEL.search(body) else body)
    words = body or element.get("text", "alt", "content", "message")
    if not words and (words := _stated(element)) and not version:
        reading.unbuilt.append(f"<{element.tag.name} />")
    return link(words, element.get("href", "to"))


def _stated(element: Element) -> str:
    """What a component with no text says by its name and values, as `<Since v="4.2" />` does."""
    name = element.tag.name
    if name[0] == "%" or not element.tag.empty or WORDLESS.search(name):
        return ""
    values = (element.get(key) for key in element.attrs if STATING.fullmatch(key))
    return f"({' '.join(filter(None, (_spelled(name), *values)))})"


def _spelled(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-_.]", " ", name.lstrip("%"))


def _callout(element: Element, reading: Reading) -> str:
    kind = element.tag.name
    if kind in ("Callout", "Admonition", "Aside", "Banner"):
        kind = element.get("type", "variant") or "Note"
    return boxed(kind, element.get("title"), element.body)


def _step(element: Element, reading: Reading) -> str:
    return labelled(f"{element.number()}. {element.get('title')}", element.body)


def _tab(element: Element, reading: Reading) -> str:
    value = element.get("value")
    listed = items(element.parent.attrs.get("values")) if element.parent else []
    named = (
        tab.get("label") for tab in listed if isinstance(tab, dict) and tab.get("value") == value
    )
    label = element.get(*TITLES) or line(next(named, "")) or value
    return framed("tab", labelled(label, element.body)) if label else Block(element.body)


def _field(element: Element, reading: Reading) -> str:
    place = next((key for key in ("path", "query", "body", "header") if element.get(key)), "")
    flags = [
        flag
        for flag in ("required", "deprecated")
        if flag in element.attrs and not falsy(element.attrs[flag])
    ]
    default = element.get("default")
    extras = [line(tag) for key in ("pre", "post") for tag in items(element.attrs.get(key))]
    facts = [element.get("type"), place, *flags, default and f"default: {default}", *extras]
    about = ", ".join(filter(None, facts))
    label = f"**{reading.stash.span(element.get('name', place))}**" + f" ({about})" * bool(about)
    return Block(f"{label}\n\n{element.body}")


def _update(element: Element, reading: Reading) -> str:
    tags = ", ".join(map(line, items(element.attrs.get("tags"))))
    parts = f"## {element.get('label')}", element.get("description"), tags, element.body
    return Block("\n\n".join(filter(None, parts)))


def _entry(element: Element, reading: Reading) -> str:
    name = element.get("name") + "/" * element.tag.name.endswith("Folder")
    value = element.attrs.get("value")
    value = ", ".join(map(line, value.values())) if isinstance(value, dict) else line(value)
    return item("- ", f"{name}{f': {value}' * bool(value)}\n{tight(element.body)}".strip())


def _tooltip(element: Element, reading: Reading) -> str:
    tip = element.get("tip")
    return f"{element.body} ({tip})" if tip else element.body


def _code(element: Element, reading: Reading) -> str:
    code = string(element.attrs.get("code"))
    if element.tag.name == "CodeBlock":
        code = code or element.body
    if not code or "\0c" in code:
        return unknown(element, reading)
    info = f"{element.get('language', 'lang')} {element.get('title', 'filename')}"
    return Block(reading.stash.code(reading.stash.words(code), info))


def _heading(element: Element, reading: Reading) -> str:
    level = re.search("[1-6]|$", element.get("level", "as") + "2")
    return Block(f"{'#' * int(level[0] if level else 2)} {html.flat(element.body)}")


def _video(element: Element, reading: Reading) -> str:
    address = f"https://www.youtube.com/watch?v={element.get('id', '0')}"
    return Block(link(element.get("title") or "Video", address))


CALLOUTS = "Note Tip Info Warning Check Danger Callout Admonition Aside Banner"
COMPONENTS: dict[str, Component] = {
    **dict.fromkeys(CALLOUTS.split(), _callout),
    **dict.fromkeys(("Tab", "TabItem"), _tab),
    **dict.fromkeys(("ParamField", "ResponseField", "Param"), _field),
    **dict.fromkeys(("Tree.File", "Tree.Folder", "Color.Item"), _entry),
    **dict.fromkeys(("FileTree.File", "FileTree.Folder"), _entry),
    **dict.fromkeys(("Tree", "FileTree", "Color"), lambda element, _: tight(element.body)),
    **dict.fromkeys(("LiteYouTubeEmbed", "%youtube"), _video),
    **dict.fromkeys(("Accordion", "Expandable"), lambda e, r: framed("details", unknown(e, r))),
    "Step": _step,
    "Update": _update,
    "Tooltip": _tooltip,
    **dict.fromkeys(("CodeBlock", "Code"), _code),
    "Heading": _heading,
    "GitHub.Repo": lambda e, _: Block(link(e.get("repo"), f"https://github.com/{e.get('repo')}")),
    "RequestExample": lambda element, _: labelled("Request", element.body),
    "ResponseExample": lambda element, _: labelled("Response", element.body),
    # What is written for agents alone is hidden on the site.
    "Visibility": lambda e, _: "" if e.get("for") == "agents" else Block(e.body),
}
