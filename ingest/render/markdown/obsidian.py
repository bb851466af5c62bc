"""Obsidian's comments. Its `%%` also escapes a percent sign and starts Jupyter's magics.

In a vault every mark outside code counts. Elsewhere one that reads as prose opens no comment.
"""

import re
from collections.abc import Callable

from ingest.files import extension
from ingest.render.markdown import comments
from ingest.render.reading.reading import Reading

MARK = re.compile(r"%{2,}+")
CLOSING = r"%{2,}+(?!\w)|(?<=[\w.!?])%{2,}+"
"""A mark between a space and a word opens something."""
MAGIC = re.compile(
    r"(?:time|timeit|bash|sh|capture|writefile|sql|html|javascript|js|latex|markdown|python\d?"
    r"|script|prun|cython|[A-Za-z])(?![\w'%-])(?<!%[AIa])|\w++ (?:cell )?magic|\w in \(|~"
)
"""A magic's name, or a batch file's variable."""
AFTER_VALUE = re.compile(r"""(?:\d|(?<!%)%[-+.\d]*[a-z]|\s["'\u201c\u2018])\Z""")
UNSURE = "Text between %% and %% is left out as a comment. If it is none, put it in backticks."

Find = Callable[[str, int], re.Match[str] | None]


def comment_end(text: str, at: int, alone: bool, find: Find, reading: Reading) -> int | None:
    """Where the comment that opens at `at` ends. None if the mark is text."""
    start = MARK.match(text, at).end()  # type: ignore[union-attr]
    is_vault, is_spaced = reading.catalog.files.is_vault, text[start].isspace()
    closing = find(MARK.pattern if is_spaced or is_vault else CLOSING, start)
    blank = find("\n\n", at)
    is_near = bool(closing and not (blank and blank.start() < closing.start()))
    if not is_near and start - at > 3 and not (is_vault and (start - at) % 4 > 1):
        return None  # The marks in a row close each other, or draw a line.
    if closing and not is_near and text.count("`", closing.start() - 1, closing.end() + 1) == 2:
        closing = None  # That one is an example.
    if not is_vault:
        if closing and is_near:
            # In "100%% sure %% note %%" the first is the odd one out.
            rest = text[closing.end() : closing.end() + 2000].partition("\n\n")[0]
            is_sign = _follows_value(text, at) and (
                _follows_value(text, closing.start()) or len(MARK.findall(rest)) % 2
            )
            if is_sign or _names_both(text, at, text[start : closing.start()]):
                return None
        elif _is_prose(text, at, start):
            return None
        elif reading.site.generator or extension(reading.current) == "ipynb":
            # Such a site shows the mark, so only the shape of a block is taken for a comment.
            ends_line = bool(closing and text[closing.end()] == "\n")
            if not (ends_line or text[start] == "\n" or (alone and (closing or is_spaced))):
                return None
        if closing and not (alone or (is_near and is_spaced)) and UNSURE not in reading.problems:
            reading.problems.append(UNSURE)
    if not closing:
        reading.never_closed("A %% comment")
    return closing.end() if closing else len(text) - 1


def _is_prose(text: str, at: int, start: int) -> bool:
    is_named = comments.is_subject(text, at, start)
    return bool(is_named or _follows_value(text, at) or MAGIC.match(text, start))


def _follows_value(text: str, at: int) -> bool:
    """As in 100%%, %d%% and "%%"."""
    return bool(AFTER_VALUE.search(text, max(at - 12, 0), at))


def _names_both(text: str, at: int, inside: str) -> bool:
    in_sentence = comments.IN_SENTENCE.search(text, max(at - 3, 0), at)
    return bool(in_sentence and len(inside) < 200 and comments.LEADS_TO_MARK.search(inside))
