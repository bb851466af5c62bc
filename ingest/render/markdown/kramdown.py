"""The marks in kramdown that add text: `{:toc}`, and the class of a callout."""

import re

from ingest.render.markdown.elements import admonition, framed, labelled
from ingest.render.text.placeholders import Stash

CONTENTS = re.compile(r"\n(?:[-*+]|1\.) .*\n *\{: *toc *\}(?=\n)")
OPTIONS = re.compile(r"\n\{::options [^{}\n]*+\}(?=\n)")
LEVELS = re.compile(r"""\{::options [^{}\n]*?toc_levels=["']([1-6])\.\.([1-6])""")
HEADING = re.compile(r"\n(#{1,6}) ++(.++)(?!\n\{:[^{}\n]*\.no_toc)")
NO_WORDS = re.compile(r"\{[:#][^{}]*+\}|\[(?=[^][]*+\]\()|\]\([^()]*+\)")
KIND = r"\{: *+\.(note|tip|important|warning|caution|danger)(?:-title)? *+\}"
BLOCK = r"((?:\n(?!\{:|#).++){1,200}+)"
CALLOUT = re.compile(rf"(?<=\n)(?:\n{KIND}{BLOCK}|{BLOCK}\n{KIND})")
"""The class stands above its block or under it."""


def with_callouts(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        label = admonition(kind := found[1] or found[4])
        return "\n" + framed(kind, labelled(label, (found[2] or found[3])[1:]))

    return CALLOUT.sub(replace, text)


def with_contents(text: str, stash: Stash) -> str:
    """Only the first is filled, as in kramdown."""
    if found := CONTENTS.search(text):
        first, last = map(int, [*LEVELS.findall(text), (1, 6)][-2:][0])
        lines: list[str] = []
        levels: list[int] = []
        for marks, words in HEADING.findall(text):
            if first <= len(marks) <= last:
                levels = [*(level for level in levels if level < len(marks)), len(marks)]
                entry = stash(NO_WORDS.sub("", stash.words(words)).strip())
                lines.append(f"\n{'  ' * (len(levels) - 1)}- {entry}")
        text = f"{text[: found.start()]}\n{''.join(lines)}\n{CONTENTS.sub('', text[found.end() :])}"
    return OPTIONS.sub("", text)
