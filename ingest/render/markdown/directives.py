"""Sphinx's directives, as reStructuredText and MyST share them."""

import ast
import csv
import posixpath
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ingest.access import markers
from ingest.access.unseen import is_unseen
from ingest.render.markdown import definitions, entries, html, tables
from ingest.render.markdown.elements import admonition, framed, labelled, link
from ingest.render.markdown.excerpts import excerpt
from ingest.render.markdown.roles import TITLED
from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import Anchor, Link
from ingest.values import word_set

Convert = Callable[[str], str]
"""Turns the markup inside a directive into Markdown."""

OPTION = re.compile(r"[ \t]*:([\w-]+):(?: (.*)|)(?:\n|\Z)((?:[ \t]+[^:\s].*\n)*)")
CODE = word_set(
    "code code-block sourcecode code-cell doctest testcode testoutput ipython mermaid "
    "parsed-literal graphviz math productionlist prompt code-tab"
)
UNSEEN = word_set(
    "contents default-domain highlight ifconfig index meta rst-class sectnum "
    "tabularcolumns testcleanup testsetup title todo todolist cssclass sectionauthor "
    "moduleauthor codeauthor comment"
)
NOTES = word_set("attention caution danger error hint important note tip warning seealso")
TITLED_BOXES = word_set(
    "admonition topic sidebar rubric tab tab-item group-tab dropdown card grid-item-card margin "
    "collapse tabbed table centered"
)
FRAMES = dict.fromkeys(("tab", "tab-item", "group-tab", "tabbed", "dropdown", "collapse"), "tab")
FRAMES |= dict.fromkeys(("admonition", "topic", "sidebar"), "note")
VERSIONS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
WRAPPERS = word_set("container grid grid-item div tabs tab-set hlist only")
PLAIN = word_set(
    "acks compound default-role epigraph footer header highlights line-block pull-quote role"
)
"""These show what is written in them, and no more."""
OBJECTS = word_set(
    "function class exception method classmethod staticmethod attribute property data decorator"
)
SURELY_CODE = ast.FunctionDef | ast.ClassDef | ast.Import | ast.If | ast.keyword
MODIFIERS = ("final", "abstractmethod", "async", "classmethod", "staticmethod")
DECLARED = {"type": ": ", "value": " = "}
AUTODOC = frozenset(f"auto{name}" for name in (*OBJECTS, "module"))


@dataclass(frozen=True)
class Directive:
    name: str
    argument: str
    options: dict[str, str]
    body: str
    gap: bool
    """Whether the body starts a new paragraph, rather than going on with the argument."""


def parse(name: str, argument: str, content: str) -> Directive:
    """`content` starts on the line after the argument, without the directive's indentation."""
    options, at = {}, 0
    if block := re.match(r"---\n((?:.*\n)*?)---\n", content):
        options, at = dict(re.findall(r"(?m)^([\w-]+): *(.*)", block[1])), block.end()
    while found := OPTION.match(content, at):
        options[found[1]] = " ".join(f"{found[2] or ''} {found[3]}".split())
        at = found.end()
    gap = bool(at) or content.startswith("\n")
    return Directive(name.lower(), argument.strip(), options, content[at:].strip("\n"), gap)


def convert(directive: Directive, reading: Reading, inner: Convert) -> str:
    text = _convert(directive, reading, inner)
    name = directive.options.get("name")
    return f"{reading.stash(Anchor(name, True))}\n\n{text}" if name else text


def _convert(directive: Directive, reading: Reading, inner: Convert) -> str:
    name = directive.name.rpartition(":")[2].replace("version-", "version")
    argument, options, body = directive.argument, directive.options, directive.body
    gap = "\n" * (1 + directive.gap)
    classes = argument if name in ("container", "div") else options.get("class", "")
    if name == "toctree":
        reading.contents += [target for _, target in _entries(body)]
    if name == "meta":
        reading.heed_in_body(markers.of_tags(options.items()))
    if (
        name in UNSEEN
        or is_unseen({"class": classes})
        or "hide" in options
        or "hidden" in options
        or re.search("remove[-_](?:cell|input)", options.get("tags", ""))
    ):
        return ""
    if name == "only" and not _for_html(argument):
        return ""
    if name in CODE or (name in ("python", "ojs", "julia", "bash") and body):
        language = argument if name in CODE and name not in ("math", "mermaid") else name
        code = reading.stash.code(body or argument, language)
        return labelled(inner(options.get("caption", "")), code)
    if name in NOTES:
        label = admonition(name.replace("seealso", "see also"))
        return framed(name, labelled(label, inner(argument + gap + body)))
    if name in VERSIONS:
        version, _, words = argument.partition(" ")
        return framed(name, labelled(f"{VERSIONS[name]} {version}", inner(words + gap + body)))
    if name in TITLED_BOXES:
        title = html.flat(inner(argument))
        body = re.sub(r"(?m)^(?:\^{3,}|\+{3,})$", "", body)
        text = labelled(link(title, options.get("link", "")), inner(body))
        return framed(FRAMES[name], text) if title and name in FRAMES else text
    if name in OBJECTS and argument and directive.name in (name, f"py:{name}"):
        return _object(directive, reading, inner)
    if handler := HANDLERS.get(name):
        return handler(directive, reading, inner)
    if definitions.DIRECTIVE.fullmatch(directive.name):
        heads = definitions.heads(directive.name, argument, options, reading) if argument else ()
        return "\n\n".join([*heads, *definitions.facts(options, inner), inner(body)])
    if name not in WRAPPERS | PLAIN:
        reading.unbuilt.append(f"the directive {directive.name}")
    if name not in WRAPPERS and not argument and _is_python(body):
        return reading.stash.code(textwrap.dedent(body), "python")
    if name in WRAPPERS or not argument:
        return inner(body)
    label = f"*{name}* {reading.stash.span(argument)}"
    return "\n\n".join([label, *definitions.facts(options, inner), inner(body)])


def _is_python(body: str) -> bool:
    """Whether an extension's directive holds code, which would be garbled as prose."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(textwrap.dedent(body))
    except (SyntaxError, ValueError, MemoryError):
        return False
    return any(isinstance(node, SURELY_CODE) for node in ast.walk(tree))


def _for_html(condition: str) -> bool:
    """Tags other than html's own are set by whoever builds an internal edition."""
    return any(
        all(
            (tag.split()[-1] in ("html", "builder_html", "format_html")) != tag.startswith("not ")
            for tag in map(str.strip, either.split(" and "))
            if tag
        )
        for either in re.sub(r"[()]", " ", condition).split(" or ")
    )


def _include(directive: Directive, reading: Reading, inner: Convert) -> str:
    options = directive.options
    literal = directive.name == "literalinclude" or "literal" in options or "code" in options
    if not (file := excerpt(directive.argument, options, reading, snippet=not literal)):
        return ""
    if literal:
        language = (
            options.get("language") or options.get("code") or posixpath.splitext(file.name)[1][1:]
        )
        code = textwrap.dedent(file.text) if "dedent" in options else file.text
        return labelled(inner(options.get("caption", "")), reading.stash.code(code, language))
    with reading.inside(file.name):
        if file.name.lower().endswith(".md"):
            return reading.embedded("md", file.text)
        return inner(file.text)


def _raw(directive: Directive, reading: Reading, inner: Convert) -> str:
    if "html" not in directive.argument:
        return ""
    reading.uses(directive.options.get("file", ""), reading.site.folder)
    return reading.embedded("md", re.sub(r"(?m)^[ \t]+", "", directive.body))


def _entries(toctree: str) -> Iterator[tuple[str, str]]:
    """The label and the target of each."""
    for entry in filter(None, map(str.strip, toctree.split("\n"))):
        yield (found[1], found[2]) if (found := TITLED.fullmatch(entry[:2000])) else ("", entry)


def _toctree(directive: Directive, reading: Reading, inner: Convert) -> str:
    rows, stated = [], directive.options.get("maxdepth", "")[:2]
    depth = 1 if "titlesonly" in directive.options else int(stated.isdecimal() and stated) or 6
    for label, target in _entries(directive.body):
        if "://" in target:
            rows.append(f"- {link(label or target, target)}")
        elif target != "self" and "*" not in target:
            rows.append(f"- {reading.stash(Link(target, 'doc', label, depth))}")
    return labelled(directive.options.get("caption", ""), "\n".join(rows))


def _figure(directive: Directive, reading: Reading, inner: Convert) -> str:
    picture = html.image(directive.options.get("alt", ""), directive.argument)
    return f"{picture}\n\n{inner(directive.body)}"


def _list_table(directive: Directive, reading: Reading, inner: Convert) -> str:
    rows = (
        re.split(r"(?m)^[-*](?: |$)", textwrap.dedent("  " + row))[1:]
        for row in re.split(r"(?m)^[-*](?: |$)", textwrap.dedent(directive.body))[1:]
    )
    cells = [[inner(textwrap.dedent("  " + cell)) for cell in row] for row in rows]
    return _table(directive, cells, reading)


def _csv_table(directive: Directive, reading: Reading, inner: Convert) -> str:
    text = directive.body
    if name := directive.options.get("file"):
        file = reading.include(name, reading.site.folder, snippet=False)
        text = file.text if file else ""
    lines = [f"{row}\n" for row in (directive.options.get("header", ""), *text.split("\n"))]
    rows = csv.reader(lines, skipinitialspace=True)
    cells = [[inner(cell) for cell in row] for row in rows]
    return _table(directive, cells, reading)


def _table(directive: Directive, cells: list[list[str]], reading: Reading) -> str:
    options = directive.options
    has_header = bool(options.get("header") or options.get("header-rows", "").strip(" 0"))
    return labelled(directive.argument, tables.of_cells(cells, reading, has_header=has_header))


def _button(directive: Directive, reading: Reading, inner: Convert) -> str:
    label = html.flat(directive.body)
    if directive.name == "button-link":
        return link(label or directive.argument, directive.argument)
    return reading.stash(Link(directive.argument, "ref", label))


def _summary(directive: Directive, reading: Reading, inner: Convert) -> str:
    from ingest.render.markdown.api import autodoc

    rows = []
    for name in re.findall(r"(?m)^\s*~?([\w.]+)", directive.body):
        label = entries.reference(name, f"`{name}`", reading)
        rows.append(f"- {label} {html.flat(autodoc.summary(name, reading, inner))}".rstrip())
    if "toctree" in directive.options:
        reading.problems.append(
            "Only a build makes the pages of `autosummary`. Serve the built site for them."
        )
    return "\n".join(rows)


def _autodoc(directive: Directive, reading: Reading, inner: Convert) -> str:
    from ingest.render.markdown.api import autodoc

    return autodoc.convert(directive.argument, directive.options, directive.body, reading, inner)


def _module(directive: Directive, reading: Reading, inner: Convert) -> str:
    label = entries.module(directive.argument, reading)
    return "" if "current" in directive.name else f"{label}\n\n{inner(directive.body)}"


def _program(directive: Directive, reading: Reading, inner: Convert) -> str:
    reading.program = "" if directive.argument == "None" else directive.argument
    return ""


def _object(directive: Directive, reading: Reading, inner: Convert) -> str:
    """A Python object that the page itself describes."""
    kind, options = directive.name.rpartition(":")[2], directive.options
    name = re.split(r"[\s([]", directive.argument)[0]
    owner = reading.owner.rpartition(".")[2]
    path = entries.meanings(name.removeprefix(f"{owner}."), reading)[0]
    is_class = kind in ("class", "exception")
    stated = (f"{mark}{options[key]}" for key, mark in DECLARED.items() if options.get(key))
    before = [*(word for word in MODIFIERS if word in options), *[kind] * is_class, ""]
    signature = " ".join(before) + directive.argument + "".join(stated)
    is_indexed = entries.is_indexed(options)
    signatures = [] if signature == path and is_indexed else [signature]
    head = entries.head(path, signatures, reading, is_indexed=is_indexed)
    with entries.inside(path, is_class, reading):
        return f"{head}\n\n{inner(directive.body)}"


HANDLERS: dict[str, Callable[[Directive, Reading, Convert], str]] = {
    "include": _include,
    "literalinclude": _include,
    "raw": _raw,
    "eval-rst": lambda directive, reading, _: reading.embedded("rst", directive.body),
    "toctree": _toctree,
    "image": _figure,
    "figure": _figure,
    "list-table": _list_table,
    "csv-table": _csv_table,
    "button-ref": _button,
    "button-link": _button,
    "autosummary": _summary,
    "glossary": lambda directive, *rest: definitions.glossary(directive.body, *rest),
    "program": _program,
    "module": _module,
    "currentmodule": _module,
    **dict.fromkeys(AUTODOC, _autodoc),
}
