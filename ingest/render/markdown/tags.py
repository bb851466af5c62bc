"""The syntax of tags: HTML, JSX, Hugo's shortcodes and Liquid or Jinja statements."""

import html
import re
from typing import Any

from ingest.render.markdown.script import Brackets
from ingest.render.text.placeholders import Expression, Tag

START = re.compile(r"<(/?)([A-Za-z][\w.-]*+)(?=[\s/>])|<(/?)(?=>)")
ATTRIBUTE = re.compile(
    r"""(?:\s|/\*(?:[^*]|\*(?!/)){0,2000}+\*/|(?<=\s)//[^\n]{0,2000}+\n)*+"""
    r"""(?:(?P<end>/?\s*>)|(?P<spread>(?=\{))|(?P<key>[A-Za-z_:@][\w:.@-]*+)"""
    r"""(?:\s*=\s*(?:"(?P<a>[^"]*+)"|'(?P<b>[^']*+)'|(?P<js>(?=\{))"""
    r"""|(?P<c>(?:[^\s"'<>`/]|/(?!>))++)))?)"""
)
QUOTED = r""""(?:[^"\\]|\\.){0,4000}+"|`[^`]{0,4000}+`"""
SHORTCODE = re.compile(
    rf"\{{\{{[<%]\s*+(/?)\s*+([\w./-]*\w)((?:{QUOTED}|[^{{}}]){{0,2000}}?)(/?)\s*[>%]\}}\}}"
)
STATEMENT = re.compile(
    r"(?i)\{%[-+]?\s*+(end|/)?([a-z][\w-]*+)((?:[^%{]|[%](?!\})|\{(?!%)){0,2000}?)(/?)[-+]?%\}"
)
ESCAPED = re.compile(r"(\{\{[<%])/\*((?:[^*{]|\*(?!/[>%]\}\})|\{(?!\{[<%]/\*))*+)\*/([>%]\}\})")
ARGUMENT = re.compile(rf"""(?:([\w-]+)\s*=\s*)?({QUOTED}|'[^'\n]*'|\S+)""")


def element(text: str, start: int, brackets: Brackets) -> Tag | None:
    if not (found := START.match(text, start)):
        return None
    attrs: dict[str, Any] = {}
    at = found.end()
    while part := ATTRIBUTE.match(text, at):
        at = part.end()
        if part["end"]:
            closes = bool(found[1] or found[3])
            return Tag(found[2] or "Fragment", attrs, text[start:at], closes, part["end"][0] == "/")
        if part["js"] is None and part["spread"] is None:
            value = next((v for v in part.group("a", "b", "c") if v is not None), None)
            attrs[part["key"].lower()] = True if value is None else html.unescape(value)
        elif end := brackets.end(at):
            attrs[(part["key"] or "").lower()] = Expression(text[at + 1 : end - 1])
            at = end
        else:
            break
    return None


def shortcode(text: str, start: int) -> Tag | None:
    """Positional arguments are named "0", "1" and so on."""
    if not (found := SHORTCODE.match(text, start) or STATEMENT.match(text, start)):
        return None
    attrs: dict[str, Any] = {}
    position = 0
    for key, value in ARGUMENT.findall(found[3]):
        if value[0] in "\"'`":
            value = value[1:-1].replace('\\"', '"')
        attrs[key.lower() or str(position)] = value
        position += not key
    return Tag("%" + found[2].lower(), attrs, found[0], bool(found[1]), bool(found[4]))


def unescaped(code: str) -> str:
    """Hugo shows {{</* x */>}} as {{< x >}}, also in code."""
    return ESCAPED.sub(r"\1\2\3", code)
