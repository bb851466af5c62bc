"""Wildcards and braces. No pattern here can make a matcher backtrack without bound."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

import bracex

from fsserver.shell import limits
from fsserver.shell.core.process import Process
from fsserver.shell.limits import LimitError

Test = Callable[[str], object]
TOKEN = re.compile(r"\*+|\\.|\[[!^]?+\]?+(?:\[:[a-z]{1,6}:\]|\\.|[^\]]){0,200}+\]|.", re.S)
MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?", re.S)
CLASSES = {
    "alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z",
    "space": r"\t-\r ", "blank": r"\t ", "punct": r"!-/:-@\[-`{-~", "xdigit": "0-9a-fA-F",
    "print": " -~", "graph": "!-~", "cntrl": r"\x00-\x1f\x7f",
}  # fmt: skip


def escape(text: str) -> str:
    return re.sub(r"[\\*?\[\]{},!^.-]", r"\\\g<0>", text)


def unescape(pattern: str) -> str:
    return re.sub(r"\\(.)", r"\1", pattern, flags=re.S) if "\\" in pattern else pattern


def has_wildcard(pattern: str) -> bool:
    tokens = TOKEN.findall(pattern) if re.search(r"[*?\[]", pattern) else []
    return any(t[0] in "*?" or (t[0] == "[" and t != "[") for t in tokens)


def literal(char: str) -> str:
    """One character, as every regex engine here reads it, in a class or out of one."""
    return f"\\x{ord(char):02x}" if char.isascii() and not char.isalnum() else char


def _one(token: str, anything: str) -> str:
    if token == "?":
        return anything
    if token[0] != "[" or token == "[":
        return literal(token[-1])
    negated = token[1] in "!^"
    members = "".join(
        CLASSES.get(name, "") if name else f"{literal(low)}-{literal(high or low)}"
        for name, low, high in MEMBER.findall(token[1 + negated : -1])
        if not high or low <= high
    )
    return f"[{'^' * negated}{members or literal(chr(0))}]"


def _first_fit(parts: list[str], star: str) -> str:
    """Joins the parts with a star between each two.

    The first fit of a part between two stars is as good as any, so it is never retried.
    """
    middle = "".join(f"(?>{star}?{part})" for part in parts[1:-1])
    return parts[0] + middle + (star + parts[-1] if parts[1:] else "")


def _name_regex(pattern: str, anything: str = ".") -> str:
    parts = [""]
    for token in TOKEN.findall(pattern):
        if token[0] == "*":
            parts.append("")
        else:
            parts[-1] += _one(token, anything)
    return _first_fit(parts, anything + "*")


def _path_regex(pattern: str) -> str:
    *folders, last = (pattern + "/*" if pattern.split("/")[-1] == "**" else pattern).split("/")
    parts = [""]
    for folder in folders:
        if folder == "**":
            parts.append("")
        else:
            parts[-1] += _name_regex(folder, "[^/]") + "/"
    parts[-1] += _name_regex(last, "[^/]")
    return _first_fit(parts, "(?:[^/]*/)*")


def matcher(patterns: Sequence[str], *, fold: bool = False, paths: bool = False) -> Test:
    """Whether a name fits any of the patterns.

    `*` also matches a slash, except with `paths`, where only `**` does, as in .gitignore.
    """
    if sum(map(len, patterns)) > limits.PATTERN_SIZE:
        raise LimitError(f"a glob is longer than {limits.PATTERN_SIZE:,} characters.")
    source = "|".join(map(_path_regex if paths else _name_regex, patterns))
    return re.compile(source or "(?!)", re.S | (re.I if fold else 0)).fullmatch


def braces(word: str) -> list[str]:
    """Bash's brace expansion. A backslash protects the next character."""
    if "{" not in word:
        return [word]
    try:
        return bracex.expand(word, keep_escapes=True, limit=_most_words(word))
    except (bracex.ExpansionLimitException, RecursionError):
        raise too_many_words() from None


def too_many_words() -> LimitError:
    return LimitError(f"an expansion is too large (over {limits.WORDS:,} words, or 16 MB).")


def expand_words(shell: Process, words: list[str], earlier: list[str]) -> list[str]:
    """Expands braces and wildcards. The `earlier` words count towards the limits."""
    argv: list[str] = []
    chars = sum(map(len, earlier))
    for pattern in (pattern for word in words for pattern in braces(word)):
        shell.call.time_left()
        argv += (more := _expand(shell, pattern))
        chars += sum(map(len, more))
        if len(earlier) + len(argv) > limits.WORDS or chars > limits.WORD_CHARS:
            raise too_many_words()
    return argv


def _most_words(pattern: str) -> int:
    return max(min(limits.WORDS, limits.WORD_CHARS // max(len(pattern), 1)), 1)


def _expand(shell: Process, pattern: str) -> list[str]:
    """The paths that a word names, sorted; the word itself if there are none."""
    if not has_wildcard(pattern):
        return [unescape(pattern)]
    found, most = [""], _most_words(pattern)
    parts = pattern.split("/")
    for n, part in enumerate(parts, 1):
        slash = "/" * (n < len(parts))
        if not has_wildcard(part):
            found = [path + unescape(part) + slash for path in found]
        else:
            fits, dots = matcher([part]), unescape(part).startswith(".")
            matches = (
                path + name + slash
                for path in found
                for name in shell.listing(path or ".") or ()
                if fits(name) and (dots or name[0] != ".")
            )
            if len(found := list(islice(matches, most + 1))) > most:
                raise too_many_words()
    if not has_wildcard(parts[-1]):
        found = [path for path in found if shell.find(path)]
    return sorted(found) or [unescape(pattern)]


def last_fit(rules: Sequence[tuple[bool, Test]], name: str, default: bool) -> bool:
    """The verdict of the last rule that fits the name."""
    for verdict, fits in reversed(rules):
        if fits(name):
            return verdict
    return default
