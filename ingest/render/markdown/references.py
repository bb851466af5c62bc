"""Reference links in included files, whose labels must not meet those of the page."""

import re

from ingest.render.reading.reading import Reading

DEFINITION = re.compile(
    r"""^ {0,3}\[(?!\^)([^][\n]++)\]: *+((?!#\s|#$|<>)(?:<[^<>\n]*+>|\S++)"""
    r"""(?: ++(?:"[^"\n]*+"|'[^'\n]*+'|\([^()\n]*+\)))?) *+$\n?""",
    re.MULTILINE,
)
USE = re.compile(r"(?<!\\)\[((?:[^][]|\[[^][]*+\]){1,999}+)\](?:\[([^][]*+)\]|(?![(:]))")


def inlined(text: str, reading: Reading) -> str:
    """An included file with its own references spelled out, and its definitions set aside."""
    if not (own := _defined(text)):
        return text
    reading.definitions = own | reading.definitions
    return _resolved(DEFINITION.sub("", text), own, reading)


def lent(text: str, reading: Reading) -> str:
    """The page may use a label that only an included file defines."""
    if not reading.definitions:
        return text
    own = _defined(text)
    others = {name: to for name, to in reading.definitions.items() if name not in own}
    return _resolved(text, others, reading)


def labels(text: str) -> set[str]:
    """All that it defines, also inside a list or a quote."""
    return set(map(label, re.findall(r"\[([^][\n]++)\]:", text)))


def _defined(text: str) -> dict[str, str]:
    return {label(name): target for name, target in reversed(DEFINITION.findall(text))}


def _resolved(text: str, targets: dict[str, str], reading: Reading) -> str:
    def spelled(use: re.Match[str]) -> str:
        words = USE.sub(spelled, use[1])  # a badge is an image in a link
        if not (target := targets.get(label(use[2] or use[1]))):
            return f"[{words}{use[0][len(use[1]) + 1 :]}"
        reading.spend(len(target))
        return f"[{words}]({target})"

    return USE.sub(spelled, text)


def label(written: str) -> str:
    return " ".join(written.casefold().split())
