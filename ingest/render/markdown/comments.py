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
BEFORE_MARK = re.compile(
    r"(?i)(?:\b(?:use|write|written|type|with|as|by|the|an?|doubled?|literal|and|or)|,) \Z"
)
AFTER_MARK = re.compile(
    r"[.,;:)](?!\S)| (?:to|for|in|if|is|as|instead|and|or|operator|sign|prints|means|gives)\b"
)
LABEL = re.compile(r"(?<![\w*])\*\*(?!\s)[^*\n]{1,60}+(?<!\s)\*\*")
"""A few words in bold, such as a button's name or what to type."""
ONLY_A_COMMENT = re.compile(r"(?:<!--|<%[-_]?#|<%--|\{\{~?!--|\{::|<!\[)")
"""The opening marks that prose and code have no other use for."""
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
    "cdata": Comment(r"<!\[(?i:CDATA)\[", r"\]\]>", True, True),
    "critic": Comment(r"\{>>", r"<<\}"),
    "kramdown": Comment(
        r"\{::(?i:comment)\b[^{}\n/]{0,99}\}", r"\{:/(?i:comment)? *\}", True, True
    ),
    "jsp": Comment(r"<%--", r"--%>", True, True),
    "erb": Comment(r"<%[-_]?(?:#|(?=\s))", r"%>", True, True),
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


def in_sentence(text: str, start: int) -> bool:
    return bool(IN_SENTENCE.search(text, max(start - 3, 0), start))


def is_named(text: str, start: int, end: int) -> bool:
    """Whether a sentence only names the opening mark there, as in "add a <script> tag"."""
    is_noun = AFTER_NAME.match(text, end) or ARTICLE.search(text, max(start - 12, 0), start)
    return bool(is_noun and WORDS_ALONE.match(text, end)) or _is_in_label(text, start, end)


def is_subject(text: str, start: int, end: int) -> bool:
    """Whether the words on both sides are about the mark there, as in "use %% to print"."""
    before = BEFORE_MARK.search(text, max(start - 12, 0), start)
    return bool(before and AFTER_MARK.match(text, end)) or _is_in_label(text, start, end)


def _is_in_label(text: str, start: int, end: int) -> bool:
    """Whoever closes the bold after the mark did not mean the mark to hide what follows."""
    labels = LABEL.finditer(text, max(start - 64, 0), end + 64)
    return any(label.start() < start and end < label.end() for label in labels)


def runs_on_in_a_line(text: str, opening: re.Match[str]) -> bool:
    """Whether a mark that stands after other text, and is never closed, hides the rest."""
    start, end = opening.span()
    if opening.lastgroup == "php":
        return not WORDS_ALONE.match(text, end)
    is_prose = is_named(text, start, end) or is_subject(text, start, end)
    return bool(ONLY_A_COMMENT.match(text, start)) and not is_prose
