"""kramdown's `{:toc}`, which turns the list above it into the page's table of contents."""

import re

from ingest.render.text.placeholders import Stash

CONTENTS = re.compile(r"\n(?:[-*+]|1\.) .*\n *\{: *toc *\}(?=\n)")
OPTIONS = re.compile(r"\n\{::options [^{}\n]*+\}(?=\n)")
LEVELS = re.compile(r"""\{::options [^{}\n]*?toc_levels=["']([1-6])\.\.([1-6])""")
HEADING = re.compile(r"\n(#{1,6}) ++(.++)(?!\n\{:[^{}\n]*\.no_toc)")
NO_WORDS = re.compile(r"\{[:#][^{}]*+\}|\[(?=[^][]*+\]\()|\]\([^()]*+\)")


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
