"""Front matter, and what it says about who may see a page."""

import re
from dataclasses import dataclass, field
from typing import Any

from ingest.render.data import Unreadable, falsy, items, line, lowered, parse, table, truthy

Meta = dict[str, Any]

MARKERS = ("draft", "hidden", "unlisted", "noindex")
BROKEN = "unreadable front matter"
# A licence comment above it must not defeat `draft: true`.
OPENING = re.compile(
    r"(?:\s*+<!--(?:[^-]|-(?!->))*+-->)?\s{0,200}?^(---|\+\+\+)[ \t]*(?:ya?ml|toml)?\n",
    re.MULTILINE,
)
CLOSING = {
    "---": re.compile(r"^(?:---+|\.\.\.)[ \t]*$", re.MULTILINE),
    "+++": re.compile(r"^\+\+\+[ \t]*$", re.MULTILINE),
}
JSON = re.compile(r'\{\n\s*".*?\n\}[ \t]*$', re.DOTALL | re.MULTILINE)
KEY = re.compile(
    r"""(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:["']?[\w.:-]+?["']?[ \t]*[:=](?!//)|[{[]\w*.?$)""", re.M
)
MENTION = re.compile(rf"(?i)\b(?:{'|'.join(MARKERS)}|groups|published|headless)\b")
SETTING = re.compile(rf"""(?im)^[ \t{{]*["']?{MENTION.pattern[4:]}["']?[ \t]*(?:[:=]|true\b|\[)""")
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
    return _parsed(block, "toml" if opening[1] == "+++" else "yaml", body)


def fields(text: str) -> FrontMatter:
    """reStructuredText's front matter: the field list that opens a file."""
    if not (found := re.match(r"\s*+(?::[\w -]+:(?: .*)?(?:\n|\Z)(?: .*\n)*)+", text)):
        return FrontMatter(text)
    pairs = re.findall(r"(?m)^:([\w -]+):(.*(?:\n .*)*)", found[0])
    meta = {key.lower(): value.strip() or "true" for key, value in pairs}
    meta.setdefault("noindex", meta.get("nosearch") or meta.get("no-search"))
    return FrontMatter(text[found.end() :], meta)


def _parsed(block: str, syntax: str, body: str) -> FrontMatter:
    try:
        value = parse(block, syntax)
    except Unreadable as error:
        return _broken(block, body, f"Its front matter is n{str(error)[1:]}")
    if not isinstance(value, dict):
        return _broken(block, body, "Its front matter is not a set of keys and values")
    meta = lowered(table(value, "<<")) | lowered(value)
    if not all(map(line, items(meta.get("groups")))):
        return _broken(block, body, "Its `groups` is not a list of names")
    for marker in MARKERS:
        said = meta.get(marker)
        if not (truthy(said) or falsy(said) or said in (None, "", "null", "~")):
            return _broken(block, body, f"Its `{marker}` is neither true nor false")
    return FrontMatter(body, meta)


def _broken(block: str, body: str, problem: str, unsafe: bool = False) -> FrontMatter:
    if unsafe or MENTION.search(block):
        fix = "It may restrict the page, so the page is left out until that is fixed."
        return FrontMatter(body, {}, f"{problem}. {fix}", unsafe=True)
    return FrontMatter(body, dict(SALVAGE.findall(block)), f"{problem}.")


def hidden(meta: Meta) -> str:
    """Why the page is left out, if it is."""
    for marker in MARKERS:
        if truthy(meta.get(marker)):
            return marker
    if falsy(meta.get("published")):
        return "draft"
    robots = " ".join(map(line, items(meta.get("robots")))).lower()
    return "noindex" if "noindex" in robots or truthy(table(meta, "search").get("exclude")) else ""


def groups(meta: Meta) -> tuple[str, ...]:
    names = {name.strip() for value in items(meta.get("groups")) for name in line(value).split(",")}
    return tuple(sorted(names - {"", "null", "~"}))
