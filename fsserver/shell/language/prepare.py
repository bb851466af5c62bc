"""Steers a script around bashkit's faults."""

import re
from collections.abc import Collection

from fsserver.shell import globs

OURS = "docshell"
"""The builtin that runs its arguments as one of our commands."""
GUARDED = {"awk", "gawk", "mawk", "nawk"}
"""bashkit cuts their output, and says so only on stderr. Run by us, that ends the call."""
QUOTED = re.compile(r"""\\.|'[^']*+'|"(?:\\.|[^"\\])*+"|\$\{[^{}]*+\}""", re.S)


def prepare(script: str, commands: Collection[str]) -> str:
    # bashkit drops the tail of a large product of braces without a word.
    for word in re.split(r"[\s;|&()<>]+", QUOTED.sub("_", script)):
        globs.braces(word)
    # In a loop that reads a pipe, a command named like a filter swallows the loop's input.
    # A function of that name does not. They share a line with the script, to keep its numbering.
    words = dict.fromkeys(re.findall(r"(?:/usr)?/bin/[\w-]+|[\w-]+", script))
    functions = [
        f'{word}() {{ {OURS} {word} "$@"; }}; '
        for word in words
        if word in commands or word in GUARDED or word[0] == "/"
    ]
    return "".join(functions) + script
