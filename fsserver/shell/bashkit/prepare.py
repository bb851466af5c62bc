"""Steers a script around bashkit's faults."""

import re
from collections.abc import Collection

from fsserver.shell.core import globs

OURS = "docshell"
"""The builtin that runs its arguments as one of our commands."""
WATCHED = {"awk", "gawk", "mawk", "nawk", "sh", "bash"}
"""bashkit's, but started by us: awk cuts its output with only a word on stderr, and a nested
shell needs preparing too."""
SEPARATE = re.compile(r"(?<!\S)(?:-[nEru]*s[nErue]*|--separate)(?!\S)")
"""sed's -s, under which bashkit joins a last line without a newline to the next file's first."""
QUOTED = re.compile(r"""\\.|'[^']*+'|"(?:\\.|[^"\\])*+"|\$\{[^{}]*+\}""", re.S)
BRACED = re.compile(
    r"""((['"])\{\w++\}\2)(?=[ \t]*+[<>])|\[\[ .{0,200}? \]\]|""" + QUOTED.pattern, re.S
)
WORD = re.compile(r"(?:/usr)?/bin/[\w-]+|[\w-]+")
EXPORT = re.compile(r"\bexport -f ([\w -]+)")
FUNCTIONS = "BASH_FUNCTIONS"
DEFINED = re.compile(r"\bfunction +([\w-]+)|(?<![\w-])([\w-]++) *\(\)")


def prepare(script: str, commands: Collection[str], nested: bool = False) -> str:
    """The script, after one line of our own."""
    # bashkit drops the tail of a large product of braces without a word.
    for word in re.split(r"[\s;|&()<>]+", QUOTED.sub("_", script)):
        globs.braces(word)
    # It also guesses from a name such as grep or cat how a command treats its input, which then
    # goes missing in a pipe, or is used up in a loop. An alias hides the name.
    defined = {first or second for first, second in DEFINED.findall(script)}
    # A nested shell runs in another process, so exported functions travel in a variable.
    script = EXPORT.sub(rf'export {FUNCTIONS}="${{{FUNCTIONS}-}}$(declare -f \1);"', script)
    words = [word for word in dict.fromkeys(WORD.findall(script)) if word not in defined]
    watched = WATCHED | {"sed"} if "sed" in words and SEPARATE.search(script) else WATCHED
    steps = ["shopt -s expand_aliases"]
    steps += [f"alias {w}='{OURS} {w}'" for w in words if w in commands or w in watched]
    steps += [f'{word}() {{ {OURS} {word} "$@"; }}' for word in words if word[0] == "/"]
    steps += [f'eval "${{{FUNCTIONS}-}}"'] * nested
    return "; ".join(steps) + "\n" + BRACED.sub(_kept_as_argument, script)


def _kept_as_argument(found: re.Match[str]) -> str:
    """bashkit takes '{print}' before a redirection for a descriptor's name, as in `exec {fd}<a`.

    So a word that expands to nothing goes between them.
    """
    if found[1]:
        return found[1] + " ${DOCSHELL_UNSET-} "
    if found[0][0] == '"' and "$(" in found[0]:
        return f'"{BRACED.sub(_kept_as_argument, found[0][1:-1])}"'
    return found[0]


def renumbered(errors: bytes) -> bytes:
    """bashkit's messages, with line numbers that leave out the line we added."""
    return re.sub(
        rb"(?m)^(bash: line |bash: parse error at line )([0-9]+)",
        lambda found: b"%b%d" % (found[1], max(int(found[2]) - 1, 1)),
        errors.replace(b"io error: ", b""),
    )
