"""The comments of each dialect and template language, and other text that is never shown."""

import re
from typing import NamedTuple

IN_SENTENCE = re.compile(r"(?:[\w,] |[(\"])\Z")
"""What stands before a mark that may be the subject of a sentence, rather than markup."""
LEADS_TO_MARK = re.compile(r"(?:\s(?:and|or|with|by|the|an?|so|write)|\A\s*(?:\.\.\.|…|,|/))\s*\Z")
"""What stands before the closing mark in "between <% and %>". No comment ends so."""
ARTICLE = re.compile(r"(?i)\b(?:an?|the|an[oy]\w*|each|every|this|that|your|its|own|inline) \Z")
AFTER_NAME = re.compile(r'[.,:)|*"]|\s++(?:tag|element|block|section|part|(?:and|or) <)')
WORDS_ALONE = re.compile(r'[\s.,:)|*"][^\n={]{0,2000}+(?<![;>])\n|\n(?=\n|\Z)')
"""The rest of a line, with no sign of code."""
PERCENT = re.compile(
    r"% (?!of |is )|%(?!\w++%|(?:time|timeit|pip|conda|matplotlib|run|load\w*|env|cd)\b)[^\W\d]{3}"
)
"""MyST's comment, and not a %VARIABLE%, a format such as %s, or one of Jupyter's magics."""


class Comment(NamedTuple):
    opening: str
    closing: str
    runs_on: bool = False
    """Whether one that starts a line and is never closed hides the rest of the file."""
    is_common_in_prose: bool = False
    """Whether a sentence is likely to name both marks."""


COMMENTS = {
    "html": Comment(r"<!--", r"--!?>", True),
    "jinja": Comment(r"\{#(?=-?\s|[^{}\n]{1,999}+(?<=#)\})", r"#\}"),
    "liquid": Comment(r"\{%-?\s*+#", r"%\}"),
    "php": Comment(r"<\?(?:(?i:php)|=|(?=\s))", r"\?>", True, True),
    "instruction": Comment(r"<\?[A-Za-z]", r"\?>"),
    "cdata": Comment(r"<!\[CDATA\[", r"\]\]>", True, True),
    "critic": Comment(r"\{>>", r"<<\}"),
    "obsidian": Comment(r"(?<!%)%%(?!%)", r"%%(?!\w)|(?<=[\w.!?])%%", True, True),
    "kramdown": Comment(r"\{::comment\}", r"\{:/(?:comment)?\}", True, True),
    "jsp": Comment(r"<%--", r"--%>", True, True),
    "erb": Comment(r"<%(?:#|-?(?=\s))", r"%>", True, True),
    "handlebars": Comment(r"\{\{~?!--", r"--~?\}\}", True, True),
    "mustache": Comment(r"\{\{~?!", r"\}\}", True, True),
    "line": Comment(r"\{(?=(?:\s*+//[^\n]*+)++\s*+\})", r"\n\s*+\}"),
    "js": Comment(
        r"\{(?:\s*+//[^\n]*+)*+\s*+/\*|\{\{-?\s*+/\*"
        r"|\{\{[<%]\s*+/\*(?=\s[^\n]{0,2000}?\*/\s*-?\}\}|\s*\n)",
        r"\*/(?:\s*+//[^\n]*+)*+\s*+-?\}\}?",
        True,
    ),
}
OPENING = re.compile("|".join(f"(?P<{name}>{each.opening})" for name, each in COMMENTS.items()))


def is_named(text: str, start: int, end: int) -> bool:
    """Whether a sentence only names the opening mark there, as in "add a <script> tag"."""
    is_noun = AFTER_NAME.match(text, end) or ARTICLE.search(text, max(start - 12, 0), start)
    return bool(is_noun and WORDS_ALONE.match(text, end))
