"""What Sphinx describes besides Python: settings, options, terms and other languages' names."""

import re
import textwrap
from collections.abc import Callable, Iterator, Mapping

from ingest.render.markdown import entries, html
from ingest.render.reading.reading import Reading
from ingest.render.text.anchors import NO_ANCHOR
from ingest.render.text.placeholders import Link

DIRECTIVE = re.compile(
    r"(?:std:)?(?:confval|envvar|(?:cmd)?option|describe|object)|(?:c|cpp|http|js|py|rst):.+"
)
SCOPE = re.compile(r".*:(?:module|namespace.*)")
"""It only says where the names after it belong."""
ROLES = ("confval", "envvar", "option", "term")
FACTS = ("type", "default")
"""The options that `confval` shows, and extensions after it."""
TERM = re.compile(r"(?m)^(\S.*)((?:\n[ \t].*|\n$)*)")
MAY_HIDE = re.compile(r"(?m)^(?:\.\.(?:\s|$)|[%<])|<!--|\{[%#/]")
"""A comment or a condition may reach across terms, so such a glossary is read as a whole."""


def heads(name: str, argument: str, options: Mapping[str, str], reading: Reading) -> Iterator[str]:
    """A heading for each signature, with Sphinx's id where that can be told without a build."""
    kind = name.removeprefix("std:").removeprefix("cmd")
    for written in [] if SCOPE.fullmatch(name) else argument.replace("\\\n", "").split("\n"):
        span = reading.stash.span(signature := " ".join(written.split()))
        if kind in ("describe", "object") or not entries.is_indexed(options):
            yield f"**{span}**"
        elif kind == "option":
            names = re.findall(r"(?:^|, )([^\s=,\[]+)", signature) or [signature]
            place = reading.program + "-arg" * (not names[0].startswith(("-", "/")))
            labels = [_label(kind, f"{reading.program} {one}") for one in names]
            yield entries.heading(span, _id(f"cmdoption-{place}-{names[0]}"), labels, reading)
        elif kind in ROLES:
            labels = [_label(kind, signature)]
            yield entries.heading(span, _id(f"{kind}-{signature}"), labels, reading)
        else:
            yield entries.heading(span, NO_ANCHOR, [], reading)


def facts(options: Mapping[str, str], inner: Callable[[str], str]) -> list[str]:
    return [f"**{k.title()}:** {html.flat(inner(options[k]))}" for k in FACTS if options.get(k)]


def glossary(body: str, reading: Reading, inner: Callable[[str], str]) -> str:
    if MAY_HIDE.search(body := textwrap.dedent(body)):
        return inner(body)
    parts = []
    for term, meaning in TERM.findall(body):
        name = term.partition(" : ")[0].strip()
        anchor, label = _id(f"term-{name}"), _label("term", name)
        parts.append(entries.heading(html.flat(inner(name)), anchor, [label], reading))
        parts.append(inner(textwrap.dedent(meaning).strip("\n")))
    return "\n\n".join(parts)


def reference(role: str, target: str, words: str, reading: Reading) -> str:
    """An option is looked for in the program that is being described, and then outside it."""
    name = target.partition("=")[0]
    names = [f"{reading.program} {name}", name] if role == "option" else [target]
    return reading.stash(Link(" ".join(_label(role, one) for one in names), "object", words))


def _label(kind: str, name: str) -> str:
    name = name.lower() if kind == "term" else name
    return f"{kind}:{'-'.join(name.replace('`', '').split())}"


def _id(text: str) -> str:
    return re.sub(r"[^a-zA-Z\d._]+", "-", text).rstrip("-")
