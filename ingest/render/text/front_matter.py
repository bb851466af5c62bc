"""Front matter in YAML, TOML or JSON."""

import re
from dataclasses import dataclass, field

from ingest.access import markers
from ingest.access.markers import Meta
from ingest.values import Unreadable, items, lowered, parse

BROKEN = "unreadable front matter"
# A licence comment above it must not defeat `draft: true`.
ABOVE = r"(?:[\s\ufeff]*+(?:<!--(?:[^-]|-(?!->))*+-->|\{/\*(?:[^*]|\*(?!/))*+\*/\}))*+"
OPENING = re.compile(
    ABOVE + r"\s{0,200}?^(---|\+\+\+)[ \t]*+(?:ya?ml|toml|json)?(?:(?<= )#.*)?\n", re.MULTILINE
)
MISSHAPEN = re.compile(
    ABOVE + r'[\s\ufeff]*+((?:[-+;–—]{2,}+\w*+[^\S\n]*+\n\s*+|(?=\{\s*+"|[a-z_]++: ))(?:.++\n?)*+)'
)
"""What was probably meant as front matter, up to its first blank line."""
CLOSING = {
    "---": re.compile(r"^(?:---+|\.\.\.)[ \t]*$", re.MULTILINE),
    "+++": re.compile(r"^\+\+\+[ \t]*$", re.MULTILINE),
}
JSON = re.compile(
    r'\{\n\s*+".*?\n\}[ \t]*$|\s*+\{\s*+"(?=[^\n]*?(?:title|description)")[^\n]*\}$',
    re.DOTALL | re.MULTILINE,
)
KEY = re.compile(
    r"""(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:["']?[\w.:-]+?["']?[ \t]*[:=](?!//)|[{[]\w*.?$)""", re.M
)
MENTION = re.compile(
    rf"(?i)\b(?:{markers.WORDS})\b(?<!search)(?<!robots)|^(?:search|robots)\b", re.M
)
SETTING = re.compile(
    rf"""(?im)(?:^|(?<=[{{,]))[^\S\n]*+["']?(?:{markers.WORDS})["']?[ \t]*+(?:[:：=]|true\b|\[)"""
    r"(?<!search:)(?<!robots:)"
)
OWN_KEY = re.compile(rf"""(?im)^["']?({markers.WORDS})["']?[ \t]*:""")
SALVAGE = re.compile(r"""^(title|description)[ \t]*[:=][ \t]*["']?(.*[^"'\s])""", re.MULTILINE)


@dataclass(frozen=True)
class FrontMatter:
    body: str
    meta: Meta = field(default_factory=dict)
    problem: str = ""
    unsafe: bool = False
    """It cannot be parsed, and may have been meant to hide the page."""


def split(text: str) -> FrontMatter:
    if found := JSON.match(text):
        return _parsed(found[0], "json", text[found.end() :])
    if not (opening := OPENING.match(text)):
        if (found := MISSHAPEN.match(text)) and SETTING.search(found[1]):
            return _broken("", text, "Its front matter does not stand between lines of ---", True)
        return FrontMatter(text)
    closing = CLOSING[opening[1]].search(text, opening.end())
    rest = text[opening.end() :]
    if closing:
        block, body = text[opening.end() : closing.start()], text[closing.end() :]
    else:
        block, _, body = rest.partition("\n\n")
    if not (KEY.match(block) or SETTING.search(block)):
        # Either empty, or a horizontal rule with prose under it.
        empty = closing and not re.search(r"(?m)^[^#\n]|\A\n#", block)
        return FrontMatter(body if empty else text)
    if re.match(r"\n+[A-Z]\w*: ", block) and not (
        SETTING.search(block) or "title" in block.lower()
    ):
        return FrontMatter(text)  # a rule, then a paragraph such as "Note: ..."
    if not closing:
        problem = f"Its front matter has no closing {opening[1]}"
        return _broken(block, body, problem, unsafe=bool(SETTING.search(rest)))
    block = "\n" + block  # so that an error names the line of the file
    front = _parsed(block, "toml" if opening[1] == "+++" else "yaml", body)
    is_prose = front.problem and not (front.meta or front.unsafe) and re.match(r"\n+[A-Z]", block)
    return FrontMatter(text) if is_prose else front


def joined(native: FrontMatter, front: FrontMatter) -> FrontMatter:
    """A format's own metadata, under that of the front matter above it."""
    if fault := markers.fault(native.meta):
        return _broken("", native.body, fault, unsafe=True)
    return FrontMatter(native.body, native.meta | front.meta, front.problem, front.unsafe)


def _parsed(block: str, syntax: str, body: str) -> FrontMatter:
    try:
        value = parse(block, syntax)
    except Unreadable as error:
        return _broken(block, body, f"Its front matter is n{str(error)[1:]}")
    if not isinstance(value, dict):
        return _broken(block, body, "Its front matter is not a set of keys and values")
    meta: Meta = {}
    for merged in (*reversed(items(value.get("<<"))), value):
        meta |= lowered(merged)
    keys = [key.lower() for key in OWN_KEY.findall(block)]
    if fault := markers.fault(meta) or (len(set(keys)) < len(keys) and "It repeats a key"):
        return _broken(block, body, fault)
    if "head" in meta and re.search(r"\bcontent\W{1,5}[\w, ]{0,40}noindex", block):
        meta["noindex"] = True  # a list of <meta> tags
    return FrontMatter(body, meta)


def _broken(block: str, body: str, problem: str, unsafe: bool = False) -> FrontMatter:
    if unsafe or MENTION.search(block):
        fix = "It may restrict the page, so the page is left out until that is fixed."
        return FrontMatter(body, {}, f"{problem}. {fix}", unsafe=True)
    return FrontMatter(body, dict(SALVAGE.findall(block)), f"{problem}.")
