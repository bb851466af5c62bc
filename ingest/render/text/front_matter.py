"""Front matter in YAML, TOML or JSON."""

import re
from dataclasses import dataclass, field

from ingest.access import markers
from ingest.access.markers import Meta
from ingest.values import INVISIBLE, Unreadable, items, lowered, parse, visible

BROKEN = "unreadable front matter"
# A licence comment above it must not defeat `draft: true`.
ABOVE = r"(?:[\s\ufeff]*+(?:<!--(?:[^-]|-(?!->))*+-->|\{/\*(?:[^*]|\*(?!/))*+\*/\}))*+"
OPENING = re.compile(
    ABOVE + r"\s{0,200}?^(---|\+\+\+)[ \t]*+(?:ya?ml|toml|json)?(?:(?<= )#.*)?\n", re.MULTILINE
)
FENCE = r"(?:[-+;*_=\u2010-\u2015\u2212] ?){2,}+\w*+|[\u2010-\u2015\u2212]"
"""Editors turn --- into one long dash."""
MISSHAPEN = re.compile(
    rf"{ABOVE}[\s\ufeff]*+((?:(?:{FENCE})"
    r'[^\S\n]*+\n\s*+|(?=\{\s*+"|[a-z_]++: ))(?:.++\n?)*+)'
)
"""What was probably meant as front matter, up to its first blank line."""
SYNTAXES = {"---": "yaml", "+++": "toml"}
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
WORDS = "|".join((*markers.KEYS, "headless", "search"))
MENTION = re.compile(
    r"(?im)\b(?:draft|hidden|unlisted|no[-_]?(?:index|search)|groups|published|headless)\b"
    r"|^(?:search|robots)\b"
)
"""In front matter that cannot be parsed, these raise doubt anywhere; other keys only as keys."""
SETTING = re.compile(
    rf"""(?im)(?:^|(?<=[{{,]))[^\S\n]*+["']?(?:{WORDS})["']?[ \t]*+(?:[:：=]|true\b|\[)"""
    r"(?<!search:)(?<!robots:)"
    rf"""|(?:^|(?<=[{{,]))[^\S\n]*+["']?(?:{"|".join(markers.FLAGS)})["' \t]*+[:=]["' \t]*+"""
    r"(?:true|yes)\b"
    rf"""|^[^\S\n]*+(?:{"|".join(markers.LABELS)}|group)[ \t]*+[:=][ \t"'[]*+"""
    rf"""(?:{"|".join(markers.CLOSED)})["'\] \t]*+$"""
)
OWN_KEY = re.compile(rf"""(?im)^["']?({WORDS})["']?[ \t]*:""")
UNFENCED = re.compile(ABOVE + r"\s*+((?:[\w-]++:.*+(?:\n|\Z)(?: {4}.*+\n)*+)++)")
"""MultiMarkdown's way, which MkDocs reads: lines of `Key: value` that open the file."""
NAMES = re.compile(r"(?m)^([\w-]++):[ \t]*+(\S++(?:(?<=,) *+\S++)*+)(?: +#.*)?[ \t]*$")
"""A value of one word, or a list of words. "Password: at least twelve letters" is prose."""
BLOCK = re.compile(r"(?m)^(---|\+\+\+)[ \t]*+\n(?=((?:(?!\1).*+\n){1,200}+)\1)")
EXAMPLE = re.compile(r"```|~~~|<(?:pre|code)\b|\{%-? *highlight|\{\{[<%]")
RAW = re.compile(r"\{%-? *(?:end)?raw *-?%\}")
PREAMBLE = re.compile(
    rf"""(?:{ABOVE}\s*+(?:import\s[^'"]{{0,2000}}+['"].*+|export .*+|<{{7}}.*+"""
    r"|\{%(?!-? *highlight)[^%]{0,2000}+%\}))++\s*+"
)
"""Statements that an editor or a script may put above front matter."""
TOP = 20_000
"""How far down a file misplaced front matter is looked for."""
SALVAGE = re.compile(r"""(?m)^(title|description|openapi)[ \t]*[:=][ \t]*["']?(.*[^"'\s])""")


@dataclass(frozen=True)
class FrontMatter:
    body: str
    meta: Meta = field(default_factory=dict)
    problem: str = ""
    unsafe: bool = False
    """It cannot be parsed, and may have been meant to hide the page."""


def split(text: str) -> FrontMatter:
    front = _opening(text[found.end() :] if (found := INVISIBLE.match(text)) else text)
    if not front.unsafe and _is_misplaced(front.body):
        return _broken("", front.body, "Its front matter is not at the very top", unsafe=True)
    return front


def doubted(problem: str) -> str:
    return f"{problem}. It may restrict the page, so the page is left out until that is fixed."


def _is_misplaced(body: str) -> bool:
    """Whether a restriction stands in a block further down, as under an import or in a conflict."""
    # JSON has no fences to tell it from an example, so it counts only above all prose.
    if (above := PREAMBLE.match(body, 0, TOP)) and body.startswith(("{", ";;;"), above.end()):
        front = _opening(body[above.end() :])
        if front.unsafe or markers.restricts(front.meta):
            return True
    if "---" not in body and "+++" not in body:
        return False
    top = EXAMPLE.split(RAW.sub("\n", visible(body[:TOP])) + "\n", maxsplit=1)[0]
    blocks = (found for found in BLOCK.finditer(top) if KEY.match(found[2]))
    fronts = (
        _parsed(found[2], SYNTAXES[found[1]], "") for found in blocks if SETTING.search(found[2])
    )
    return any(front.unsafe or markers.restricts(front.meta) for front in fronts)


def _unfenced(text: str) -> FrontMatter:
    """Only its markers are taken, and the lines stay, since they may as well be prose."""
    found = UNFENCED.match(text)
    meta = lowered(dict(NAMES.findall(found[1]))) if found else {}
    if found and re.search(r"(?i)\ngroups:[ \t]*\n(?! )", found[1]):
        meta["groups"] = ""
    stated = {key: meta[key] for key in markers.ALL_KEYS if key in meta}
    return joined(FrontMatter(text, stated), FrontMatter(text))


def _opening(text: str) -> FrontMatter:
    if found := JSON.match(text):
        return _parsed(found[0], "json", text[found.end() :])
    if not (opening := OPENING.match(text)):
        if (found := MISSHAPEN.match(text)) and SETTING.search(found[1]):
            return _broken("", text, "Its front matter does not stand between lines of ---", True)
        return _unfenced(text)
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
    front = _parsed(block, SYNTAXES[opening[1]], body)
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
    meta = dict(SALVAGE.findall(block))
    if unsafe or MENTION.search(block) or SETTING.search(block):
        return FrontMatter(body, meta, doubted(problem), unsafe=True)
    return FrontMatter(body, meta, f"{problem}.")
