"""As much JavaScript as MDX needs: where a statement ends, and what a literal is worth.

Nothing is run. An expression is a literal or the name of one; all else has no value.
"""

import re
from collections.abc import Mapping
from typing import Any

from ingest.render.text.placeholders import Expression
from ingest.values import Unreadable, parse

STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`)"""
NAME = r"[A-Za-z_$][\w$]*+(?:\??\.[\w$]++)*+"
# An apostrophe after a letter, and "//" after a colon, are text inside JSX.
TOKEN = re.compile(
    rf"(?<!\w){STRING}|(?<![:\w])//.*|/\*(?:[^*]|\*(?!/)){{0,5000}}+\*/|[][(){{}}]|\n\n"
)
IMPORT = re.compile(
    r"""import\s+(?:([\w$]+|\*\s+as\s+[\w$]+)?[\s,]*(?:\{([\w$\s,]*)\})?\s*from\s*)?"""
    r"""["']([^"'\n]+)["'](?:[ \t]*with[ \t]*\{.*\})?[ \t]*;?[ \t]*(?://.*)?(?=\n|\Z)"""
)
EXPORT = re.compile(
    r"export\s+(?:(?:const|let|var)\s+(?:[\w$]+\s*=|[{[])|(?:async\s+)?function\b[\w$*\s]*\("
    r"|default\s+(?:function|class|[\w$]*\s*(?:[({;]|=>|\n))|class\s+\w+[\w\s.]*\{|\{|\*\s)"
)
NOT_YAML = re.compile(rf"({STRING})|(:)(?!//)|(?<![:\w])//.*|/\*(?:[^*]|\*(?!/)){{0,5000}}+\*/")
"""Outside strings: comments, and a colon, which YAML wants a space after."""
CONSTANT = re.compile(r"(?:\A|\n)export\s+(?:const|let|var)\s+([\w$]+)\s*=\s*")


class Brackets:
    """Finds closing brackets in one text, in time linear in the text however many are asked."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.ends: dict[int, int | None] = {}

    def end(self, start: int) -> int | None:
        """The position after the bracket that closes the one at `start`."""
        if start not in self.ends:
            opened = []
            for token in TOKEN.finditer(self.text, start):
                if token[0] in "([{":
                    opened.append(token.start())
                    self.ends[token.start()] = None
                elif token[0] in ")]}":
                    # Prose inside JSX may have a lone ")", as in "1) Install".
                    if self.text[opened[-1]] + token[0] in ("()", "[]", "{}"):
                        self.ends[opened.pop()] = token.end()
                    if not opened:
                        break
        return self.ends.get(start)

    def statement(self, start: int) -> int:
        """The end of an export: the first blank line outside brackets."""
        while token := TOKEN.search(self.text, start):
            if token[0] == "\n\n":
                return token.start()
            start = (token[0] in "([{" and self.end(token.start())) or token.end()
        return len(self.text)


def constants(statements: str) -> dict[str, Any]:
    _, *parts = CONSTANT.split(statements)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {name: literal(source.strip().rstrip(";")) for name, source in pairs}


def literal(source: str) -> Any:
    if re.fullmatch(STRING, source):
        escapes = {"n": "\n", "t": "\t"}
        return re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[1]), source[1:-1])
    if re.fullmatch(r"-?[\d.]+|true|false", source):
        return source
    if source.startswith("<") and "hidden" not in source:
        return " ".join(re.sub(r"<[^<>]*+>", "", source).partition("{")[0].split()) or None
    if source.startswith(("[", "{")) and "=>" not in source:
        # Object and array literals are YAML's flow style, near enough.
        flow = NOT_YAML.sub(lambda found: found[1] or f"{found[2] or ''} ", source)
        try:
            return parse(flow, "yaml")
        except Unreadable:
            return None
    return None


def evaluate(value: Any, names: Mapping[str, Any]) -> Any:
    if not isinstance(value, Expression):
        return value
    source = value.source.strip()
    if source in ("true", "false") or not re.fullmatch(NAME, source):
        return literal(source)
    found: Any = names
    for key in source.replace("?", "").split("."):
        found = found.get(key) if isinstance(found, Mapping) else None
    return found
