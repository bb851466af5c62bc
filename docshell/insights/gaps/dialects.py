"""The owner's answer as paragraphs of a source file. Only `backticks` are markup in it."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal

from agent.grounding.words import is_function_word
from store.errors import DocshellError

Dialect = Literal["markdown", "mdx", "rst"]

MAX_ANSWER = 2000
CODE = re.compile(r"(?<!`)(`+)(?!`) ?([^`\s](?:.*?[^`\s])?) ?\1(?!`)")
URL = re.compile(r"(https?://[\w./:?=&#%+@~-]*[A-Za-z\d/=])(?=[.,;:!?)]*(?:\s|$))", re.ASCII)
TEMPLATE = re.compile(r"\{[{%#]")
"""Hugo, Jekyll, mdBook, VitePress and Jinja act on these even inside code."""
MARKDOWN = re.compile(
    r"[\\`*\[\]<{|~$^]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<!\d):(?=[\w+-]+[:\[{])"
    r"|([=+])(?=\1.*\1\1)"
)
RST = re.compile(r"[\\`*|]|_(?![^\W_])|(?<=:):$|(?<=\{)[{%#]")
AFTER_CODE = re.compile(r"[.,;:!?)]*(?: |$)")
UNBREAKABLE = "\0"
"""Stands for a space inside code while the paragraph is wrapped."""
YES_OR_NO = re.compile(r"(?i)(?:yes|no|yep|nope|not|it|that|they)\b|不|是的|可以|はい|いいえ")


def paragraphs_of(answer: str) -> list[str]:
    """The answer with its spacing tidied, as sentences. Raises DocshellError if it cannot be."""
    if len(answer) > MAX_ANSWER:
        raise DocshellError(f"The answer is over {MAX_ANSWER:,} characters. Write a line or two.")
    if re.search(r"(?m)^\s*(?:```|~~~)\w*\s*$", answer):
        raise DocshellError("The answer has a block of code. Put code in a line, in `backticks`.")
    kept = (c for c in answer if c.isspace() or unicodedata.category(c) not in ("Cc", "Cs"))
    parts = re.split(r"\n\s*\n", re.sub("[\ufeff\u202a-\u202e\u2066-\u2069]", "", "".join(kept)))
    paragraphs = [_sentence(" ".join(part.split())) for part in parts if part.strip()]
    if not paragraphs or not all(re.search(r"[^\W_]", text) for text in paragraphs):
        raise DocshellError("Type the answer, with words in each paragraph.")
    return paragraphs


def leans_on_question(paragraphs: list[str]) -> bool:
    return bool(YES_OR_NO.match(paragraphs[0])) or len("".join(paragraphs).encode()) < 20


def written(paragraph: str, dialect: Dialect, width: int) -> list[str]:
    """The paragraph's lines. A `width` of 0 gives one."""
    text = _rst(paragraph) if dialect == "rst" else _markdown(paragraph, dialect)
    lines = [""]
    # A line that starts with a letter starts no list, heading or directive.
    for word in re.split(r" (?=[A-Za-z])(?!import|export|\w[.)])", text):
        if width and re.search(r"[^\W_]", lines[-1]) and len(lines[-1]) + len(word) >= width:
            lines.append(word)
        else:
            lines[-1] += " " * bool(lines[-1]) + word
    return [line.replace(UNBREAKABLE, " ") for line in lines]


def _sentence(text: str) -> str:
    """A capital and a full stop, where they cannot be taken for part of a name or a command."""
    words = text.split(" ")
    if words[0].islower() and is_function_word(words[0]):
        text = text[0].upper() + text[1:]
    ends_in_prose = re.search(r"(?: [A-Za-z]+|`)$", text) and not re.search(r" -\w| --", text)
    return text + "." if ends_in_prose and text[0].isupper() else text


def _pieces(paragraph: str) -> Iterator[tuple[str, str]]:
    """Each with its kind: "text", "code" or "url"."""
    for n, part in enumerate(CODE.split(paragraph)):
        if n % 3 == 2:
            yield "code", part
        elif n % 3 == 0:
            yield from (("url" if m % 2 else "text", one) for m, one in enumerate(URL.split(part)))


def _markdown(paragraph: str, dialect: Dialect) -> str:
    text = ""
    paired = {mark for mark in "~$^" if paragraph.count(mark) > 1}
    for kind, piece in _pieces(paragraph):
        if kind == "text":
            text += _escaped(piece, dialect, paired)
        elif kind == "url":
            text += piece if dialect == "mdx" else f"<{piece}>"
        elif dialect == "markdown" and TEMPLATE.search(piece):
            text += f"<code>{_escaped(piece, dialect, paired)}</code>".replace(" ", UNBREAKABLE)
        else:
            ticks = "`" * (1 + max(map(len, re.findall("`+", piece)), default=0))
            text += ticks + piece.replace(" ", UNBREAKABLE) + ticks
    if re.match(r"[#>+-]", text):
        return "\\" + text
    if re.match(r"[:!?%=~/]|\(.*\)=$", text) or (
        dialect == "mdx" and re.match("(im|ex)port", text)
    ):
        return f"&#{ord(text[0])};{text[1:]}"
    return re.sub(r"^(\d+)(?=[.)](?: |$))", r"\1\\", text)


def _escaped(text: str, dialect: Dialect, paired: set[str]) -> str:
    """Dialects differ in what a backslash escapes, and a template engine heeds none."""
    backslashed = "\\`*[]_" + "<{" * (dialect == "mdx")
    names = {"<": "&lt;", "&": "&amp;"}

    def escape(found: re.Match[str]) -> str:
        mark = found[0]
        if mark in "~$^" and mark not in paired:
            return mark
        return "\\" + mark if mark in backslashed else names.get(mark, f"&#{ord(mark)};")

    return MARKDOWN.sub(escape, text)


def _rst(paragraph: str) -> str:
    text, after_code = "", False
    for kind, piece in _pieces(paragraph):
        if kind == "code":
            # Inline markup counts only between spaces or punctuation. An escaped space vanishes.
            text += f"\\{UNBREAKABLE}" * bool(text and text[-1] not in " (")
            is_plain = "`" not in piece and not TEMPLATE.search(piece)
            code = f"``{piece}``" if is_plain else ":literal:`" + RST.sub(r"\\\g<0>", piece) + "`"
            text += code.replace(" ", UNBREAKABLE)
        elif piece:
            text += f"\\{UNBREAKABLE}" * (after_code and not AFTER_CODE.match(piece))
            text += piece if kind == "url" else RST.sub(r"\\\g<0>", piece)
        after_code = kind == "code" or (after_code and not piece)
    starts_block = re.match(
        r"""(?!:literal:`)[^\w\\`"']|(?:\d+|[A-Za-z]|[ivxlcdmIVXLCDM]+)[.)](?: |$)""", text
    )
    return "\\" + text if starts_block else text
