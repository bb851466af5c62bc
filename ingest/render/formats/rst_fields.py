"""The fields that describe code, such as `:param name:`, grouped as Sphinx shows them."""

from collections import defaultdict
from collections.abc import Callable

from docutils import nodes

from ingest.render.markdown.elements import item, labelled
from ingest.render.text.placeholders import Stash
from ingest.values import clean

GROUPS = {
    **dict.fromkeys(("param", "parameter", "arg", "argument", "key", "keyword"), "Parameters"),
    **dict.fromkeys(("var", "ivar", "cvar"), "Variables"),
    **dict.fromkeys(("raises", "raise", "except", "exception"), "Raises"),
    **dict.fromkeys(("returns", "return"), "Returns"),
    "rtype": "Return type",
}


def describes_code(fields: nodes.field_list) -> bool:
    return any(_words(field)[0] in (*GROUPS, "meta") for field in fields.children)


def convert(fields: nodes.field_list, blocks: Callable[[nodes.Element], str], stash: Stash) -> str:
    bodies = (body for body in fields.findall(nodes.field_body) if body.parent.parent is fields)
    written = [(_words(body.parent), blocks(body)) for body in bodies]
    named = {words[-1] for words, _ in written if words[0] in GROUPS}
    types = {
        words[-1]: body
        for words, body in written
        if words[0] in ("type", "vartype") and words[-1] in named
    }
    groups: dict[str, list[str]] = defaultdict(list)
    for (kind, *words), body in written:
        if kind == "meta" or (kind in ("type", "vartype") and words and words[-1] in types):
            continue
        if words:
            stated = stash.span(" ".join(words[:-1])) or types.get(words[-1], "")
            body = item("- ", stash.span(words[-1]) + f" ({stated})" * bool(stated) + f": {body}")
        groups[GROUPS.get(kind, kind.capitalize())].append(body)
    return "\n\n".join(labelled(f"{title}:", "\n".join(bodies)) for title, bodies in groups.items())


def _words(field: nodes.Node) -> list[str]:
    return clean(field.children[0].astext()).split() or [""]
