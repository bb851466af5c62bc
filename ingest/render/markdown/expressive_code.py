"""What Expressive Code, which draws Starlight's code blocks, takes out of their text."""

import re

from ingest.render.text.placeholders import changed_lines
from ingest.values import word_set

FAMILIES = tuple(
    map(
        word_set,
        (
            "astro cjs htm html js jsx mjs svelte ts tsx typescript vb vue",
            "bash bat cmd console fish nu powershell ps1 psd1 psm1 sh shell zsh",
            "csv env ini json toml xml yaml yml",
            "css less sass scss styl stylus xsl",
            "markdown md mdx",
        ),
    )
)
"""A file's extension must be of the same family as the block's language."""
FILE_COMMENT = re.compile(r"\s*+(?://|#|<!--|/\*)\s*+([\w./~%[\]+\\-]++)\s*+(?:-->|\*/)?\s*+")
PATH = re.compile(r"(?:[/\\~]|\.[/\\]).+|(?:.*/)?\.\w[^/]*|(?=.*[a-z])[^A-Z]*/[^A-Z]*")
PATCH = re.compile(r"[*+-]{3}\s|@@\s")
MARGIN = re.compile(r"([+-](?![+-]))?\s*+")
LANGUAGE = re.compile(r"""\blang=["']?([\w#+-]+)["']?""")
SIGNS = {"+": "++", "-": "--"}


def shown(info: str, body: str) -> tuple[str, str]:
    """A file's name in a comment becomes the title, and a diff's signs become colours."""
    language, _, options = info.strip().partition(" ")
    lines = body.removesuffix("\n").split("\n")
    signs: list[str | None] = [None] * len(lines)
    # A plain diff keeps its signs, as they say the same as its colours.
    if (stated := LANGUAGE.search(options)) and language == "diff":
        if any(map(PATCH.match, lines[:4])):
            return info, body
        language, options = stated[1], LANGUAGE.sub("", options)
        signs, lines = _without_signs(lines)
    is_untitled = not re.search(r"""\btitle=|\bframe=["']?none""", options)
    for at, line in enumerate(lines[: 4 * is_untitled]):
        if (found := FILE_COMMENT.fullmatch(line[:300])) and _names_a_file(found[1], language):
            options += f' title="{found[1]}"'
            is_all_front_matter = at and lines[at - 1 : at + 2 : 2] == ["---", "---"]
            start, end = (at - 1, at + 2) if is_all_front_matter else (at, at + 1)
            end += end < len(lines) and not lines[end].strip()
            del lines[start:end], signs[start:end]
            break
    else:
        if not stated:
            return info, body
    info = " ".join([language or "text", *options.split()]) + changed_lines(signs)
    return info, "".join(f"{line}\n" for line in lines)


def _without_signs(lines: list[str]) -> tuple[list[str | None], list[str]]:
    margins = [found for line in lines if (found := MARGIN.match(line))]
    shared = min((each.end() for each in margins if each.string[each.end() :]), default=0)
    signs = [SIGNS.get(each[1]) for each in margins]
    return signs, [line[shared or bool(sign) :] for line, sign in zip(lines, signs, strict=True)]


def _names_a_file(name: str, language: str) -> bool:
    _, dot, extension = name.rpartition(".")
    families = [family for family in FAMILIES if language in family]
    return bool(PATH.fullmatch(name) or (dot and all(extension in each for each in families)))
