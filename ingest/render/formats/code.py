"""Source code, unchanged. Its definitions are its headings, so chunks start at them."""

import posixpath
import re

from ingest.render.reading.reading import Reading
from ingest.render.reading.unlinked import UnlinkedPage
from ingest.values import decode
from store.page import Heading

EXTENSIONS = (
    "bash c cc cjs cpp cs css dart ex exs go graphql h hpp hs java jl js jsx kt lua m mjs php pl "
    "proto ps1 py pyi r rb rs scala sh sql svelte swift tf toml ts tsx vue zig"
)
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


def read(reading: Reading) -> list[UnlinkedPage]:
    return [unchanged(reading)]


def unchanged(reading: Reading, definitions: bool = True) -> UnlinkedPage:
    decode(reading.data)  # only to refuse what is not UTF-8: code keeps its line ends
    text = reading.data.decode("utf-8-sig").replace("\0", "\ufffd")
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
