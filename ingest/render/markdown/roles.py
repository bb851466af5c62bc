"""Sphinx's roles, as reStructuredText and MyST share them."""

import re

from ingest.render.markdown import definitions, entries
from ingest.render.markdown.elements import link
from ingest.render.reading.reading import Reading
from ingest.render.text.placeholders import Link

TITLED = re.compile(r"(.*\S)\s*<([^<>]+)>")
WORDS = {"abbr", "dfn", "sub", "sup", "subscript", "superscript", "index", "title", "t"}
STRONG = {"guilabel", "menuselection", "strong"}
CALLABLES = {"func", "meth"}
OBJECTS = {*CALLABLES, "class", "exc", "attr", "data", "const", "obj", "mod", "deco"}
STANDARDS = {
    "pep": ("https://peps.python.org/pep-%s/", "PEP %s"),
    "rfc": ("https://datatracker.ietf.org/doc/html/rfc%s", "RFC %s"),
}


def convert(name: str, text: str, reading: Reading) -> str:
    role = name.rpartition(":")[2].lower()
    text = " ".join(text.split())
    found = (
        TITLED.fullmatch(text[:2000]) if role not in ("code", "literal", "math", "samp") else None
    )
    label, target = found.groups() if found else ("", text)
    if name.startswith("external"):  # it leads to another project
        return label or target
    if role in ("doc", "ref", "numref", "any"):
        return reading.stash(Link(target, "doc" if role == "doc" else "ref", label))
    if template := reading.site.extlinks.get(role) or STANDARDS.get(role):
        address, caption = template
        label = label or caption.replace("%s", target)
        return link(label, address.replace("%s", target.zfill(4) if role == "pep" else target))
    if role == "term":
        return definitions.reference(role, target, label or target.lstrip("!"), reading)
    if role in WORDS or role == "emphasis":
        return label or target
    if role in STRONG:
        return f"**{text.replace('-->', '>').replace('&', '', 1) if '& ' not in text else text}**"
    if role == "math":
        return reading.stash(f"${text}$")
    if role in ("issue", "pr") and target.isdigit():
        return label or f"#{target}"
    if role in ("octicon", "fa", "fas", "fab"):
        return ""
    if role in ("file", "code", "literal", "samp", "command", "kbd", "download"):
        return reading.stash.span(label or target)
    shown = target.rpartition(".")[2].lstrip("~") if target[0:1] == "~" else target.lstrip("!.")
    span = reading.stash.span(label or shown + "()" * (role in CALLABLES and shown[-1:] != ")"))
    if role in definitions.ROLES and span and not target.startswith("!"):
        return definitions.reference(role, target.lstrip("~"), reading.stash.words(span), reading)
    if role not in OBJECTS or target.startswith("!") or " " in target or not span:
        return span
    path = target.lstrip("~").removesuffix("()")
    return entries.reference(path, reading.stash.words(span), reading)
