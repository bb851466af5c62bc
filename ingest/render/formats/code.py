"""Source code, unchanged. Its definitions are its headings, so chunks start at them."""

import posixpath
import re

from ingest.render.data import decode
from ingest.render.finish import UnlinkedPage
from ingest.render.reading import Reading
from store.page import Heading

MODIFIERS = (
    r"(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract"
    r"|async|unsafe|override|open|data|sealed) +){0,5}+"
)
DEFINITION = re.compile(
    rf"( {{0,4}}|\t){MODIFIERS}(?:"
    r"(?:def|class|func|function\*?|fn|fun|struct|enum|interface|trait|impl|module|message|service)"
    r" +(?:\([^()]*\) *)?([\w.]+)"
    r"|(?<![ \t])(?:type +(\w+))"
    r"|(?:const|let) +(\w+) *= *(?:async *)?(?:\([^()]*\)[^=]*|\w+ *)=>"
    r"|(?!(?:if|for|while|switch|return|else|catch|new|with)\b)"
    r"(?:[\w<>\[\],:*&]+ +){1,3}\**([\w:]+)\([^;]*\{$)"
)
PREAMBLE = ("@", "#", "//", "/*", "*", "--")


def read(data: bytes, reading: Reading) -> list[UnlinkedPage]:
    return [unchanged(data, reading)]


def unchanged(data: bytes, reading: Reading, definitions: bool = True) -> UnlinkedPage:
    decode(data)
    text = data.decode("utf-8-sig").replace("\0", "\ufffd")
    lines = text.split("\n")
    headings = []
    for index, line in enumerate(lines if definitions else ()):
        if found := DEFINITION.match(line[:300].rstrip()):
            start = index
            while start and lines[start - 1].lstrip().startswith(PREAMBLE):
                start -= 1
            name = next(filter(None, found.groups()[1:]))
            headings.append(Heading(start + 1, 3 if found[1] else 2, name, name))
    return UnlinkedPage(
        posixpath.basename(reading.name), text, headings=tuple(headings), is_prose=False
    )
